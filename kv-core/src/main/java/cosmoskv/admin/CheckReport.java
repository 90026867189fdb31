package cosmoskv.admin;

import cosmoskv.Key;
import cosmoskv.spi.Auditor;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a check or a repair found.
 *
 * @param rows how many rows it saw
 * @param found how many flaws it found
 * @param repaired how many of them it mended
 * @param findings the first {@link #MAX_FINDINGS} that are left, then as many that were mended
 */
public record CheckReport(long rows, long found, long repaired, List<Finding> findings) {
  /** The most findings of each outcome in a report. */
  public static final int MAX_FINDINGS = 100;

  /**
   * One flaw.
   *
   * @param kind what is wrong
   * @param partition where; empty for the default partition
   * @param index the index, if it is known; for an invalid value, the column
   * @param row the row's key, if it can be read
   * @param repaired whether it is now right
   */
  public record Finding(
      Auditor.Kind kind,
      String partition,
      String table,
      @Nullable String index,
      @Nullable Key row,
      boolean repaired) {
    @Override
    public String toString() {
      String what = row == null ? "an item" : "row " + row;
      what +=
          index == null
              ? ""
              : (kind == Auditor.Kind.INVALID ? " in column '" : " in index '") + index + "'";
      what +=
          " of table '"
              + table
              + (partition.isEmpty() ? "'" : "' in partition '" + partition + "'");
      return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ')
          + ": "
          + what
          + (repaired ? ", repaired" : "");
    }
  }

  /** Copies the list. */
  public CheckReport {
    findings = List.copyOf(findings);
  }

  /** Whether nothing is wrong any more. */
  public boolean sound() {
    return found == repaired;
  }
}
