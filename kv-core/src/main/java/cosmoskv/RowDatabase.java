package cosmoskv;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The part of {@link Database} that takes rows. Entities are built on it. */
public interface RowDatabase extends Rows {
  /** Adds a row. Columns left out are null. Its key and unique values must be free. */
  @CanIgnoreReturnValue
  default StoredRow insert(String table, Row row) {
    return write(Write.insert(table, row)).get(0).orElseThrow();
  }

  /** Inserts the row, or replaces every column that this code's schema has. */
  @CanIgnoreReturnValue
  StoredRow put(String table, Row row);

  /**
   * Sets columns of a row, in one request; fails with {@link Reason#CONFLICT} if it has changed.
   */
  @CanIgnoreReturnValue
  default StoredRow update(StoredRow row, Row changes) {
    return write(Write.update(row, changes)).get(0).orElseThrow();
  }

  /** Sets columns of a row as it stands; fails with {@link Reason#NOT_FOUND} if there is none. */
  @CanIgnoreReturnValue
  StoredRow update(String table, Key key, Row changes);

  /** Removes a row, in one request; fails with {@link Reason#CONFLICT} if it has changed. */
  default void delete(StoredRow row) {
    write(Write.delete(row));
  }

  /** Removes a row as it stands, and says whether there was one. */
  @CanIgnoreReturnValue
  default boolean delete(String table, Key key) {
    return transaction(tx -> tx.delete(table, key));
  }

  /** Adds to a counter, and returns the row as that left it. Concurrent increments all count. */
  @CanIgnoreReturnValue
  default StoredRow increment(String table, Key key, String counter, long by) {
    return write(Write.increment(table, key, counter, by)).get(0).orElseThrow();
  }

  /** See {@link #write(List)}. */
  @CanIgnoreReturnValue
  default List<Optional<StoredRow>> write(Write... writes) {
    return write(List.of(writes));
  }

  /**
   * Applies all the writes or none. {@link DatabaseException#operation()} says which one failed.
   *
   * @param writes at most one for each row
   * @return for each write the row that it left; empty for a delete or a check, and for an
   *     increment whose reply was lost and whose row has changed again since
   */
  @CanIgnoreReturnValue
  List<Optional<StoredRow>> write(List<? extends Write> writes);

  /** Validates writes and measures them against a batch, without sending them. */
  Fit fit(List<? extends Write> writes);

  /**
   * Adds any number of rows, in full batches, several at a time, and in constant memory. It is not
   * atomic. A row that is there unchanged is skipped, so calling again finishes the job; one that
   * differs fails with {@link Reason#ALREADY_EXISTS}.
   *
   * <p>After a failure, {@link DatabaseException#operation()} is the position of the row that it
   * stopped at. All before it are done, and a few batches after it may be.
   */
  @CanIgnoreReturnValue
  BulkResult insertAll(String table, Iterable<? extends Row> rows);

  /**
   * Like {@link #insertAll}, but it does a {@link #put} of each row. The last one for a key wins.
   */
  @CanIgnoreReturnValue
  BulkResult putAll(String table, Iterable<? extends Row> rows);

  /**
   * For entities: an {@link #insertAll} or, if it {@code replaces}, a {@link #putAll} of any
   * values.
   */
  @CanIgnoreReturnValue
  <T> BulkResult loadAll(
      String table, Iterable<? extends T> values, Form<T> form, boolean replaces);

  /**
   * How values become rows.
   *
   * @param row the row for a value
   * @param changes the columns that turn a stored row into a value's; empty if nothing of that row
   *     may carry over
   * @param <T> the values
   */
  record Form<T>(Function<T, Row> row, BiFunction<StoredRow, T, Optional<Row>> changes) {}

  /**
   * Runs a serializable transaction and returns what its body returns.
   *
   * <p>After a conflict the body runs again, so it should have no effects outside the transaction.
   * It may read through this database, but a write fails with {@link Reason#OUTSIDE_TRANSACTION}.
   * If it throws, nothing is written, and the exception is passed on once it is clear that the body
   * saw a consistent state.
   */
  <T extends @Nullable Object> T transaction(Function<Transaction, T> body);

  /** A {@link #transaction} that returns nothing. */
  default void useTransaction(Consumer<Transaction> body) {
    transaction(
        tx -> {
          body.accept(tx);
          return true;
        });
  }

  /**
   * A {@link #transaction} that applies once for a key, however often and from however many
   * processes it is called within {@link DatabaseOptions#idempotencyWindow()}. Calling again is
   * always safe, also after {@link Reason#OUTCOME_UNKNOWN}. Each partition has its own keys.
   *
   * @return true if this call applied it, false if an earlier one had
   */
  @CanIgnoreReturnValue
  boolean transactionOnce(String idempotencyKey, Consumer<Transaction> body);

  /**
   * A {@link #transactionOnce} that keeps what its body returns, at most 4,096 characters, and
   * gives that to each repeat. Fails with {@link Reason#CONDITION_FAILED} if the key was used
   * without a result.
   */
  Json transactionOnceForJson(String idempotencyKey, Function<Transaction, Json> body);

  /** The name of this partition; empty for the default one. */
  String partitionName();

  /**
   * Removes every row in this partition, also of tables that this code does not know, in many
   * batches, and counts them. The schemas stay, and no listener is told.
   *
   * @param confirmation {@link Database#CONFIRMATION}
   */
  @CanIgnoreReturnValue
  long dangerouslyRemoveAllItems(String confirmation);

  /** Like {@link #dangerouslyRemoveAllItems(String)}, for one table. */
  @CanIgnoreReturnValue
  long dangerouslyRemoveAllItems(String table, String confirmation);

  /** The definition of a table in {@link Database#schemas()}. */
  Table table(String name);

  /**
   * Tells the listener of each row of the application's tables that this process changes, in any
   * partition, after the commit and on the writer's thread. If it throws, that is logged and the
   * write still succeeds.
   */
  @CanIgnoreReturnValue
  Subscription onChange(Consumer<Change> listener);
}
