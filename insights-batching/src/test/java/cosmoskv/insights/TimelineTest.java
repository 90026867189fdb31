package cosmoskv.insights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Buckets against the calendar of {@code java.time}. */
class TimelineTest {
  private static final Instant FROM = Instant.parse("1800-01-01T00:00:00Z");
  private static final Instant UNTIL = Instant.parse("2040-01-01T00:00:00Z");

  /** What all the moments of one bucket share, and no others. */
  private static Object period(Timeline timeline, Instant time) {
    LocalDate date = LocalDate.ofInstant(time, timeline.zone());
    return switch (timeline.span()) {
      case WEEK ->
          List.of(date.get(IsoFields.WEEK_BASED_YEAR), date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
      case MONTH -> YearMonth.from(date);
      default -> date;
    };
  }

  private static void check(Timeline timeline, Instant time) {
    long label = timeline.labelOf(time);
    Instant start = timeline.startOf(label);
    Instant last = timeline.endOf(label).minusMillis(1);
    Object period = period(timeline, time);
    assertThat(
            List.of(
                !time.isBefore(start) && !time.isAfter(last),
                period(timeline, start).equals(period) && timeline.labelOf(start) == label,
                period(timeline, last).equals(period) && timeline.labelOf(last) == label,
                timeline.firstOn(LocalDate.ofInstant(time, timeline.zone())) == label,
                timeline.lastOn(LocalDate.ofInstant(time, timeline.zone())) == label,
                !period(timeline, start.minusMillis(1)).equals(period),
                !period(timeline, last.plusMillis(1)).equals(period)))
        .as("%s at %s", timeline, time)
        .doesNotContain(false);
  }

  /** The times are in order, and have the moments on both sides of a change among them. */
  private static void checkRanges(Timeline timeline, List<Instant> times) {
    for (int first = 0; first < times.size(); first++) {
      Instant start = times.get(first);
      var labels = new LongSummaryStatistics();
      for (Instant end : times.subList(first, times.size())) {
        labels.accept(timeline.labelOf(end));
        if (timeline.firstWithin(start, end) != labels.getMin()
            || timeline.lastWithin(start, end) != labels.getMax()) {
          fail("%s from %s to %s", timeline, start, end);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DAY", "WEEK", "MONTH"})
  void aroundEveryChangeOfEveryZone_aBucketIsTheMomentsOfItsDates(Bucket span) {
    var random = new SplittableRandom(span.name().hashCode());
    long day = Duration.ofDays(1).toMillis();
    int changes = 0;
    for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
      var timeline = new Timeline(span, ZoneId.of(id));
      check(timeline, Instant.ofEpochMilli(random.nextLong(UNTIL.toEpochMilli())));
      for (ZoneOffsetTransition change = timeline.zone().getRules().nextTransition(FROM);
          change != null && change.getInstant().isBefore(UNTIL);
          change = timeline.zone().getRules().nextTransition(change.getInstant()), changes++) {
        check(timeline, change.getInstant());
        check(timeline, change.getInstant().minusMillis(1));
        check(timeline, change.getInstant().plusMillis(random.nextLong(-day, day)));
        Instant at = change.getInstant();
        Instant before = at.minusMillis(random.nextLong(1, day / 12));
        Instant after = at.plusMillis(random.nextLong(day / 12));
        checkRanges(timeline, List.of(before, at.minusNanos(1), at, after));
      }
    }
    assertThat(changes).isGreaterThan(10_000);
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, DAY, 2021-03-28, 2021-03-27T23:00:00Z, PT23H",
    "Europe/Berlin, WEEK, 2021-10-31, 2021-10-24T22:00:00Z, PT169H",
    "Europe/Berlin, MONTH, 2020-02-29, 2020-01-31T23:00:00Z, P29D",
    "America/Sao_Paulo, DAY, 2018-11-04, 2018-11-04T03:00:00Z, PT23H",
    "America/Havana, DAY, 2019-11-03, 2019-11-03T04:00:00Z, PT25H",
    "America/St_Johns, DAY, 2010-11-06, 2010-11-06T02:30:00Z, PT25H",
    "Australia/Lord_Howe, DAY, 2021-10-03, 2021-10-02T13:30:00Z, PT23H30M",
    "Pacific/Apia, DAY, 2011-12-30, 2011-12-30T10:00:00Z, PT0S",
    "Pacific/Apia, WEEK, 2011-12-30, 2011-12-26T10:00:00Z, P6D"
  })
  void unusualBuckets_haveTheirRealStartAndLength(
      ZoneId zone, Bucket span, LocalDate date, Instant start, Duration length) {
    var timeline = new Timeline(span, zone);
    long label = timeline.firstOn(date);

    assertThat(timeline.startOf(label)).isEqualTo(start);
    assertThat(timeline.endOf(label)).isEqualTo(start.plus(length));
  }

  /** The offsets stand for two databases' views of a zone that has given up summer time. */
  @ParameterizedTest
  @EnumSource(names = {"DAY", "WEEK", "MONTH"})
  void rulesThatDiffer_giveADateOneLabel(Bucket span) {
    Instant noon = Instant.parse("2023-05-01T18:00:00Z");

    assertThat(new Timeline(span, ZoneId.of("-05:00")).labelOf(noon))
        .isEqualTo(new Timeline(span, ZoneId.of("-06:00")).labelOf(noon))
        .isEqualTo(Instant.parse("2023-05-01T00:00:00Z").toEpochMilli());
  }
}
