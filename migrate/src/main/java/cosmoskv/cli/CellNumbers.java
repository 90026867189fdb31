package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import cosmoskv.cli.Literals.Unfit;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the numbers of one column, with the decimal mark and the grouping of any country. */
final class CellNumbers {
  enum Mark {
    POINT('.', ','),
    COMMA(',', '.');

    private final Pattern number;

    Mark(char decimal, char group) {
      // Groups are of three digits or, in India, of two before the last.
      number =
          Pattern.compile(
              "([+-]?)(\\d*+|[1-9]\\d{0,2}([%s '’\\u00A0\\u202F\\u2009])(?:\\d{3}(?:\\3\\d{3}){0,99}|(?:\\d{2}\\3){1,9}\\d{3}))(?:[%s](\\d*+))?([eE][+-]?\\d++)?"
                  .formatted(group, decimal));
    }

    /** The number as Java writes it, or null if it is not written with this mark. */
    private @Nullable String plain(String text) {
      Matcher parts = number.matcher(text);
      return parts.matches()
          ? parts.group(1)
              + DIGITS.retainFrom(parts.group(2))
              + (parts.group(4) == null ? "" : "." + parts.group(4))
              + (parts.group(5) == null ? "" : parts.group(5))
          : null;
    }
  }

  static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  private final Convention<Mark> mark;

  CellNumbers(@Nullable Mark stated) {
    mark =
        new Convention<>(
            Mark.class,
            stated,
            "--decimal point or --decimal comma, or --decimal COLUMN=MARK where columns differ");
  }

  /** Takes note of a cell ahead. */
  void learnFrom(String cell) {
    Set<Mark> marks = readings(cell).keySet();
    if (!marks.isEmpty()) {
      mark.learn(marks);
    }
  }

  /** The cell's number as Java writes it; with the {@code usual} mark if none is shown. */
  String plain(String cell, @Nullable Mark usual) throws Unfit {
    if (DIGITS.matchesAllOf(cell) || cell.length() > Literals.MAX_NUMBER_CHARS) {
      return cell;
    }
    Map<Mark, String> readings = readings(cell);
    if (readings.isEmpty()) {
      throw new Unfit("expected a number, without a unit, a currency or a word");
    }
    return mark.choose(cell, readings, usual);
  }

  private static Map<Mark, String> readings(String cell) {
    // Accountants put a negative number in brackets, or its sign last.
    String text =
        cell.startsWith("(") && cell.endsWith(")")
            ? "-" + cell.substring(1, cell.length() - 1)
            : cell.endsWith("-")
                ? "-" + cell.substring(0, cell.length() - 1)
                : cell.replace('−', '-');
    Map<Mark, String> readings = new EnumMap<>(Mark.class);
    for (Mark each : Mark.values()) {
      String plain = each.plain(text);
      if (plain != null) {
        readings.put(each, plain);
      }
    }
    return readings;
  }
}
