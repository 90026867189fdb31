package cosmoskv.cli;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.CharMatcher;
import cosmoskv.DatabaseException;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.Table;
import java.math.BigDecimal;
import java.util.List;

/** Reads values from text, exactly or not at all. */
final class Literals {
  private static final CharMatcher FRACTION_OR_EXPONENT = CharMatcher.anyOf(".eE");

  /** A little more than the digits of the longest decimal. */
  static final int MAX_NUMBER_CHARS = 10_100;

  /** Text that is no value of its type. The message says why. */
  static final class Unfit extends Exception {
    private static final long serialVersionUID = 1L;

    Unfit(String fault) {
      super(fault);
    }
  }

  private Literals() {}

  /** The arguments as values of the first of these columns. */
  static Object[] arguments(Table table, List<String> columns, List<String> texts) {
    Object[] values = new Object[texts.size()];
    for (int i = 0; i < values.length; i++) {
      // An index may also rank by the write's stamp, which is text and no column.
      Column column = table.column(columns.get(i)).orElse(Column.string(columns.get(i)));
      values[i] = argument(column, texts.get(i));
    }
    return values;
  }

  static Object argument(Column column, String text) {
    ColumnType type = column.type();
    try {
      return switch (type) {
        case INTEGER -> integer(text);
        case NUMBER -> number(text);
        case BOOLEAN -> bool(text);
        case STRING, JSON -> text;
        default -> column.keyValue(text, Casing.EXACT);
      };
    } catch (Unfit | DatabaseException e) {
      throw Failure.wrongCall(
          "'%s' does not suit %s column '%s': %s"
              .formatted(text, type, column.name(), e.getMessage()));
    }
  }

  /** Takes {@code 1.0} and {@code 1e3} too, which are whole. */
  static long integer(String text) throws Unfit {
    try {
      return decimal(text).longValueExact();
    } catch (ArithmeticException e) {
      throw new Unfit("the number is not whole, or does not fit 64 bits");
    }
  }

  /**
   * The nearest double. A fraction is expected to round; an integer that would lose digits is more
   * likely an id in the wrong column, unless it is how JavaScript prints that double.
   */
  static double number(String text) throws Unfit {
    BigDecimal exact = decimal(text);
    double value = exact.signum() == 0 && text.startsWith("-") ? -0.0 : exact.doubleValue();
    if (Double.isInfinite(value) || (value == 0 && exact.signum() != 0)) {
      throw new Unfit("the number is outside the range of a double");
    } else if (FRACTION_OR_EXPONENT.matchesNoneOf(text)
        && exact.compareTo(new BigDecimal(value)) != 0
        && exact.compareTo(new BigDecimal(NumberOutput.toString(value, true))) != 0) {
      throw new Unfit("a number column would round this integer");
    }
    return value;
  }

  private static boolean bool(String text) throws Unfit {
    if (!text.equals("true") && !text.equals("false")) {
      throw new Unfit("expected true or false");
    }
    return text.equals("true");
  }

  /** The text in which a column holds a decimal, a time or the like. */
  static String stored(Column column, Object value) {
    return column.keyValue(value, Casing.EXACT).toString();
  }

  static BigDecimal decimal(String text) throws Unfit {
    // Parsing takes the square of the length.
    if (text.length() > MAX_NUMBER_CHARS) {
      throw new Unfit("the number has too many digits");
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw new Unfit("expected a number");
    }
  }
}
