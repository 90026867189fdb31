package cosmoskv.insights;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.stream.LongStream;

/**
 * The buckets of one span in one zone.
 *
 * <p>A bucket is stored under its label: its local start, read as if that were UTC, in epoch
 * milliseconds. A label owes nothing to the zone's rules. So processes whose time zone databases
 * differ may put a moment near midnight in different days, but never store one day twice.
 */
record Timeline(Bucket span, ZoneId zone) {
  static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");

  /** UTC has many names, which all give the same total. */
  Timeline {
    zone = zone.normalized().equals(ZoneOffset.UTC) ? ZoneOffset.UTC : zone;
  }

  boolean isUtc() {
    return zone.equals(ZoneOffset.UTC);
  }

  /** The label of the bucket that holds a moment. */
  long labelOf(Instant time) {
    return labelOf(LocalDateTime.ofInstant(checked(time), zone));
  }

  /**
   * The first bucket that holds a moment from {@code start} to {@code end}, both included. It is
   * not that of the start if an earlier day {@linkplain #endOf returns} by the end.
   */
  long firstWithin(Instant start, Instant end) {
    ZoneOffsetTransition change = zone.getRules().nextTransition(start);
    return change == null || change.getInstant().isAfter(end)
        ? labelOf(start)
        : Math.min(labelOf(start), labelOf(change.getDateTimeAfter()));
  }

  /** The last such bucket, which the clocks may have left again by the end. */
  long lastWithin(Instant start, Instant end) {
    ZoneOffsetTransition change = zone.getRules().previousTransition(end.plusNanos(1));
    return change == null || !change.getInstant().isAfter(start)
        ? labelOf(end)
        : Math.max(labelOf(end), labelOf(change.getDateTimeBefore().minusNanos(1)));
  }

  /**
   * The label of the day, week or month that holds a date, or of the date's first hour or minute.
   */
  long firstOn(LocalDate date) {
    return labelOf(checked(date).atStartOfDay());
  }

  /** The same, or the label of the date's last hour or minute. */
  long lastOn(LocalDate date) {
    return labelOf(checked(date).atTime(LocalTime.MAX));
  }

  private long labelOf(LocalDateTime local) {
    return millisOf(span.floor(local));
  }

  /** The moment, if it is one that totals can have. */
  static Instant checked(Instant time) {
    requireYear(!time.isBefore(FIRST) && !time.isAfter(LAST));
    return time;
  }

  private static LocalDate checked(LocalDate date) {
    requireYear(date.getYear() >= 1 && date.getYear() <= 9999);
    return date;
  }

  private static void requireYear(boolean holds) {
    if (!holds) {
      throw new DatabaseException(
          Reason.INVALID_VALUE, "The time of a total must lie in the years 1 to 9999");
    }
  }

  /** The labels from one to another, both included. */
  LongStream labels(long first, long last) {
    return LongStream.iterate(first, label -> label <= last, label -> millisOf(next(label)));
  }

  /** The first moment of a bucket. If the clocks skip its midnight, that is when they do. */
  Instant startOf(long label) {
    return firstReaching(localOf(label));
  }

  /**
   * The moment after a bucket's last. Where the clocks go back from after midnight to before it, a
   * day returns for a while, and so ends after the next has begun.
   */
  Instant endOf(long label) {
    LocalDateTime next = next(label);
    ZoneOffsetTransition change = zone.getRules().getTransition(next);
    return change != null && change.isOverlap() && change.getDateTimeAfter().isBefore(next)
        ? next.toInstant(change.getOffsetAfter())
        : firstReaching(next);
  }

  private Instant firstReaching(LocalDateTime local) {
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    return change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
  }

  private LocalDateTime next(long label) {
    return localOf(label).plus(1, span.unit);
  }

  private static LocalDateTime localOf(long label) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(label), ZoneOffset.UTC);
  }

  private static long millisOf(LocalDateTime local) {
    return local.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  /** Its part of a total's name in storage. */
  @Override
  public String toString() {
    return isUtc() ? span.toString() : span + "[" + zone.getId() + "]";
  }
}
