package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;

/** Splits CSV into cells, and keeps which of them stood in quotes. */
final class CsvRecords extends AbstractBaseCsvCallbackHandler<CsvRecords.Entry> {
  /** As many as a sheet of Excel has. */
  private static final int MAX_CELLS = 16_384;

  /** Unicode reserves it, so no text has it. */
  private static final char NO_CHARACTER = 0xFFFF;

  private static final Pattern WORDS = Pattern.compile("\\w++(?: \\w++)*+");

  record Cell(String text, boolean quoted) {
    boolean isBlank() {
      return CharMatcher.whitespace().matchesAllOf(text);
    }

    boolean needsNoQuotes() {
      return WORDS.matcher(text).matches();
    }
  }

  /** One record, and the line on which it starts. */
  record Entry(long line, List<Cell> cells) {
    long filled() {
      return cells.stream().filter(cell -> !cell.isBlank()).count();
    }
  }

  private final boolean padded;
  private final Iterator<Entry> entries;
  private List<Cell> cells = new ArrayList<>();

  /**
   * In a {@code padded} text, the space after a separator is not part of the cell. Without {@code
   * quoting}, a quote is a character like any other.
   */
  CsvRecords(Reader text, char separator, boolean padded, boolean quoting) {
    this.padded = padded;
    entries =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quoting ? '"' : NO_CHARACTER)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .skipEmptyLines(false)
            .allowUnclosedQuote(false)
            .trimWhitespacesAroundQuotes(padded)
            .maxBufferSize(JsonValues.MAX_VALUE_CHARS)
            .build(this, text)
            .iterator();
  }

  /** Up to this many records from the start of a text, as far as it is CSV. */
  static List<Entry> first(int most, String text, char separator, boolean padded, boolean quoting) {
    Iterator<Entry> each =
        new CsvRecords(new StringReader(text), separator, padded, quoting).entries();
    List<Entry> found = new ArrayList<>();
    try {
      while (found.size() < most && each.hasNext()) {
        found.add(each.next());
      }
      return found;
    } catch (CsvParseException e) {
      return found;
    }
  }

  /** The records. It throws {@link CsvParseException} and {@link UncheckedIOException}. */
  Iterator<Entry> entries() {
    return entries;
  }

  /** The line on which the record that is being read starts. */
  long line() {
    return getStartingLineNumber();
  }

  @Override
  protected void handleBegin(long line) {
    cells = new ArrayList<>(cells.size());
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
    if (index >= MAX_CELLS) {
      throw new CsvParseException("the row has over 16,384 cells");
    }
    String text = new String(buffer, offset, length);
    cells.add(new Cell(padded && !quoted && index > 0 ? text.stripLeading() : text, quoted));
  }

  @Override
  protected Entry buildRecord() {
    return new Entry(line(), cells);
  }
}
