package cosmoskv.cli;

import cosmoskv.DatabaseException;
import cosmoskv.cli.CsvRecords.Cell;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.cli.ValueOptions.Choice;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells null from the empty string and from text in one CSV file, and has the rest read. */
final class CsvValues {
  /** How PostgreSQL and MySQL write a control character or a backslash in their own TSV. */
  private static final Pattern ESCAPE = Pattern.compile("\\\\([btnvfr0\\\\])");

  private static final String ESCAPE_NAMES = "btnvfr0\\";
  private static final String ESCAPED = "\b\t\n\u000B\f\r\0\\";

  private final Table table;
  private final Cells cells;
  private final NullMarkers nulls;
  private final boolean quotesAll;
  private final boolean tabs;
  private final @Nullable Choice backslashes;

  /**
   * The markers that stand without quotes somewhere, which shows that within them they are text.
   */
  private final Set<String> bare = new HashSet<>();

  /** Those that were read as null in spite of their quotes. */
  private final Set<String> unquoted = new HashSet<>();

  private boolean quotesRow;

  CsvValues(ValueOptions options, Table table, CsvHeader header) {
    this.table = table;
    cells = new Cells(options, table);
    nulls = cells.nulls();
    quotesAll = header.quotesAll();
    tabs = header.separator() == '\t';
    backslashes = options.backslashes;
  }

  /** Takes note of a cell ahead, which may explain an earlier one. */
  void learnFrom(Column column, Cell cell) {
    if (!cell.quoted() && isMarker(column, cell.text())) {
      bare.add(cell.text().strip());
    }
    cells.learnFrom(column, cell.text());
  }

  void startRow(List<Cell> row) {
    cells.startRow();
    quotesRow =
        quotesAll
            || (row.stream().allMatch(Cell::quoted)
                && row.stream()
                    .anyMatch(
                        cell -> cell.needsNoQuotes() && !NullMarkers.isOfDatabases(cell.text())));
  }

  @Nullable Object read(Column column, Cell cell) throws Unfit {
    if (isNull(column, cell)) {
      return column.orFallback(null);
    } else if (!isEmpty(column, cell)) {
      try {
        return column.orFallback(cells.read(column, unescaped(column, cell.text())));
      } catch (Unfit | DatabaseException e) {
        throw new Unfit(e.getMessage() + NullMarkers.advice(cell.text()));
      }
    } else if (column.nullable()
        || column.fallback() != null
        || table.key().contains(column.name())) {
      return column.orFallback(null);
    }
    // Where null is no value, a spreadsheet has no other way to write these.
    return column.multi() ? List.of() : Cells.holdsText(column) ? "" : null;
  }

  private boolean isMarker(Column column, String text) {
    return !text.isBlank() && (nulls.isNamed(column, text) || nulls.isOpen(column, text));
  }

  /** Quotes make a marker text, unless its writer would have quoted it anyway. */
  private boolean isNull(Column column, Cell cell) throws Unfit {
    if (!isMarker(column, cell.text())) {
      return false;
    }
    String marker = cell.text().strip();
    boolean mayBeText = cell.quoted() && Cells.mayBeAnyText(column);
    if (mayBeText && (bare.contains(marker) || !quotesRow)) {
      return false;
    } else if (!nulls.isNamed(column, cell.text())) {
      throw NullMarkers.refusal(cell.text());
    } else if (!cell.quoted() && unquoted.contains(marker)) {
      throw new Unfit(
          "'%s' stands without quotes here, so earlier cells that have it in quotes may be text, and were read as null. Move this row to the top, and run again with --replace"
              .formatted(marker));
    } else if (mayBeText) {
      unquoted.add(marker);
    } else if (!cell.quoted()) {
      bare.add(marker);
    }
    return true;
  }

  private boolean isEmpty(Column column, Cell cell) {
    if (!cell.isBlank()) {
      return false;
    }
    boolean meant = (cell.quoted() && !quotesAll) || nulls.leavesEmptyCellsText(column);
    return Cells.holdsText(column)
        ? cell.text().isEmpty() && !meant
        : !(meant
            && (column.type() == ColumnType.BYTES || column.constants().contains(cell.text())));
  }

  /** A database that writes null as a backslash and an N in TSV has other such escapes too. */
  private String unescaped(Column column, String text) throws Unfit {
    if (backslashes == Choice.DROP) {
      return ESCAPE
          .matcher(text)
          .replaceAll(
              escape ->
                  Matcher.quoteReplacement(
                      String.valueOf(ESCAPED.charAt(ESCAPE_NAMES.indexOf(escape.group(1))))));
    } else if (backslashes == null
        && tabs
        && nulls.isNamed(column, "\\N")
        && ESCAPE.matcher(text).find()) {
      throw new Unfit(
          "the text has a backslash such as a database's TSV puts for a tab, a line break or a backslash. Say --backslashes drop for such a file, or --backslashes keep if it is part of the text");
    }
    return text;
  }
}
