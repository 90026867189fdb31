package cosmoskv.suites.totals;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.entity.Entity;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Fill;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.testkit.ManualEnvironment;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every call that takes an instant or a date finds the bucket of the local date. */
class ClockChangeTest {
  record Event(Instant at) {}

  private static final Entity<Event, Instant> EVENTS = Entity.of("events", Event.class, Event::at);
  private static final Instant UNTIL = Instant.parse("2040-01-01T00:00:00Z");

  private final ManualEnvironment clock = new ManualEnvironment(1);
  private final SplittableRandom random = new SplittableRandom(1);

  /** The clocks went back from 00:01 to 23:01 at 02:31 UTC, so the 6th returned for 59 minutes. */
  @Test
  void inStJohns_aDayThatReturns_keepsItsOwnEvents_untilItsRealEnd() {
    Total days =
        total("days", Bucket.DAY, ZoneId.of("America/St_Johns")).retention(Duration.ZERO).build();
    Instant midnight = Instant.parse("2010-11-07T02:30:00Z");
    Instant returned = Instant.parse("2010-11-07T03:00:00Z");
    Instant end = Instant.parse("2010-11-07T03:30:00Z");
    clock.setTime(returned);
    try (Database db = open(days)) {
      db.useTransaction(tx -> days.in(tx, midnight).add("n", 7));
      db.useTransaction(tx -> days.in(tx, returned).add("n", 6));
      Totals totals = Totals.of(db);

      Selection all = Selection.of(days);
      assertThat(numbers(totals, all.from(midnight).to(midnight))).containsExactly(7L);
      assertThat(numbers(totals, all.to(returned).from(returned))).containsExactly(6L);
      for (Selection both :
          List.of(all.from(midnight).to(returned), all.from(midnight), all.to(returned))) {
        assertThat(numbers(totals, both)).containsExactly(6L, 7L);
      }

      clock.setTime(end.minusMillis(1));
      assertThat(totals.get(days, midnight).get("n")).isEqualTo(7);
      assertThat(totals.get(days, returned).get("n")).isEqualTo(6);
      clock.setTime(end);
      assertThat(totals.get(days, midnight).get("n")).isEqualTo(7);
      assertThat(totals.get(days, returned).get("n")).isZero();
    }
  }

  private static List<Long> numbers(Totals totals, Selection selection) {
    return totals.mergedByBucket(selection).stream().map(tally -> tally.get("n")).toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"DAY", "WEEK", "MONTH"})
  void aroundOneChangeOfEachKind(Bucket span) {
    assertAgreement(span, change -> kindOf(change, span));
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = {"DAY", "WEEK", "MONTH"})
  void aroundEveryChangeOfEveryZone(Bucket span) {
    assertAgreement(span, change -> change);
  }

  /** How a change meets midnight and the start of a bucket, and which way and how far it goes. */
  private static Object kindOf(ZoneOffsetTransition change, Bucket span) {
    LocalDate before = change.getDateTimeBefore().minusNanos(1).toLocalDate();
    LocalDate after = change.getDateTimeAfter().toLocalDate();
    return List.of(
        change.isGap(),
        change.getDuration().abs().toHours() >= 12,
        change.getInstant().isAfter(Instant.EPOCH),
        ChronoUnit.DAYS.between(before, after),
        firstDateOf(span, before).equals(firstDateOf(span, after)),
        change.getDateTimeBefore().toLocalTime().equals(LocalTime.MIDNIGHT),
        change.getDateTimeAfter().toLocalTime().equals(LocalTime.MIDNIGHT));
  }

  /** Tries the first change of each kind, among those of the JDK's zones. */
  private void assertAgreement(Bucket span, Function<ZoneOffsetTransition, Object> kind) {
    Set<Object> seen = new HashSet<>();
    for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
      ZoneId zone = ZoneId.of(id);
      SortedSet<Instant> times = new TreeSet<>();
      for (ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.MIN);
          change != null && change.getInstant().isBefore(UNTIL);
          change = zone.getRules().nextTransition(change.getInstant())) {
        if (seen.add(kind.apply(change))) {
          times.addAll(around(change));
        }
      }
      if (!times.isEmpty()) {
        assertAgreement(span, zone, times);
      }
    }
    assertThat(seen).hasSizeGreaterThan(15);
  }

  /** The change, the nearest midnight by each of its offsets, and the moments just before those. */
  private static List<Instant> around(ZoneOffsetTransition change) {
    var midnight = change.getDateTimeBefore().plusHours(12).truncatedTo(ChronoUnit.DAYS);
    List<Instant> times = new ArrayList<>();
    for (Instant time :
        List.of(
            change.getInstant(),
            midnight.toInstant(change.getOffsetBefore()),
            midnight.toInstant(change.getOffsetAfter()))) {
      times.addAll(List.of(time.minusNanos(1), time));
    }
    return times;
  }

  private void assertAgreement(Bucket span, ZoneId zone, SortedSet<Instant> times) {
    Total added = total("added", span, zone).build();
    Total filled = total("filled", span, zone).build();
    NavigableMap<LocalDate, Long> counts = new TreeMap<>();
    clock.setTime(UNTIL);
    try (Database db = open(added, filled)) {
      for (Instant time : times) {
        counts.merge(firstDateOf(span, LocalDate.ofInstant(time, zone)), 1L, Long::sum);
        db.useTransaction(tx -> added.in(tx, time).add("n", 1));
        db.insert(EVENTS, new Event(time));
      }
      Totals totals = Totals.of(db);
      totals.fill(Fill.of(filled).from(EVENTS, (event, into) -> into.in(event.at()).add("n", 1)));

      Selection all = Selection.of(added);
      assertThat(totals.range(Selection.of(filled))).as("%s", filled).isEqualTo(totals.range(all));
      for (Instant time : times) {
        LocalDate date = LocalDate.ofInstant(time, zone);
        Tally tally = totals.get(added, time);
        Instant start = tally.bucket().orElseThrow();
        String place = added + " at " + time;
        assertThat(tally.get("n")).as(place).isEqualTo(counts.get(firstDateOf(span, date)));
        assertThat(firstDateOf(span, added.dateOf(tally)))
            .as(place)
            .isEqualTo(firstDateOf(span, date));
        for (Selection one :
            List.of(all.from(time).to(time), all.from(date).to(date), all.from(start).to(start))) {
          assertThat(totals.range(one)).as(place).containsExactly(tally);
        }
        List<Instant> next = times.tailSet(time).stream().limit(random.nextInt(2, 7)).toList();
        Instant end = next.get(next.size() - 1);
        if (end.isBefore(time.plus(Duration.ofDays(3)))) {
          assertThat(totals.range(all.from(time).to(end)))
              .as("%s to %s", place, end)
              .hasSameElementsAs(next.stream().map(each -> totals.get(added, each)).toList());
        }
      }
    }
    assertNoBucketEndsEarly(span, zone, times.tailSet(Instant.EPOCH));
  }

  /** Under a retention of zero, a bucket is there at each of its moments. */
  private void assertNoBucketEndsEarly(Bucket span, ZoneId zone, SortedSet<Instant> times) {
    Total brief = total("brief", span, zone).retention(Duration.ZERO).build();
    NavigableMap<LocalDate, Long> counts = new TreeMap<>();
    try (Database db = open(brief)) {
      for (Instant time : times) {
        clock.setTime(time);
        db.useTransaction(tx -> brief.in(tx, time).add("n", 1));

        assertThat(Totals.of(db).get(brief, time).get("n"))
            .as("%s at %s", brief, time)
            .isEqualTo(
                counts.merge(firstDateOf(span, LocalDate.ofInstant(time, zone)), 1L, Long::sum));
      }
    }
  }

  private static LocalDate firstDateOf(Bucket span, LocalDate date) {
    return switch (span) {
      case WEEK -> date.with(DayOfWeek.MONDAY);
      case MONTH -> date.withDayOfMonth(1);
      default -> date;
    };
  }

  private static Total.Builder total(String name, Bucket span, ZoneId zone) {
    return Total.builder(name).per(span, zone).counter("n");
  }

  private Database open(Total... totals) {
    return Memory.open(
        DatabaseOptions.defaults().withEnvironment(clock),
        Schema.of("events", 1, EVENTS),
        Totals.schema(1, totals));
  }
}
