package cosmoskv.cli;

import com.google.common.base.Enums;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that settle what an input leaves ambiguous. Without them such a value is refused. */
final class ValueOptions {
  /** What becomes of something that may or may not be data. */
  enum Choice {
    DROP,
    KEEP
  }

  @Option(
      names = "--null",
      paramLabel = "[COLUMN=]TEXT",
      order = 16,
      parameterConsumer = AnyText.class,
      description =
          "A text that stands for null, such as NULL or NA, or '' if there is none. Repeat it for several.")
  List<String> nulls = new ArrayList<>();

  @Option(
      names = "--bytes",
      paramLabel = "[COLUMN=]ENCODING",
      order = 17,
      description = "hex, base64 or base32hex. For a file that export wrote, base32hex.")
  List<String> encodings = new ArrayList<>();

  @Option(
      names = "--decimal",
      paramLabel = "[COLUMN=]MARK",
      order = 18,
      description = "point or comma, where a column does not show what 1,234 is.")
  List<String> marks = new ArrayList<>();

  @Option(
      names = "--dates",
      paramLabel = "[COLUMN=]ORDER",
      order = 19,
      description = "dmy, mdy or ymd, where a column does not show what 01/02/2027 is.")
  List<String> orders = new ArrayList<>();

  @Option(
      names = "--years-from",
      paramLabel = "[COLUMN=]YEAR",
      order = 20,
      description = "Reads years of two digits: with 1950, 50 is 1950 and 49 is 2049.")
  List<String> firstYears = new ArrayList<>();

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      order = 22,
      description = "The zone of times that have no offset, such as UTC or Europe/Paris.")
  @Nullable ZoneId zone;

  @Option(
      names = "--epoch",
      paramLabel = "[COLUMN=]UNIT",
      order = 23,
      description =
          "seconds or millis: what a time that is a number counts since 1970. Repeat it for columns that differ.")
  List<String> epochs = new ArrayList<>();

  @Option(
      names = "--apostrophes",
      paramLabel = "WHAT",
      order = 24,
      description =
          "CSV: drop or keep the apostrophe in text like '=A1. For a file that export wrote, drop.")
  @Nullable Choice apostrophes;

  @Option(
      names = "--exponents",
      order = 25,
      description = "Take 1.23457E+11 as it stands, although a spreadsheet may have rounded it.")
  boolean exponents;

  @Option(
      names = "--footers",
      paramLabel = "WHAT",
      order = 26,
      description = "CSV: drop or keep rows that look like a sheet's totals or notes.")
  @Nullable Choice footers;

  @Option(
      names = "--quotes",
      paramLabel = "WHAT",
      order = 27,
      description =
          "TSV: drop the quotes around a cell, as Excel means them, or keep them as text.")
  @Nullable Choice quotes;

  @Option(
      names = "--backslashes",
      paramLabel = "WHAT",
      order = 28,
      description =
          "TSV: drop the backslashes with which a database writes a tab or a line break, or keep them as text.")
  @Nullable Choice backslashes;

  /** Refuses the options that are about cells and lines, for an input that has none. */
  void refuseThoseOfCsv(String input) {
    if (apostrophes != null || footers != null || quotes != null || backslashes != null) {
      throw Failure.wrongCall(
          "--apostrophes, --footers, --quotes and --backslashes are for CSV and TSV, and the input is "
              + input);
    }
  }

  Timestamps timestamps(Table table) {
    return new Timestamps(
        choices("--epoch", Timestamps.Unit.class, epochs, table, Timestamps.MOMENTS::contains),
        zone);
  }

  PerColumn<CellBytes.Encoding> encodings(Table table) {
    return choices("--bytes", CellBytes.Encoding.class, encodings, table, ColumnType.BYTES::equals);
  }

  PerColumn<CellNumbers.Mark> marks(Table table) {
    return choices("--decimal", CellNumbers.Mark.class, marks, table, Cells::isNumeric);
  }

  PerColumn<CellDates.Order> orders(Table table) {
    return choices("--dates", CellDates.Order.class, orders, table, ValueOptions::hasDay);
  }

  PerColumn<Integer> firstYears(Table table) {
    return PerColumn.of(
        "--years-from",
        "a year of four digits",
        firstYears,
        table,
        type -> hasDay(type) || type == ColumnType.YEAR_MONTH,
        text -> Optional.of(text).filter(year -> year.matches("\\d{4}")).map(Integer::valueOf));
  }

  private static boolean hasDay(ColumnType type) {
    return Timestamps.MOMENTS.contains(type)
        || type == ColumnType.DATE
        || type == ColumnType.DATE_TIME;
  }

  private static <E extends Enum<E>> PerColumn<E> choices(
      String option, Class<E> type, List<String> given, Table table, Predicate<ColumnType> suits) {
    return PerColumn.of(
        option,
        Stream.of(type.getEnumConstants())
            .map(each -> each.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining("|")),
        given,
        table,
        suits,
        text -> Enums.getIfPresent(type, text.toUpperCase(Locale.ROOT)).toJavaUtil());
  }
}
