package cosmoskv.spi;

import cosmoskv.Key;
import cosmoskv.StoredRow;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compares the index entries of one partition with its rows, while others write. */
public interface Auditor {
  /**
   * Runs each request of an audit with a deadline and retries of its own. A stretch takes many, so
   * under throttling it might never end if it had to start again as a whole.
   */
  interface Requests {
    /** Runs a request that is harmless twice. */
    <T> T run(Function<Call, T> request);
  }

  /** What can be wrong. */
  enum Kind {
    /** A row lacks an entry. */
    MISSING,
    /** An entry differs from its row. */
    STALE,
    /** An entry belongs to no row, or its row does not stand there. */
    ORPHANED,
    /**
     * A row was written under a schema that had no such index, or its text or expiry is not as it
     * would be written now.
     */
    OUTDATED,
    /** Another row has the same values in a unique index. No repair can choose between them. */
    DUPLICATE,
    /** A row is not in the form that its schema gives. No repair can guess its values. */
    UNREADABLE,
    /** A row holds a value that its type cannot. No repair can guess the right one. */
    INVALID,
    /**
     * A row is of a version of its entity that the indexes no longer allow for. Its steps can mend
     * it.
     */
    NOT_UPGRADED
  }

  /**
   * Something that is wrong.
   *
   * @param index the index, if it is known; for {@link Kind#INVALID}, the column
   * @param row the row's key, if it can be read
   * @param repaired whether it is now right
   */
  record Flaw(Kind kind, @Nullable String index, @Nullable Key row, boolean repaired) {}

  /**
   * One stretch of a table's audit.
   *
   * @param rows how many rows it saw
   * @param flaws what it found, none of it caused by a concurrent write or by expiry
   * @param next where to go on, or null at the end of the table
   */
  record Stretch(int rows, List<Flaw> flaws, @Nullable String next) {}

  /**
   * Audits some of a table.
   *
   * @param from null at first, then the last stretch's {@code next}
   * @param repair whether to mend entries, under guards that spare concurrent writes. Outdated rows
   *     are left to the caller, who can rewrite them.
   */
  Stretch audit(Requests requests, TableLayout table, @Nullable String from, boolean repair);

  /**
   * Removes some entries of a retired index that are items of their own; says whether others may be
   * left.
   */
  boolean clear(Call call, TableLayout table, IndexLayout retired);

  /** What is wrong with a row by itself, whatever its entries. */
  static List<Flaw> flawsOf(TableLayout table, StoredRow row) {
    return new RowAudit(table, row).flaws();
  }
}
