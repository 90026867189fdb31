package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import cosmoskv.cli.CsvRecords.Cell;
import cosmoskv.cli.CsvRecords.Entry;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.schema.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The line of a CSV file that names its columns. The table's names find it, and its separator too.
 *
 * @param offset how many characters stand before it
 * @param linesAbove how many lines
 * @param padded whether a space follows each separator, as when people type
 * @param named how many of the table's columns it names
 * @param convincing whether it names the key, and is not just a label beside a value
 */
record CsvHeader(
    int offset,
    int linesAbove,
    char separator,
    boolean padded,
    List<Cell> cells,
    int named,
    boolean convincing) {
  static final int MAX_LINES_ABOVE = 100;

  /** Excel's way to name the separator. It pads the line when it saves it again. */
  private static final Pattern SEP_LINE =
      Pattern.compile("(?i)(\"?)sep=([^\"\r\n])\\1[,;\t]*(\r\n?|\n)");

  private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");

  /** The first line that is convincing, or else the one that names the most columns. */
  static Optional<CsvHeader> find(String start, String separators, Fields fields) {
    Matcher declared = SEP_LINE.matcher(start);
    String tried = separators.length() > 1 && declared.lookingAt() ? declared.group(2) : separators;
    Comparator<CsvHeader> better =
        Comparator.comparing(CsvHeader::convincing).thenComparing(CsvHeader::named);
    Matcher lineEnd = LINE_END.matcher(start);
    CsvHeader best = null;
    for (int line = 0, offset = 0; line <= MAX_LINES_ABOVE; line++, offset = lineEnd.end()) {
      for (int i = 0; i < tried.length(); i++) {
        CsvHeader each = at(start, offset, line, tried.charAt(i), fields);
        best = best == null || better.compare(each, best) > 0 ? each : best;
      }
      if ((best != null && best.convincing) || !lineEnd.find()) {
        break;
      }
    }
    return Optional.ofNullable(best).filter(header -> header.named > 0);
  }

  private static CsvHeader at(String start, int offset, int line, char separator, Fields fields) {
    String text = start.substring(offset);
    List<Cell> cells = firstRecord(text, separator, false);
    boolean padded =
        cells.size() > 1
            && cells.stream()
                .skip(1)
                .allMatch(cell -> !cell.quoted() && cell.text().startsWith(" "));
    cells = padded ? firstRecord(text, separator, true) : cells;
    Set<String> named = new HashSet<>();
    boolean unknown = false;
    for (Cell cell : cells) {
      try {
        Column column = cell.isBlank() ? null : fields.headed(cell.text());
        if (column != null) {
          named.add(column.name());
        }
      } catch (Unfit e) {
        unknown = true;
      }
    }
    boolean convincing = named.containsAll(fields.table().key()) && (named.size() > 1 || !unknown);
    return new CsvHeader(offset, line, separator, padded, cells, named.size(), convincing);
  }

  private static List<Cell> firstRecord(String text, char separator, boolean padded) {
    return CsvRecords.first(1, text, separator, padded, true).stream()
        .flatMap(entry -> entry.cells().stream())
        .toList();
  }

  /** The lines above it that have text, apart from one that names the separator. */
  List<Entry> titles(String start) {
    List<String> lines = start.substring(0, offset).lines().toList();
    List<Entry> titles = new ArrayList<>();
    for (int i = SEP_LINE.matcher(start).lookingAt() ? 1 : 0; i < lines.size(); i++) {
      List<Cell> split = firstRecord(lines.get(i), separator, padded);
      var title =
          new Entry(i + 1L, split.isEmpty() ? List.of(new Cell(lines.get(i), false)) : split);
      if (title.filled() > 0) {
        titles.add(title);
      }
    }
    return titles;
  }

  /** Whether a row has these headings, in any order, as where two files were joined. */
  boolean isRepeatedBy(List<Cell> row) {
    if (named < 2 || row.size() != cells.size()) {
      return false;
    }
    for (Cell cell : row) {
      if (!hasHeading(cell)) {
        return false;
      }
    }
    return row.stream().map(CsvHeader::bare).distinct().count()
        == cells.stream().map(CsvHeader::bare).distinct().count();
  }

  private boolean hasHeading(Cell cell) {
    String text = bare(cell);
    for (Cell heading : cells) {
      if (heading.text().equalsIgnoreCase(text) && (heading.quoted() || !cell.quoted())) {
        return true;
      }
    }
    return false;
  }

  /** Whether such a row has them in the same order. */
  boolean hasOrderOf(List<Cell> row) {
    return IntStream.range(0, cells.size())
        .allMatch(i -> cells.get(i).text().equalsIgnoreCase(bare(row.get(i))));
  }

  /** A joined file brings its byte-order mark along, behind which quotes were taken for text. */
  private static String bare(Cell cell) {
    return cell.text().startsWith("\uFEFF")
        ? CharMatcher.is('"').trimFrom(cell.text().substring(1))
        : cell.text();
  }

  /**
   * Whether the file's writer quotes without need, so that a pair of quotes is just an empty cell.
   */
  boolean quotesAll() {
    return cells.stream().anyMatch(cell -> cell.quoted() && cell.needsNoQuotes());
  }
}
