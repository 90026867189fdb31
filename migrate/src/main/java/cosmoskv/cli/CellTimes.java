package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the dates and times of one column, as spreadsheets and databases write them. */
final class CellTimes {
  private static final int MAX_LENGTH = 60;

  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?\\h*([AP]M|vorm\\.|nachm\\.)?\\h*(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d){0,2})?");

  private static final CharMatcher BEFORE_CLOCK =
      CharMatcher.whitespace().or(CharMatcher.anyOf("Tt,"));

  private static final DateTimeFormatter WITH_ERA =
      DateTimeFormatter.ofPattern("yyyy-MM-dd G", Locale.US)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Pattern NUMBER = Pattern.compile("-?\\d+([.,]\\d+)?([eE]\\+?\\d\\d?)?");

  /** PostgreSQL's intervals, and Python's. */
  private static final Pattern INTERVAL =
      Pattern.compile(
          "(?:([+-]?\\d{1,12}) days?(?:,? (?!$)|$))?(?:([+-]?)(\\d{1,15}):([0-5]\\d):([0-5]\\d)(?:[.,](\\d{1,9}))?)?");

  private static final Pattern MONTHS = Pattern.compile("\\d (mon|year)");

  private final Timestamps timestamps;
  private final CellDates dates;

  CellTimes(CellDates dates, Timestamps timestamps) {
    this.dates = dates;
    this.timestamps = timestamps;
  }

  /** A length of time such as {@code 1 day 02:03:04}, or null if it is not written so. */
  static @Nullable Duration interval(String text) throws Unfit {
    Matcher parts = INTERVAL.matcher(text);
    if (MONTHS.matcher(text).find()) {
      throw new Unfit(
          "months and years have no fixed length. Save the interval in days or seconds");
    } else if (text.isEmpty() || !parts.matches()) {
      return null;
    }
    Duration days = Duration.ofDays(parts.group(1) == null ? 0 : Long.parseLong(parts.group(1)));
    if (parts.group(3) == null) {
      return days;
    }
    Duration rest =
        Duration.ofHours(Long.parseLong(parts.group(3)))
            .plusMinutes(number(parts, 4))
            .plusSeconds(number(parts, 5))
            .plusNanos(nanos(parts.group(6)));
    return parts.group(2).equals("-") ? days.minus(rest) : days.plus(rest);
  }

  /**
   * The value of a cell that is not in its column's own form, or null if it is in none that is
   * known. With {@code learning}, no ambiguity is resolved.
   */
  @Nullable Object read(Column column, String given, boolean learning) throws Unfit {
    boolean beforeChrist = given.endsWith(" BC");
    String cell = beforeChrist ? given.substring(0, given.length() - " BC".length()) : given;
    ColumnType type = column.type();
    int colon = cell.indexOf(':');
    if (cell.length() > MAX_LENGTH) {
      return null;
    } else if (colon < 0 && NUMBER.matcher(cell).matches()) {
      if (Timestamps.MOMENTS.contains(type)) {
        return timestamps.ofEpoch(column, cell);
      }
      throw new Unfit(
          "expected %s, but got a number. Format the spreadsheet's column as a date or a time"
              .formatted(type));
    }
    try {
      if (type == ColumnType.YEAR_MONTH) {
        return dates.readMonth(cell);
      }
      String date = cell;
      LocalTime time = LocalTime.MIDNIGHT;
      String offset = null;
      if (colon >= 0) {
        String before = CellNumbers.DIGITS.trimTrailingFrom(cell.substring(0, colon));
        Matcher clock = CLOCK.matcher(cell).region(before.length(), cell.length());
        if (!clock.matches()) {
          return null;
        }
        date = BEFORE_CLOCK.trimTrailingFrom(before);
        time = time(clock);
        offset = clock.group(6);
      }
      if (type == ColumnType.TIME) {
        return colon >= 0 && date.isEmpty() && offset == null ? time : null;
      }
      LocalDate day =
          beforeChrist ? LocalDate.parse(date + " BC", WITH_ERA) : dates.read(date, learning);
      if (day == null) {
        return null;
      } else if (Timestamps.MOMENTS.contains(type)) {
        LocalDateTime local = day.atTime(time);
        return Timestamps.as(type, local.atZone(zone(local, offset)));
      } else if (offset != null) {
        return null;
      }
      return type == ColumnType.DATE_TIME
          ? day.atTime(time)
          : type == ColumnType.DATE && time.equals(LocalTime.MIDNIGHT) ? day : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static LocalTime time(Matcher clock) {
    int hour = number(clock, 1);
    String half = clock.group(5);
    if (half != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (half.equalsIgnoreCase("PM") || half.equalsIgnoreCase("nachm.") ? 12 : 0);
    }
    return LocalTime.of(
        hour,
        number(clock, 2),
        clock.group(3) == null ? 0 : number(clock, 3),
        nanos(clock.group(4)));
  }

  private static int nanos(@Nullable String fraction) {
    return fraction == null ? 0 : Integer.parseInt(Strings.padEnd(fraction, 9, '0'));
  }

  private ZoneId zone(LocalDateTime local, @Nullable String offset) throws Unfit {
    ZoneId zone = timestamps.zone();
    if (offset != null) {
      return Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset);
    } else if (zone == null) {
      throw new Unfit(
          "the time has no offset. Name its zone, such as --zone UTC or --zone Europe/Paris");
    } else if (zone.getRules().getValidOffsets(local).size() != 1) {
      throw new Unfit(
          "the clocks of %s skip or repeat %s. Write it with its offset".formatted(zone, local));
    }
    return zone;
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(parts.group(group));
  }
}
