package cosmoskv.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.CharMatcher;
import cosmoskv.Json;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values that one input writes as text, each by its column's type. */
final class Cells {
  /** A spreadsheet saves a boolean in its user's language. */
  private static final Set<String> TRUE =
      Set.of("true", "t", "yes", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar");

  private static final Set<String> FALSE =
      Set.of("false", "f", "no", "0", "falsch", "faux", "falso", "onwaar");

  /** How a spreadsheet shows a number that is too wide for its cell. */
  private static final Pattern SHORTENED =
      Pattern.compile("-?[1-9](?:[.,](\\d{1,14}))?E\\+(\\d\\d)");

  /** Above this power of ten a double is a measurement, whose digits nobody counts on. */
  private static final int MAX_EXACT_EXPONENT = 15;

  /** What one column's cells have shown. They say nothing about another's. */
  private record Readers(CellNumbers numbers, CellTimes times) {}

  private final ValueOptions options;
  private final Timestamps timestamps;
  private final NullMarkers nulls;
  private final PerColumn<CellBytes.Encoding> encodings;
  private final Map<String, Readers> readers = new HashMap<>();
  private JsonValues json;

  Cells(ValueOptions options, Table table) {
    this.options = options;
    timestamps = options.timestamps(table);
    nulls = new NullMarkers(options.nulls, table);
    encodings = options.encodings(table);
    PerColumn<CellNumbers.Mark> marks = options.marks(table);
    PerColumn<CellDates.Order> orders = options.orders(table);
    PerColumn<Integer> firstYears = options.firstYears(table);
    for (Column column : table.columns()) {
      var dates = new CellDates(orders.of(column), firstYears.of(column));
      readers.put(
          column.name(),
          new Readers(new CellNumbers(marks.of(column)), new CellTimes(dates, timestamps)));
    }
    json = new JsonValues(this);
  }

  /** Whether the cell's text is the value, white space included. */
  static boolean holdsText(Column column) {
    return column.type() == ColumnType.STRING && !column.multi();
  }

  /** Whether a word such as NULL could be the value. */
  static boolean mayBeAnyText(Column column) {
    return holdsText(column) || (column.type() == ColumnType.ENUM && !column.multi());
  }

  Timestamps timestamps() {
    return timestamps;
  }

  NullMarkers nulls() {
    return nulls;
  }

  void startRow() {
    json = new JsonValues(this);
  }

  /** Takes note of how a cell ahead writes numbers or dates, which may explain an earlier one. */
  void learnFrom(Column column, String cell) {
    String text = CharMatcher.whitespace().trimFrom(cell);
    try {
      if (column.multi()
          || text.length() > Literals.MAX_NUMBER_CHARS
          || nulls.isNamed(column, text)) {
        return;
      } else if (isNumeric(column.type())) {
        readersOf(column).numbers().learnFrom(text);
      } else if (isTime(column.type())) {
        readersOf(column).times().read(column, text, true);
      }
    } catch (Unfit e) {
      // It is refused when its turn comes.
    }
  }

  /** The value of a cell of CSV that is not empty. */
  @Nullable Object read(Column column, String cell) throws Unfit {
    ColumnType type = column.type();
    if (holdsText(column)) {
      requireDigits(type, cell);
      return text(cell);
    } else if (type == ColumnType.ENUM && !column.multi()) {
      String name = text(cell);
      return Literals.stored(column, column.constants().contains(name) ? name : name.strip());
    } else if (column.multi() || type == ColumnType.JSON) {
      String text = CharMatcher.whitespace().trimFrom(text(cell));
      return settled(
          column, column.multi() ? list(column, text, json) : fromJson(column, text, json), null);
    }
    // No value of the other types has an apostrophe where an escape would stand.
    String text = CharMatcher.whitespace().trimFrom(Formulas.unescaped(cell));
    if (isNumeric(type)) {
      requireDigits(type, text);
    }
    return type == ColumnType.BYTES ? bytes(column, text, null) : scalar(column, text, null);
  }

  static boolean isList(String text) {
    return text.stripLeading().startsWith("[") || PostgresArrays.isOne(text.stripLeading());
  }

  /** A list in JSON or as PostgreSQL writes it, with its bytes not yet {@link #settled}. */
  @Nullable Object list(Column column, String text, JsonValues row) throws Unfit {
    return PostgresArrays.isOne(text)
        ? PostgresArrays.read(text, element -> row.counted(element(column, element, row)))
        : fromJson(column, text, row);
  }

  /** An element of PostgreSQL's array, whose numbers are the same in every country. */
  private Object element(Column column, String text, JsonValues row) throws Unfit {
    return switch (column.type()) {
      case STRING, BYTES -> text;
      case ENUM -> Literals.stored(column, text);
      case JSON -> requireNonNull(fromJson(Column.json(column.name()), text, row));
      default -> scalar(column, text, CellNumbers.Mark.POINT);
    };
  }

  /** The value of a JSON string, for a column or an element that is no string, bytes or JSON. */
  Object fromString(Column column, String string) throws Unfit {
    ColumnType type = column.type();
    if (type == ColumnType.ENUM) {
      return Literals.stored(column, string);
    }
    String text = CharMatcher.whitespace().trimFrom(string);
    if (type == ColumnType.INTEGER || type == ColumnType.NUMBER) {
      requireDigits(type, text);
    }
    // Programs put a number in a string to keep its digits, and write it as JSON does.
    boolean whole = type == ColumnType.INTEGER || type == ColumnType.BIG_INTEGER;
    return scalar(column, text, whole || text.contains(",") ? null : CellNumbers.Mark.POINT);
  }

  private Object scalar(Column column, String text, CellNumbers.@Nullable Mark usual) throws Unfit {
    ColumnType type = column.type();
    if (type == ColumnType.BOOLEAN) {
      return bool(text.toLowerCase(Locale.ROOT));
    } else if (isTime(type)) {
      Object value = readersOf(column).times().read(column, text, false);
      return Literals.stored(column, value == null ? text : value);
    } else if (!isNumeric(type) || (type == ColumnType.DURATION && text.contains("P"))) {
      return Literals.stored(column, text);
    }
    Duration interval = type == ColumnType.DURATION ? CellTimes.interval(text) : null;
    if (interval != null) {
      return Literals.stored(column, interval);
    }
    String plain = readersOf(column).numbers().plain(text, usual);
    return switch (type) {
      case INTEGER -> Literals.integer(plain);
      case NUMBER -> Literals.number(plain);
      default -> Literals.stored(column, plain);
    };
  }

  /**
   * A value from {@link JsonValues} with its bytes decoded, in the {@code usual} encoding unless
   * the user has named one.
   */
  @Nullable Object settled(
      Column column, @Nullable Object value, CellBytes.@Nullable Encoding usual) throws Unfit {
    if (column.type() != ColumnType.BYTES || value == null) {
      return value;
    } else if (value instanceof List<?> texts) {
      List<String> list = new ArrayList<>();
      for (Object text : texts) {
        list.add(bytes(column, text.toString(), usual));
      }
      return list;
    }
    return bytes(column, value.toString(), usual);
  }

  private String bytes(Column column, String text, CellBytes.@Nullable Encoding usual)
      throws Unfit {
    CellBytes.Encoding stated = encodings.of(column);
    return Literals.stored(column, CellBytes.read(text, stated == null ? usual : stated));
  }

  private Readers readersOf(Column column) {
    return requireNonNull(readers.get(column.name()));
  }

  static boolean isNumeric(ColumnType type) {
    return switch (type) {
      case INTEGER, NUMBER, DECIMAL, BIG_INTEGER, DURATION -> true;
      default -> false;
    };
  }

  static boolean isTime(ColumnType type) {
    return Timestamps.MOMENTS.contains(type) || Timestamps.LOCAL.contains(type);
  }

  private String text(String cell) throws Unfit {
    String bare = Formulas.unescaped(cell);
    if (bare.length() < cell.length() && options.apostrophes == null) {
      throw new Unfit(
          "the text has an apostrophe such as export puts before what a spreadsheet would run. Say --apostrophes drop for such a file, or --apostrophes keep if it is part of the text");
    }
    return options.apostrophes == ValueOptions.Choice.DROP ? bare : cell;
  }

  /** Refuses what is left of a long number, such as a barcode, that went through a spreadsheet. */
  private void requireDigits(ColumnType type, String text) throws Unfit {
    if (options.exponents || !text.contains("E+")) {
      return;
    }
    Matcher parts = SHORTENED.matcher(text);
    if (parts.matches()) {
      int decimals = parts.group(1) == null ? 0 : parts.group(1).length();
      int exponent = Integer.parseInt(parts.group(2));
      if (decimals < exponent && (type != ColumnType.NUMBER || exponent <= MAX_EXACT_EXPONENT)) {
        throw new Unfit(
            "'%s' is how a spreadsheet saves a long number after losing its digits. Format the column as text and save it again, or say --exponents if the value is right"
                .formatted(text));
      }
    }
  }

  private static boolean bool(String word) throws Unfit {
    if (!TRUE.contains(word) && !FALSE.contains(word)) {
      throw new Unfit("expected true or false");
    }
    return TRUE.contains(word);
  }

  private static @Nullable Object fromJson(Column column, String text, JsonValues row)
      throws Unfit {
    String expected =
        column.multi()
            ? "expected a list in JSON, such as [\"a\",\"b\"] or [1,2], or an array of PostgreSQL, such as {a,b}"
            : "expected one JSON value";
    try (JsonParser parser = JsonValues.FACTORY.createParser(text)) {
      if (parser.nextToken() == null) {
        throw new Unfit(expected);
      }
      Object value = row.read(column, parser);
      if (parser.nextToken() != null) {
        throw new Unfit(expected);
      }
      return value;
    } catch (JsonProcessingException e) {
      throw new Unfit(expected + ": " + Json.faultOf(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
