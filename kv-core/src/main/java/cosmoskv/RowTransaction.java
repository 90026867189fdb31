package cosmoskv;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException.Reason;

/** The part of {@link Transaction} that takes rows. Entities are built on it. */
public interface RowTransaction extends Rows {
  /** Adds a row, without reading. A taken key or unique value fails the transaction. */
  void insert(String table, Row row);

  /** Inserts the row, or replaces every column that this code's schema has. */
  void put(String table, Row row);

  /**
   * Sets the columns of {@code changes}; fails with {@link Reason#NOT_FOUND} if there is no row.
   */
  void update(String table, Key key, Row changes);

  /** Removes a row, and says whether there was one. */
  @CanIgnoreReturnValue
  boolean delete(String table, Key key);

  /** For entities: removes a row that exists, or in a soft-deleting table makes it a tombstone. */
  void deleteEntity(String table, Key key);

  /** Adds to a counter. Unless the attempt also reads the row, this conflicts with nothing. */
  default void increment(String table, Key key, String counter, long by) {
    increment(Write.increment(table, key, counter, by));
  }

  /** Adds to several counters, or to a row that may not exist yet. */
  void increment(Write.Increment increment);
}
