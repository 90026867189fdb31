package cosmoskv.suites.release.format2;

import static cosmoskv.suites.release.format2.Guests.COMBINING;
import static cosmoskv.suites.release.format2.Guests.COMPOSED;
import static cosmoskv.suites.release.format2.Guests.GONE;
import static cosmoskv.suites.release.format2.Guests.MOVED;
import static cosmoskv.suites.release.format2.Hotel.EARLY;
import static cosmoskv.suites.release.format2.Hotel.LATEST;
import static cosmoskv.suites.release.format2.Hotel.MONDAY;
import static cosmoskv.suites.release.format2.Hotel.SUNDAY;
import static cosmoskv.suites.release.format2.Rooms.ATTIC;
import static cosmoskv.suites.release.format2.Rooms.LOFT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.entity.Stored;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.suites.release.format2.Hotel.Quote;
import cosmoskv.suites.release.format2.Readings.Typed;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.TreeMap;

/**
 * What a user must find in a sample, messages aside. It asks only through the documented API, so it
 * holds whatever the stored form has become.
 *
 * @param hotel the version of the application that has opened the sample
 */
record HotelContents(Hotel hotel, Database db) {
  /** Finds everything, and leaves the application's data as it was. */
  void assertWhole() {
    assertReadings();
    assertGuests();
    assertRooms();
    assertBookings();
    assertHolds();
    assertPartitions();
    assertReceipts();
    assertTotals();
  }

  private void assertReadings() {
    Row low = db.require("readings", Key.of(Readings.LOW_ID));
    Row bare = db.require("readings", Key.of("2.5"));
    Row high = db.require("readings", Key.of(Readings.HIGH_ID));
    for (Typed typed : Readings.TYPED) {
      String name = typed.column().name();
      assertThat((Object) low.get(name, typed.low().getClass())).as(name).isEqualTo(typed.low());
      assertThat((Object) high.get(name, typed.high().getClass())).as(name).isEqualTo(typed.high());
      assertThat(bare.get(name)).as(name).isNull();
    }
    assertThat(low.getJson("notes")).isEqualTo(Readings.NOTES);
    assertThat(low.get("days")).isEqualTo(List.of("2030-05-02", "2030-05-01"));
    assertThat(db.stream(Query.of("readings")))
        .extracting(row -> row.get("id"), row -> row.get("unit"), row -> row.get("fee"))
        .containsExactly(
            tuple("-0.5", "kWh", "1.50"), tuple("2.50", "kWh", "1.50"), tuple("10", "kWh", "0.25"));

    Key lows = Key.of(Readings.TYPED.stream().map(Typed::low).toArray());
    Key highs = Key.of(Readings.TYPED.stream().map(Typed::high).toArray());
    assertThat(db.lookup("readings", "byAll", lows).orElseThrow()).isEqualTo(low);
    assertThat(db.lookup("readings", "byAll", highs).orElseThrow()).isEqualTo(high);
    assertThat(ids(Query.of("readings", "byDay", LocalDate.of(2030, 5, 1))))
        .containsExactly("-0.5");
    assertThat(ids(Query.of("readings", "bySpan", "kWh"))).containsExactly("-0.5", "10");
    assertThat(ids(Query.of("readings", "bySpan", "kWh").from(Duration.ZERO)))
        .containsExactly("10");
  }

  private List<Object> ids(Query query) {
    return db.stream(query).map(row -> row.get("id")).toList();
  }

  private void assertGuests() {
    Guests guests = hotel.guests;
    assertThat(db.query(guests.entity).stream()).containsExactly(COMPOSED, COMBINING, MOVED);
    assertThat(db.query(guests.entity).count()).isEqualTo(3);
    assertThat(db.get(guests.byName, "STRAUSS")).contains(MOVED);
    assertThat(db.query(guests.byTag, "quiet").stream()).containsExactly(COMPOSED, COMBINING);

    // An index that the release built keeps a composed accent and a combining one apart.
    assertThat(db.get(guests.byName, "JOS\u00c9")).contains(COMPOSED);
    assertThat(db.get(guests.byName, "jose\u0301")).contains(COMBINING);
    assertThat(db.query(guests.byCity, "z\u00fcrich").stream()).containsExactly(MOVED, COMPOSED);
    assertThat(db.query(guests.byCity, "zu\u0308rich").stream()).containsExactly(COMBINING);

    String cursor = db.get(Hotel.BOOKMARKS).plain();
    assertThat(db.query(guests.byCity, COMPOSED.city()).resume(cursor).stream())
        .containsExactly(COMPOSED);

    assertThat(db.get(guests.byName, GONE.name())).isEmpty();
    assertThat(db.query(guests.changes).stored().stream())
        .extracting(Stored::value, Stored::deleted)
        .containsExactlyInAnyOrder(
            tuple(COMPOSED, false),
            tuple(GONE, true),
            tuple(COMBINING, false),
            tuple(MOVED, false));
    String secondHour = Stored.stampAt(Hotel.BEGAN.plus(Duration.ofHours(1)));
    assertThat(db.query(guests.changes).atLeast(secondHour).stream())
        .containsExactly(COMBINING, MOVED);
  }

  private void assertRooms() {
    assertThat(db.query(Rooms.ROOMS).stream()).containsExactly(ATTIC, LOFT);
    assertThat(db.get(Rooms.BY_TITLE, "Attic")).contains(ATTIC);
    assertThat(db.query(Rooms.BY_FEATURE, "view").stream()).containsExactly(ATTIC, LOFT);
    assertThat(db.query(Rooms.BY_FEATURE, "bath").stream()).containsExactly(ATTIC);
    assertThat(db.query(Rooms.BY_WING, "main").stream()).containsExactly(ATTIC);
    assertThat(db.query(Rooms.BY_WING, "east").stream()).containsExactly(LOFT);
  }

  private void assertBookings() {
    assertThat(db.query(Hotel.BOOKINGS).stream()).containsExactly(EARLY, SUNDAY, MONDAY, LATEST);
    db.useTransaction(
        tx -> {
          assertThat(tx.query(Hotel.BY_ROOM, 1L).stream()).containsExactly(EARLY, SUNDAY, LATEST);
          assertThat(tx.query(Hotel.BY_GUEST, "G1").stream()).containsExactly(EARLY, MONDAY);
        });
    assertThat(db.query(Hotel.BY_GUEST, "g1").equalTo(new BigDecimal("80")).count()).isEqualTo(1);
  }

  private void assertHolds() {
    assertThat(db.query(Hotel.HOLDS).stream()).containsExactly(Hotel.LIVE);
    assertThat(db.query(Hotel.HOLDS).count()).isEqualTo(1);
    assertThat(db.get(Hotel.BY_CODE, "L")).contains(Hotel.LIVE);
    assertThat(db.get(Hotel.BY_CODE, "S")).isEmpty();
  }

  private void assertPartitions() {
    assertThat(db.partitions()).containsExactlyInAnyOrder(Hotel.TENANT, Hotel.LONG_TENANT);
    Database tenant = db.partition(Hotel.TENANT);
    assertThat(tenant.get(hotel.guests.byName, COMPOSED.name())).contains(Guests.TENANTS);
    assertThat(tenant.query(hotel.guests.byCity, "OSLO").stream()).containsExactly(Guests.TENANTS);
    assertThat(tenant.query(Hotel.BY_ROOM, 1L).stream()).containsExactly(SUNDAY);
    assertThat(tenant.query(Rooms.ROOMS).stream()).isEmpty();
    assertThat(db.partition(Hotel.LONG_TENANT).get(Hotel.BY_CODE, "L")).contains(Hotel.LIVE);
  }

  private void assertReceipts() {
    var hold = new Hotel.Hold("again", "A", Hotel.OPENED);
    for (Database each : List.of(db, db.partition(Hotel.TENANT))) {
      assertThat(each.transactionOnce("plain", tx -> tx.insert(Hotel.HOLDS, hold))).isFalse();
    }
    long number = db.transactionOnce("number", long.class, tx -> 0L);
    Quote quote = db.transactionOnce("record", Quote.class, tx -> new Quote("", BigDecimal.ONE));
    assertThat(number).isEqualTo(Long.MAX_VALUE);
    assertThat(quote).isEqualTo(Hotel.QUOTE);
  }

  /** The last booking of each partition is in the pending log, and the rest are compacted. */
  private void assertTotals() {
    assertThat(tallies(db, hotel.daily))
        .containsExactly(
            "2030-03-25 from 2030-03-24T23:00:00Z {room=1} {cents=8000, guests=1}",
            "2030-03-31 from 2030-03-30T23:00:00Z {room=1} {cents=12050, guests=1}",
            "2030-04-01 from 2030-03-31T22:00:00Z {room=1} {cents=1000, guests=1}",
            "2030-04-01 from 2030-03-31T22:00:00Z {room=2} {cents=9999, guests=1}");
    assertThat(Totals.of(db).merged(Selection.of(hotel.daily)).get("guests")).isEqualTo(3);
    assertThat(tallies(db, Hotel.WEEKLY))
        .containsExactly(
            "2030-03-18 from 2030-03-18T04:00:00Z {} {stays=1}",
            "2030-03-25 from 2030-03-25T04:00:00Z {} {stays=3}");
    assertThat(tallies(db, Hotel.MONTHLY))
        .containsExactly(
            "2030-03-01 from 2030-02-28T18:30:00Z {} {cents=8000}",
            "2030-04-01 from 2030-03-31T18:30:00Z {} {cents=23049}");
    assertThat(tallies(db.partition(Hotel.TENANT), Hotel.MONTHLY))
        .containsExactly("2030-04-01 from 2030-03-31T18:30:00Z {} {cents=22049}");
    assertThat(Totals.of(db).setAside()).isEmpty();
  }

  private static List<String> tallies(Database db, Total total) {
    return Totals.of(db).range(Selection.of(total)).stream()
        .map(
            tally ->
                "%s from %s %s %s"
                    .formatted(
                        total.dateOf(tally),
                        tally.bucket().orElseThrow(),
                        tally.dimensions(),
                        new TreeMap<>(tally.values())))
        .toList();
  }
}
