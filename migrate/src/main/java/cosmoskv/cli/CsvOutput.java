package cosmoskv.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes CSV that a spreadsheet opens as it is, with no cell that it would run. */
final class CsvOutput {
  /** Some programs split at these too, unless they are within quotes. */
  private static final CharMatcher OTHER_SEPARATORS = CharMatcher.anyOf(";\t");

  /**
   * Null is an empty cell, and the empty string a pair of quotes. Text such as NULL has them too.
   */
  private static final class Quoting implements QuoteStrategy {
    @Override
    public boolean quoteEmpty(int line, int field) {
      return true;
    }

    @Override
    public boolean quoteValue(int line, int field, String value) {
      return OTHER_SEPARATORS.matchesAnyOf(value)
          || (line > 1 && NullMarkers.isOfDatabases(value))
          || CharMatcher.whitespace().trimFrom(value).length() < value.length();
    }
  }

  private final CsvWriter writer;
  private long escapes;

  /** Writes the header, after the byte-order mark without which Excel does not read UTF-8. */
  CsvOutput(Writer out, List<String> names) throws IOException {
    writer = CsvWriter.builder().quoteStrategy(new Quoting()).build(out);
    out.write('\uFEFF');
    add(new ArrayList<>(names));
    escapes = 0;
  }

  /** Writes a row, whose cells it escapes in place. */
  void add(List<@Nullable String> cells) throws IOException {
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      if (cell != null) {
        String safe = Formulas.escaped(cell, i == 0 && cells.size() > 1);
        escapes += safe.length() > cell.length() ? 1 : 0;
        cells.set(i, safe);
      }
    }
    try {
      writer.writeRecord(cells);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  void flush() throws IOException {
    writer.flush();
  }

  /** How many cells below the header have got an apostrophe. */
  long escapes() {
    return escapes;
  }
}
