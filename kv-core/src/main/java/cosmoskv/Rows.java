package cosmoskv;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException.Reason;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The calls that a {@link Database} and a {@link Transaction} share. They are strongly consistent,
 * and never return an expired row. A transaction takes only queries of a {@linkplain
 * cosmoskv.schema.Index#guarded() guarded} index.
 */
public interface Rows {
  /** The row with this key. One point read. */
  default Optional<StoredRow> get(String table, Key key) {
    return getAll(table, List.of(key)).get(0);
  }

  /** One answer for each key, in the keys' order. One request for each 100 keys. */
  List<Optional<StoredRow>> getAll(String table, List<Key> keys);

  /** The row with these values in a unique index's {@code eq} columns. One point read. */
  Optional<StoredRow> lookup(String table, String index, Key values);

  /** The row with this key; fails with {@link Reason#NOT_FOUND} if there is none. */
  default StoredRow require(String table, Key key) {
    String fault = "Table '" + table + "' has no row with that key";
    return get(table, key)
        .orElseThrow(() -> new DatabaseException(Reason.NOT_FOUND, fault).inTable(table));
  }

  /** The first rows of a query, and whether more follow. */
  Page page(Query query);

  /**
   * The rows of a query, fetched as the stream is consumed. It holds nothing open. Outside a
   * transaction it is no snapshot: a row that moves within an index meanwhile may be missed or
   * repeated.
   */
  Stream<StoredRow> stream(Query query);

  /**
   * How many rows {@link #stream} would give. The backend's index counts them without sending any,
   * unless the query has a {@link Query#where}, or skips by another column than a tombstone's.
   */
  long count(Query query);

  /**
   * Removes the rows that a query finds, and counts them. In a transaction that is part of the
   * commit. On a database it goes as {@link RowDatabase#insertAll} does, and a row that changes
   * meanwhile goes only if the query still finds it.
   */
  @CanIgnoreReturnValue
  default long deleteAll(Query query) {
    return deleteAll(query, false);
  }

  /**
   * A {@link #deleteAll(Query)} that, {@code asEntities}, leaves tombstones in a soft-deleting
   * table.
   */
  @CanIgnoreReturnValue
  long deleteAll(Query query, boolean asEntities);
}
