package cosmoskv.schema;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;

/** Times and decimals as ASCII text that sorts as they do. */
final class OrderedText {
  /** Added to years and exponents, so that all have the same number of digits. */
  private static final long BIAS = 50_000_000_000L;

  /** The length of a date with a mark, which no date in ISO 8601 reaches. */
  private static final int MARKED_LENGTH = 18;

  private static final int SECONDS_IN_DAY = 86_400;
  private static final long DAYS_IN_400_YEARS = 146_097;

  private OrderedText() {}

  /** ISO 8601 for the years 0 to 9999; the others have a mark and a biased year. */
  static String date(LocalDate date) {
    return date(date, 0);
  }

  private static String date(LocalDate date, long yearsAhead) {
    long year = date.getYear() + yearsAhead;
    String start =
        year < 0 ? "-" + (BIAS + year) : year > 9999 ? "~" + (BIAS + year) : pad(year, 4);
    return start + "-" + pad(date.getMonthValue(), 2) + "-" + pad(date.getDayOfMonth(), 2);
  }

  static LocalDate parseDate(String text) {
    return text.length() < MARKED_LENGTH
        ? LocalDate.parse(text)
        : parseDate(text, text.length(), 0);
  }

  private static LocalDate parseDate(String text, int end, int yearsAhead) {
    long year = end == 10 ? number(text, 0, 4) : Long.parseLong(text, 1, end - 6, 10) - BIAS;
    return LocalDate.of(
        Math.toIntExact(year - yearsAhead),
        number(text, end - 5, end - 3),
        number(text, end - 2, end));
  }

  /**
   * The time in UTC, with nine decimals. Instants reach a year further than dates at each end, so
   * the date is worked out 400 years nearer, where the calendar is the same.
   */
  static String instant(Instant instant) {
    long day = Math.floorDiv(instant.getEpochSecond(), SECONDS_IN_DAY);
    int second = Math.floorMod(instant.getEpochSecond(), SECONDS_IN_DAY);
    int cycles = Long.signum(day);
    String date = date(LocalDate.ofEpochDay(day - cycles * DAYS_IN_400_YEARS), cycles * 400L);
    String time =
        pad(second / 3600, 2) + ":" + pad(second / 60 % 60, 2) + ":" + pad(second % 60, 2);
    return date + "T" + time + "." + pad(instant.getNano(), 9) + "Z";
  }

  static Instant parseInstant(String text) {
    int at = text.indexOf('T');
    if (at < 0 || text.length() != at + 20 || !text.endsWith("Z")) {
      return OffsetDateTime.parse(text).toInstant();
    } else if (text.charAt(0) == '+' || (text.charAt(0) == '-' && at < MARKED_LENGTH)) {
      return Instant.parse(text);
    }
    int cycles = text.charAt(0) == '-' ? -1 : 1;
    long day = parseDate(text, at, cycles * 400).toEpochDay() + cycles * DAYS_IN_400_YEARS;
    LocalTime time =
        LocalTime.of(
            number(text, at + 1, at + 3),
            number(text, at + 4, at + 6),
            number(text, at + 7, at + 9));
    return Instant.ofEpochSecond(
        day * SECONDS_IN_DAY + time.toSecondOfDay(), number(text, at + 10, at + 19));
  }

  /**
   * The sign, the exponent, and the digits without trailing zeros. A negative number has both
   * inverted, and ends in a character above the digits, so that a longer one sorts first.
   */
  static String decimal(BigDecimal number) {
    if (number.signum() == 0) {
      return "1";
    }
    String all = number.unscaledValue().abs().toString();
    long exponent = (long) all.length() - number.scale();
    String digits = CharMatcher.is('0').trimTrailingFrom(all);
    if (number.signum() > 0) {
      return "2" + (BIAS + exponent) + digits;
    }
    var text = new StringBuilder("0").append(BIAS - exponent);
    digits.chars().forEach(digit -> text.append('9' - digit));
    return text.append(':').toString();
  }

  private static String pad(long number, int width) {
    return Strings.padStart(Long.toString(number), width, '0');
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
