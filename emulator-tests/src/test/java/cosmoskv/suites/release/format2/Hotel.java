package cosmoskv.suites.release.format2;

import cosmoskv.Transaction;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Singleton;
import cosmoskv.entity.Unique;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import cosmoskv.schema.TableSource;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.UUID;

/**
 * The application whose data the samples of format 2 hold, at one of its versions. Stored data was
 * written under versions 1 and 2, so their definitions must not change. Version 3 adds two indexes
 * and a consumer, and lengthens the retention of a total.
 */
final class Hotel {
  record Booking(UUID id, long room, String guest, Instant placed, BigDecimal price) {
    long cents() {
      return price.movePointRight(2).longValueExact();
    }
  }

  record Hold(String id, String code, Instant taken) {}

  /** Cursors that the release gave out. The sealed one is of a page that stopped early. */
  record Bookmarks(String plain, String sealed) {}

  record Quote(String room, BigDecimal price) {}

  record NoticeV1(int number) {}

  record Notice(int number, String language) {}

  /** When version 1 began to write: a Monday, and the day after Berlin's clocks went forward. */
  static final Instant BEGAN = Instant.parse("2030-04-01T00:00:00Z");

  /** When the tests open the samples. The heads of the guarded groups have not expired by then. */
  static final Instant OPENED = BEGAN.plus(Duration.ofHours(6));

  static final String TENANT = "Zürich-東京";

  /** Too long to stand in a Cosmos DB partition key as it is. It holds one row. */
  static final String LONG_TENANT = "x".repeat(120);

  /** Placed in March in Kolkata, and in the last second of a week in New York. */
  static final Booking EARLY = booking(1, 1, "g1", "2030-03-25T03:59:59Z", "80.00");

  /** Placed in the last second of Berlin's day of 23 hours, and in April in Kolkata. */
  static final Booking SUNDAY = booking(2, 1, "g2", "2030-03-31T21:59:59Z", "120.50");

  /** Placed as the next day began in Berlin. */
  static final Booking MONDAY = booking(3, 2, "g1", "2030-03-31T22:00:00Z", "99.99");

  /** Placed after the fill. What it added is still in the log. */
  static final Booking LATEST = booking(4, 1, "g3", "2030-04-01T01:00:00Z", "10.00");

  static final Duration HOLD_LIFE = Duration.ofDays(2);
  static final Hold LIVE = new Hold("live", "L", BEGAN);

  /** Still stored, but expired by {@link #OPENED}. */
  static final Hold STALE = new Hold("stale", "S", BEGAN.minus(Duration.ofHours(45)));

  static final Quote QUOTE = new Quote("Attic", new BigDecimal("80.00"));

  static final Group<Booking, Long, Instant> BY_ROOM =
      Group.on("byRoom", Booking::room).sortedBy(Booking::placed).guarded();
  static final Group<Booking, String, BigDecimal> BY_GUEST =
      Group.on("byGuest", Booking::guest)
          .ignoringCase()
          .sortedBy(Booking::price)
          .copied()
          .guarded();
  static final Entity<Booking, UUID> BOOKINGS =
      Entity.of("bookings", Booking.class, Booking::id).with(BY_ROOM, BY_GUEST);

  static final Unique<Hold, String> BY_CODE = Unique.on("byCode", Hold::code).keyOnly();
  static final Entity<Hold, String> HOLDS =
      Entity.of("holds", Hold.class, Hold::id).with(BY_CODE).expiring(Hold::taken, HOLD_LIFE);

  static final Singleton<Bookmarks> BOOKMARKS =
      Singleton.of("bookmarks", Bookmarks.class, new Bookmarks("", ""));

  static final Total WEEKLY =
      Total.builder("weekly")
          .per(Bucket.WEEK, ZoneId.of("America/New_York"))
          .gauge("stays")
          .build();

  /** New in version 2, and filled from the bookings. */
  static final Total MONTHLY =
      Total.builder("monthly")
          .per(Bucket.MONTH, ZoneId.of("Asia/Kolkata"))
          .counter("cents")
          .build();

  static final Topic<NoticeV1> FIRST_NOTICES =
      Topic.of("notices", NoticeV1.class).consumedBy("mail", "audit");

  /** What the migration to version 2 was allowed to drop. */
  static final MigrationOptions LOSSES = MigrationOptions.defaults().allowingLoss("chambers.phone");

  static final Hotel FIRST = new Hotel(1);
  static final Hotel RELEASED = new Hotel(2);
  static final Hotel NEXT = new Hotel(3);

  final Guests guests;
  final Total daily;
  final Topic<Notice> notices;
  private final int version;

  private Hotel(int version) {
    this.version = version;
    guests = new Guests(version);
    daily =
        Total.builder("daily")
            .by("room")
            .per(Bucket.DAY, ZoneId.of("Europe/Berlin"))
            .retention(Duration.ofDays(version >= 3 ? 60 : 30))
            .counter("cents")
            .distinct("guests")
            .build();
    Topic<Notice> topic =
        Topic.of("notices", Notice.class).added(Notice::language, "en").consumedBy("mail", "audit");
    notices = version >= 3 ? topic.consumedBy("billing") : topic;
  }

  /** Those of the tables, the totals and the outbox. */
  Schema[] schemas() {
    return version == 1
        ? new Schema[] {
          tables(Guests.FIRST, Rooms.FIRST),
          Totals.schema(1, daily, WEEKLY),
          Outbox.schema(1, FIRST_NOTICES)
        }
        : new Schema[] {
          tables(guests.entity, Rooms.ROOMS),
          Totals.schema(version, daily, WEEKLY, MONTHLY),
          Outbox.schema(version, notices)
        };
  }

  private Schema tables(TableSource guests, TableSource rooms) {
    return Schema.of(
        "hotel", version, Readings.table(version), guests, rooms, BOOKINGS, HOLDS, BOOKMARKS);
  }

  /** Stores a booking, and adds it to the totals that this version has. */
  void book(Transaction tx, Booking booking) {
    tx.insert(BOOKINGS, booking);
    daily
        .in(tx, booking.placed(), Long.toString(booking.room()))
        .add("cents", booking.cents())
        .addDistinct("guests", booking.guest());
    WEEKLY.in(tx, booking.placed()).add("stays", 1);
    if (version >= 2) {
      MONTHLY.in(tx, booking.placed()).add("cents", booking.cents());
    }
  }

  static Booking booking(int id, long room, String guest, String placed, String price) {
    return new Booking(new UUID(0, id), room, guest, Instant.parse(placed), new BigDecimal(price));
  }
}
