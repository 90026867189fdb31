package cosmoskv.suites.release.format2;

import static cosmoskv.suites.release.Checks.assertFails;
import static cosmoskv.suites.release.format2.Guests.COMBINING;
import static cosmoskv.suites.release.format2.Guests.COMPOSED;
import static cosmoskv.suites.release.format2.Guests.GONE;
import static cosmoskv.suites.release.format2.Guests.MOVED;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.insights.Totals;
import cosmoskv.suites.release.Site;
import cosmoskv.suites.release.format2.Guests.Guest;
import cosmoskv.suites.release.format2.Hotel.Booking;
import cosmoskv.suites.release.format2.Hotel.Hold;
import cosmoskv.suites.release.format2.Rooms.Room;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** New writes, which must meet the entries, heads, counters and totals that the release stored. */
record HotelWrites(Hotel hotel, Site site, Database db) {
  void assertTaken() {
    changeReadings();
    changeGuests();
    changeRooms();
    changeHolds();
    book();
  }

  private void changeReadings() {
    assertFails(
        Reason.ALREADY_EXISTS, () -> db.insert("readings", Readings.low().with("id", "2.5")));
    assertFails(Reason.UNIQUE_VIOLATION, () -> db.insert("readings", Readings.low().with("id", 7)));

    db.delete("readings", Key.of(Readings.LOW_ID));
    db.insert("readings", Readings.low().with("id", "7"));

    assertThat(db.stream(Query.of("readings", "byDay", "2030-05-02")).map(row -> row.get("id")))
        .containsExactly("7");
  }

  private void changeGuests() {
    Guests guests = hotel.guests;
    for (String taken : List.of("jos\u00e9", "Jose\u0301", "strauss")) {
      assertFails(
          Reason.UNIQUE_VIOLATION, () -> db.insert(guests.entity, GONE.called("g9", taken)));
    }

    Guest renamed = db.getAndUpdate(guests.entity, "g1", guest -> guest.called("g1", "Pepe"));
    Guest twin = COMBINING.called("g9", COMPOSED.name());
    db.insert(guests.entity, twin);
    assertThat(db.restore(guests.entity, GONE.id())).isEqualTo(GONE);
    assertThat(db.delete(guests.entity, MOVED.id())).isTrue();

    assertThat(db.get(guests.byName, "JOS\u00c9")).contains(twin);
    assertThat(db.get(guests.byName, COMBINING.name())).contains(COMBINING);
    assertThat(db.get(guests.byName, MOVED.name())).isEmpty();
    assertThat(db.query(guests.byCity, COMPOSED.city()).stream()).containsExactly(GONE, renamed);
    assertThat(db.query(guests.byCity, COMBINING.city()).stream()).containsExactly(COMBINING, twin);
  }

  private void changeRooms() {
    db.increment(Rooms.ROOMS, 1L, Room::views, 2);
    db.delete(Rooms.ROOMS, 2L);

    assertThat(db.query(Rooms.BY_FEATURE, "view").stream().map(Room::views)).containsExactly(5L);
    assertThat(db.get(Rooms.BY_TITLE, "Loft")).isEmpty();
  }

  private void changeHolds() {
    assertFails(
        Reason.UNIQUE_VIOLATION, () -> db.insert(Hotel.HOLDS, new Hold("new", "L", Hotel.OPENED)));

    var heir = new Hold("new", Hotel.STALE.code(), Hotel.OPENED);
    db.insert(Hotel.HOLDS, heir);

    assertThat(db.get(Hotel.BY_CODE, "S")).contains(heir);
  }

  /** Another process books the room while a transaction has counted its bookings. */
  private void book() {
    Booking theirs = Hotel.booking(5, 1, "g2", "2030-03-31T12:00:00Z", "1.00");
    Booking ours = Hotel.booking(6, 1, "g5", "2030-03-31T13:00:00Z", "0.10");
    Runnable other =
        () -> site.use(hotel.schemas(), it -> it.useTransaction(tx -> hotel.book(tx, theirs)));
    List<Long> counted = new ArrayList<>();

    db.useTransaction(
        tx -> {
          counted.add(tx.query(Hotel.BY_ROOM, 1L).count());
          if (counted.size() == 1) {
            CompletableFuture.runAsync(other).join();
          }
          hotel.book(tx, ours);
        });

    assertThat(counted).startsWith(3L).endsWith(4L);
    Totals totals = Totals.of(db);
    assertThat(totals.get(hotel.daily, ours.placed(), "1").values())
        .isEqualTo(Map.of("cents", 12_160L, "guests", 2L));
    assertThat(totals.get(Hotel.WEEKLY, ours.placed()).get("stays")).isEqualTo(5);
    assertThat(totals.get(Hotel.MONTHLY, ours.placed()).get("cents")).isEqualTo(8110);
  }
}
