package cosmoskv.cli;

import cosmoskv.cli.Literals.Unfit;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.time.format.TextStyle;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the days of one column, in any order and with years of two or four digits. */
final class CellDates {
  enum Order {
    DMY,
    MDY,
    YMD
  }

  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4,9})([-/.])(\\d\\d?)\\2(\\d\\d?)");
  private static final Pattern NUMBERS =
      Pattern.compile("(\\d\\d?)([-/]|\\.\\h?)(\\d\\d?)\\2(\\d\\d?|\\d{4})");
  private static final Pattern MONTH_SECOND =
      Pattern.compile("(\\d\\d?)\\.?[-/\\h]?(\\p{L}+)[.,]?[-/\\h]?(\\d\\d|\\d{4})");
  private static final Pattern MONTH_FIRST =
      Pattern.compile("(\\p{L}+)\\.?[-/\\h](\\d\\d?),?[-/\\h](\\d\\d|\\d{4})");

  private static final Pattern MONTH_AND_YEAR =
      Pattern.compile("(\\p{L}+)\\.?[-/\\h](\\d\\d|\\d{4})");

  /** Stands in for the user's word while it is only asked which days exist. */
  private static final int ANY_CENTURY = 2000;

  private final Convention<Order> order;
  private final @Nullable Integer firstYear;

  /** A year of two digits is one of the hundred from {@code firstYear} on. */
  CellDates(@Nullable Order stated, @Nullable Integer firstYear) {
    this.firstYear = firstYear;
    order =
        new Convention<>(
            Order.class,
            stated,
            "--dates dmy, mdy or ymd, or --dates COLUMN=ORDER where columns differ");
  }

  /**
   * The day, or null if the text is none. With {@code learning} it only takes note of the order.
   *
   * @throws DateTimeException if there is no such day
   */
  @Nullable LocalDate read(String text, boolean learning) throws Unfit {
    Matcher parts = YEAR_FIRST.matcher(text);
    if (parts.matches()) {
      return day(parts.group(1), number(parts.group(3)), parts.group(4));
    } else if (parts.usePattern(NUMBERS).matches()) {
      Map<Order, LocalDate> readings = readings(parts.group(1), parts.group(3), parts.group(4));
      // Countries that write dates with points put the day first.
      Order usual = parts.group(2).startsWith(".") ? Order.DMY : null;
      return choose(text, parts.group(4), readings, usual, learning);
    } else if (parts.usePattern(MONTH_SECOND).matches()) {
      int month = month(parts.group(2));
      if (parts.group(3).length() > 2) {
        return day(parts.group(3), month, parts.group(1));
      }
      Map<Order, LocalDate> readings = readings(parts.group(1), month + "", parts.group(3));
      // The name shows the month, so only the year's place is open.
      readings.compute(Order.MDY, (any, asNumber) -> readings.get(Order.DMY));
      return choose(text, parts.group(3), readings, null, learning);
    } else if (parts.usePattern(MONTH_FIRST).matches()) {
      int month = month(parts.group(1));
      requireCentury(text, parts.group(3));
      return day(parts.group(3), month, parts.group(2));
    }
    return null;
  }

  private @Nullable LocalDate choose(
      String text,
      String last,
      Map<Order, LocalDate> readings,
      @Nullable Order usual,
      boolean learning)
      throws Unfit {
    if (readings.isEmpty()) {
      return null;
    } else if (learning) {
      order.learn(readings.keySet());
      return null;
    }
    requireCentury(text, last);
    return order.choose(text, readings, usual);
  }

  /** A month such as {@code Jan-21}, or null if it is not written so. */
  @Nullable YearMonth readMonth(String text) throws Unfit {
    Matcher parts = MONTH_AND_YEAR.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    int month = month(parts.group(1));
    requireCentury(text, parts.group(2));
    return YearMonth.from(day(parts.group(2), month, "1"));
  }

  private Map<Order, LocalDate> readings(String first, String second, String third) {
    Map<Order, LocalDate> readings = new EnumMap<>(Order.class);
    for (Order each : Order.values()) {
      try {
        readings.put(
            each,
            switch (each) {
              case DMY -> day(third, number(second), first);
              case MDY -> day(third, number(first), second);
              case YMD -> day(first, number(second), third);
            });
      } catch (DateTimeException e) {
        // It is no day in this order.
      }
    }
    return readings;
  }

  private void requireCentury(String text, String last) throws Unfit {
    if (firstYear == null && last.length() <= 2) {
      throw new Unfit(
          "'%s' leaves its century open. Name the first of the hundred years that it can be in, such as --years-from 1950"
              .formatted(text));
    }
  }

  private LocalDate day(String year, int month, String day) {
    if (year.length() == 1 || day.length() > 2) {
      throw new DateTimeException("A year has two digits or more, and a day two at most");
    }
    int first = firstYear == null ? ANY_CENTURY : firstYear;
    int whole = year.length() > 2 ? number(year) : first + Math.floorMod(number(year) - first, 100);
    return LocalDate.of(whole, month, number(day));
  }

  /** A month by its English or German name, or three or more of its first letters. */
  private static int month(String name) {
    String start = name.equalsIgnoreCase("Mrz") ? "mär" : name.toLowerCase(Locale.ROOT);
    for (Locale language : List.of(Locale.ENGLISH, Locale.GERMAN)) {
      for (Month month : Month.values()) {
        String whole = month.getDisplayName(TextStyle.FULL, language).toLowerCase(Locale.ROOT);
        if (start.length() >= 3 && whole.startsWith(start)) {
          return month.getValue();
        }
      }
    }
    throw new DateTimeException("No such month");
  }

  private static int number(String digits) {
    return Integer.parseInt(digits);
  }
}
