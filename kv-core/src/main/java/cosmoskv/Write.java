package cosmoskv;

import com.google.common.math.LongMath;
import cosmoskv.DatabaseException.Reason;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One step of {@link Database#write}. A step that takes a {@link StoredRow} is guarded by it: the
 * whole list fails with {@link Reason#CONFLICT} if that row has changed, expired or gone.
 */
public sealed interface Write {
  /** The name of the table. */
  String table();

  /** Adds a row. Columns left out are null. Its key and unique values must be free. */
  static Write insert(String table, Row row) {
    return new Insert(table, row);
  }

  /** Sets the columns of {@code changes} and keeps the others. */
  static Write update(StoredRow row, Row changes) {
    return new Update(row, changes);
  }

  /** Removes a row. */
  static Write delete(StoredRow row) {
    return new Delete(row);
  }

  /** Adds to a counter, whatever else changes meanwhile. The row must exist. */
  static Increment increment(String table, Key key, String counter, long by) {
    return new Increment(table, key, Map.of(counter, by), null, null);
  }

  /** Adds to a counter of a row that must be unchanged. */
  static Increment increment(StoredRow row, String counter, long by) {
    return new Increment(row.table(), row.key(), Map.of(counter, by), null, row);
  }

  /** Changes nothing; the row must be unchanged. */
  static Write check(StoredRow row) {
    return new Check(row);
  }

  /** Changes nothing; no row may have the key. */
  static Write checkAbsent(String table, Key key) {
    return new CheckAbsent(table, null, key);
  }

  /** Changes nothing; no row may have these values of a unique index. */
  static Write checkAbsent(String table, String index, Key values) {
    return new CheckAbsent(table, index, values);
  }

  /** See {@link Write#insert}. */
  record Insert(String table, Row row) implements Write {}

  /** See {@link Write#update}. */
  record Update(StoredRow row, Row changes) implements Write {
    @Override
    public String table() {
      return row.table();
    }
  }

  /** See {@link Write#delete}. */
  record Delete(StoredRow row) implements Write {
    @Override
    public String table() {
      return row.table();
    }
  }

  /** See {@link Write#check}. */
  record Check(StoredRow row) implements Write {
    @Override
    public String table() {
      return row.table();
    }
  }

  /** See {@link Write#checkAbsent(String, String, Key)}. A null index means the primary key. */
  record CheckAbsent(String table, @Nullable String index, Key values) implements Write {}

  /** See {@link Write#increment(String, Key, String, long)}. */
  record Increment(
      String table, Key key, Map<String, Long> by, @Nullable Row init, @Nullable StoredRow guard)
      implements Write {
    /** Copies the map. */
    public Increment {
      by = Collections.unmodifiableMap(new TreeMap<>(by));
    }

    /** This increment, also adding to {@code counter}. */
    public Increment and(String counter, long amount) {
      Map<String, Long> more = new HashMap<>(by);
      more.merge(counter, amount, LongMath::saturatedAdd);
      return new Increment(table, key, more, init, guard);
    }

    /** This increment, adding to {@code row} if there is none. Its key columns may be left out. */
    public Increment orStartFrom(Row row) {
      if (init != null && !init.equals(row)) {
        throw new DatabaseException(
                Reason.INVALID_VALUE, "An increment starts from one row, and this one is given two")
            .inTable(table);
      }
      return new Increment(table, key, by, row, guard);
    }
  }
}
