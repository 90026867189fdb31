package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import cosmoskv.Row;
import cosmoskv.cli.CsvRecords.Cell;
import cosmoskv.cli.CsvRecords.Entry;
import cosmoskv.schema.Column;
import cosmoskv.schema.Table;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the totals and notes that people put under a sheet's rows from the rows themselves. */
final class Footers {
  /** What spreadsheets and their users call a row of totals. */
  private static final Set<String> LABELS =
      Set.of(
          ("total,totals,grand total,subtotal,sum,summe,gesamt,gesamtsumme,zwischensumme,ergebnis,gesamtergebnis,"
                  + "total général,sous-total,somme,total general,suma,total geral,soma,totale,totale complessivo,"
                  + "totaal,eindtotaal,summa,totalt,razem,celkem,toplam,итого,итог,всего,合計,総計,集計,合计,总计,합계")
              .split(",", -1));

  private static final CharMatcher AROUND_LABEL = CharMatcher.whitespace().or(CharMatcher.is(':'));

  /** Sums are kept as doubles, whose size does not grow with the input. */
  private static final double TOLERANCE = 1e-12;

  private final List<String> key;
  private final @Nullable Column[] columns;
  private final double[] sums;
  private final long[] addends;
  private final boolean[] everBlank;
  private long rows;
  private boolean everAlone;

  /** {@code columns} has one for each cell of the header, or null. */
  Footers(Table table, @Nullable Column[] columns) {
    key = table.key();
    this.columns = columns;
    sums = new double[columns.length];
    addends = new long[columns.length];
    everBlank = new boolean[columns.length];
  }

  /** Whether it has an amount, and a word such as "Total" in or instead of its key. */
  boolean isLabelled(Entry entry) {
    boolean amount = false;
    boolean keyed = true;
    for (int i = 0; i < width(entry); i++) {
      boolean blank = entry.cells().get(i).isBlank();
      amount |= isAmount(i) && !blank;
      keyed &= !(isKey(i) && blank);
    }
    for (int i = 0; amount && i < width(entry); i++) {
      if ((!keyed || isKey(i)) && isLabel(entry.cells().get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Whether it has a single cell, as no row above has. Under an empty row that is a note. */
  boolean standsAlone(Entry entry) {
    return rows > 0 && !everAlone && entry.filled() == 1;
  }

  /**
   * Whether its amounts are the sums of those above. Since 1, 2, 3 are that too, it takes three
   * addends in every column, unless the row also lacks a cell that all others have.
   */
  boolean addsUp(Entry entry, Row row) {
    boolean gap = false;
    boolean some = false;
    boolean all = true;
    for (int i = 0; i < width(entry); i++) {
      gap |= !everBlank[i] && entry.cells().get(i).isBlank();
      double amount = amount(i, entry, row);
      if (amount != 0) {
        boolean sum = Math.abs(amount - sums[i]) <= Math.abs(amount) * TOLERANCE;
        some |= sum && addends[i] >= 2;
        all &= sum && addends[i] >= 3;
      }
    }
    return some && (gap || all);
  }

  /** Takes note of a row that is no footer. */
  void add(Entry entry, Row row) {
    rows++;
    int filled = 0;
    for (int i = 0; i < width(entry); i++) {
      boolean blank = entry.cells().get(i).isBlank();
      everBlank[i] |= blank;
      filled += blank ? 0 : 1;
      double amount = amount(i, entry, row);
      sums[i] += amount;
      addends[i] += amount == 0 ? 0 : 1;
    }
    everAlone |= filled <= 1;
  }

  private int width(Entry entry) {
    return Math.min(columns.length, entry.cells().size());
  }

  private boolean isKey(int cell) {
    Column column = columns[cell];
    return column != null && key.contains(column.name());
  }

  private boolean isAmount(int cell) {
    Column column = columns[cell];
    return column != null && Cells.isNumeric(column.type()) && !column.multi() && !isKey(cell);
  }

  private static boolean isLabel(Cell cell) {
    return LABELS.contains(AROUND_LABEL.trimFrom(cell.text()).toLowerCase(Locale.ROOT));
  }

  /** Zero where the cell has none. */
  private double amount(int cell, Entry entry, Row row) {
    Column column = columns[cell];
    if (column == null || !isAmount(cell) || entry.cells().get(cell).isBlank()) {
      return 0;
    }
    Object value = row.get(column.name());
    if (value == null) {
      return 0;
    }
    double amount =
        value instanceof Number number
            ? number.doubleValue()
            : Double.parseDouble(String.valueOf(value));
    return Double.isFinite(amount) ? amount : 0;
  }
}
