package cosmoskv.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import cosmoskv.DatabaseException;
import cosmoskv.Row;
import cosmoskv.cli.CsvRecords.Cell;
import cosmoskv.cli.CsvRecords.Entry;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.cli.ValueOptions.Choice;
import cosmoskv.schema.Column;
import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows from CSV or TSV, as spreadsheets save them. */
final class CsvRows implements RowSource {
  /** Old programs end a file with it. */
  private static final String CTRL_Z = "\u001A";

  private final Fields fields;
  private final ValueOptions options;
  private final Consumer<String> notes;
  private final Footers footers;
  private final TextInput text;
  private final CsvHeader header;
  private final boolean quotesAll;
  private final CsvRecords records;
  private final CsvValues cells;

  /** For each cell of the header; null where it is blank or skipped. */
  private final @Nullable Column[] columns;

  /** A row needs a cell under each heading, and may have this many. */
  private final int mostCells;

  private final int leastCells;

  /** What was found on looking for the end of the input. */
  private @Nullable Entry ahead;

  private @Nullable BadRow faultAhead;
  private boolean afterEmpty;

  /** Finds the header, and tells {@code notes} what it skips. */
  CsvRows(
      Fields fields,
      TextInput text,
      String separators,
      ValueOptions options,
      Consumer<String> notes)
      throws IOException, BadRow {
    this.fields = fields;
    this.text = text;
    this.options = options;
    this.notes = notes;
    String start = text.peek(TextInput.LOOK_AHEAD);
    Optional<CsvHeader> found = CsvHeader.find(start, separators, fields);
    if (found.filter(CsvHeader::convincing).isEmpty()) {
      requireSound(start);
    }
    header = found.orElseThrow(this::noHeader);
    quotesAll = header.quotesAll();
    columns = new Column[header.cells().size()];
    leastCells = nameColumns();
    footers = new Footers(fields.table(), columns);
    boolean quoting = options.quotes != Choice.KEEP;

    String body = start.substring(header.offset());
    List<Entry> sample =
        CsvRecords.first(Integer.MAX_VALUE, body, header.separator(), header.padded(), quoting);
    // The last record that was peeked at may be cut short.
    int whole = sample.size() - (start.length() < TextInput.LOOK_AHEAD ? 0 : 1);
    sample =
        sample.subList(1, Math.max(1, whole)).stream().filter(entry -> entry.filled() > 0).toList();
    // Some programs end each row, though not the header, with a separator.
    boolean trailing =
        sample.size() > 1
            && sample.stream().allMatch(entry -> entry.cells().size() == columns.length + 1);
    mostCells = columns.length + (trailing ? 1 : 0);

    cells = new CsvValues(options, fields.table(), header);
    sample.forEach(this::learnFrom);
    skipTitles(header.titles(start), new CsvValues(options, fields.table(), header));
    IOUtils.skipFully(text, header.offset());
    records = new CsvRecords(text, header.separator(), header.padded(), quoting);
    nextEntry();
  }

  /** Bytes that are not text may be why there is no header. */
  private void requireSound(String start) throws BadRow {
    try {
      text.requireSound();
    } catch (IOException e) {
      throw new BadRow("line " + (start + " ").lines().count(), e.getMessage());
    }
  }

  private BadRow noHeader() {
    return new BadRow(
        "line 1",
        "the input is neither JSON objects nor CSV whose header names a column of %s. --rename FIELD=COLUMN fits other names to it"
            .formatted(fields.table()));
  }

  /** Fills in the columns, and returns the number of cells up to the last heading. */
  private int nameColumns() throws BadRow {
    Map<String, String> headings = new HashMap<>();
    int headed = 0;
    for (int i = 0; i < columns.length; i++) {
      Cell cell = header.cells().get(i);
      try {
        Column column = cell.isBlank() ? null : fields.headed(cell.text());
        String twin = column == null ? null : headings.put(column.name(), cell.text());
        if (twin != null) {
          throw new Unfit("the header has it twice, the first time as '" + twin + "'");
        }
        columns[i] = column;
        headed = cell.isBlank() ? headed : i + 1;
      } catch (Unfit e) {
        throw new BadRow(place(1), fields.table(), cell.text(), e.getMessage());
      }
    }
    return headed;
  }

  private void learnFrom(Entry entry) {
    for (int i = 0; i < Math.min(columns.length, entry.cells().size()); i++) {
      Column column = columns[i];
      if (column != null) {
        cells.learnFrom(column, entry.cells().get(i));
      }
    }
  }

  /** Sorting a sheet can move its header below some rows, which are then no titles. */
  private void skipTitles(List<Entry> titles, CsvValues reader) throws BadRow {
    for (Entry title : titles) {
      if (title.filled() > 1 && isRow(title, reader)) {
        throw new BadRow(
            "line " + title.line(),
            "it could be a row, but stands above the header on %s. Move it below, or remove it"
                .formatted(place(1)));
      }
    }
    if (!titles.isEmpty()) {
      notes.accept(
          "Skipped %s of text above the header on %s."
              .formatted(Console.count(titles.size(), "line"), place(1)));
    }
  }

  private boolean isRow(Entry entry, CsvValues reader) {
    try {
      Row row = row(entry, reader, "");
      return fields.table().columns().stream()
          .allMatch(column -> column.nullable() || row.get(column.name()) != null);
    } catch (BadRow e) {
      return false;
    }
  }

  @Override
  public Optional<Line> next() throws BadRow {
    for (Entry entry = nextFilled(); entry != null; entry = nextFilled()) {
      String place = place(entry.line());
      if (isHeader(entry, place)
          || (footers.isLabelled(entry) && dropsFooter(place, "a row of totals"))
          || (afterEmpty && footers.standsAlone(entry) && dropsFooter(place, "a note"))) {
        continue;
      }
      requirePlainQuotes(entry, place);
      Row row = row(entry, cells, place);
      if (footers.addsUp(entry, row)
          && isAtEnd()
          && dropsFooter(place, "the sum of the rows above")) {
        continue;
      }
      footers.add(entry, row);
      afterEmpty &= ahead != null;
      return Optional.of(new Line(place, row));
    }
    return Optional.empty();
  }

  /** Files that are joined repeat their header, but in a table of text this could be a row. */
  private boolean isHeader(Entry entry, String place) throws BadRow {
    if (!header.isRepeatedBy(entry.cells())) {
      return false;
    } else if (!header.hasOrderOf(entry.cells())) {
      throw new BadRow(
          place,
          "it repeats the header in another order. Import each of the joined files by itself");
    } else if (isRow(entry, cells)) {
      throw new BadRow(
          place, "it repeats the header. Remove it or, if it is a row, put its cells in quotes");
    }
    return true;
  }

  private boolean dropsFooter(String place, String what) throws BadRow {
    if (options.footers == null) {
      throw new BadRow(
          place,
          "it looks like %s. Say --footers drop to skip such rows, or --footers keep to import them"
              .formatted(what));
    } else if (options.footers == Choice.DROP) {
      notes.accept("Skipped %s, which looks like %s.".formatted(place, what));
    }
    return options.footers == Choice.DROP;
  }

  /**
   * Some programs never quote TSV. Their quotes show by enclosing text that needs none, or the rest
   * of one row and the start of another.
   */
  private void requirePlainQuotes(Entry entry, String place) throws BadRow {
    if (!mayBeUnquoted()) {
      return;
    }
    for (Cell cell : entry.cells()) {
      String value = cell.text();
      if (cell.quoted() && !value.isEmpty()) {
        boolean breaks = CharMatcher.anyOf("\r\n").matchesAnyOf(value);
        if (breaks
            ? CharMatcher.is('\t').countIn(value) >= Math.max(1, leastCells - 1)
            : CharMatcher.anyOf("\t\",;").matchesNoneOf(value)) {
          throw new BadRow(
              place,
              "its quotes can be read in two ways. Say --quotes keep if they are text, or --quotes drop if they only enclose cells, as in a file from Excel");
        }
      }
    }
  }

  private boolean mayBeUnquoted() {
    return header.separator() == '\t' && !quotesAll && options.quotes == null;
  }

  /** A fault in what follows waits for its turn, so that the rows before it go in. */
  private boolean isAtEnd() {
    afterEmpty = false;
    try {
      ahead = nextFilled();
    } catch (BadRow e) {
      faultAhead = e;
    }
    return ahead == null && faultAhead == null;
  }

  private @Nullable Entry nextFilled() throws BadRow {
    if (faultAhead != null) {
      throw faultAhead;
    }
    Entry entry = ahead == null ? nextEntry() : ahead;
    ahead = null;
    for (; entry != null && isEmpty(entry); entry = nextEntry()) {
      afterEmpty = true;
    }
    return entry;
  }

  private boolean isEmpty(Entry entry) {
    if (entry.cells().size() == 1 && entry.cells().get(0).text().equals(CTRL_Z)) {
      return true;
    }
    for (Cell cell : entry.cells()) {
      if (!cell.isBlank() || (cell.quoted() && !quotesAll)) {
        return false;
      }
    }
    return true;
  }

  private @Nullable Entry nextEntry() throws BadRow {
    text.startRow();
    try {
      return records.entries().hasNext() ? records.entries().next() : null;
    } catch (UncheckedIOException e) {
      throw new BadRow(place(records.line()), requireNonNull(e.getCause()).getMessage());
    } catch (CsvParseException e) {
      String fault = String.valueOf(Throwables.getRootCause(e).getMessage());
      String cause =
          fault.contains("buffer size")
              ? "a cell is too long for a batch, which holds 2 MB, or its quote is never closed"
              : fault.contains("Unclosed")
                  ? "a quote is never closed; the input may have been cut off"
                  : "not CSV: " + fault;
      throw new BadRow(
          place(records.line()),
          mayBeUnquoted() && fault.contains("quote")
              ? cause + ". If its quotes are text, say --quotes keep"
              : cause);
    }
  }

  private Row row(Entry entry, CsvValues reader, String place) throws BadRow {
    List<Cell> given = entry.cells();
    if (given.size() < leastCells || given.size() > mostCells) {
      throw new BadRow(
          place,
          "the row has %s, and the header has %d. Text that holds a separator or a line break needs quotes"
              .formatted(Console.count(given.size(), "cell"), columns.length));
    }
    Map<String, @Nullable Object> values = new HashMap<>();
    reader.startRow(given);
    for (int i = 0; i < given.size(); i++) {
      Cell cell = given.get(i);
      Column column = i < columns.length ? columns[i] : null;
      if (column != null) {
        try {
          values.put(column.name(), reader.read(column, cell));
        } catch (Unfit | DatabaseException e) {
          throw new BadRow(
              place, fields.table(), fields.table().labelOf(column.name()), e.getMessage());
        }
      } else if (!cell.isBlank()
          && (i >= columns.length || (header.cells().get(i).isBlank() && !fields.ignores("")))) {
        throw new BadRow(
            place,
            "cell %d has a value but no heading. Give it one, or skip such cells with --ignore ''"
                .formatted(i + 1));
      }
    }
    return fields.row(values);
  }

  /** Names a line, which is counted from the header's. */
  private String place(long line) {
    return "line " + (header.linesAbove() + line);
  }
}
