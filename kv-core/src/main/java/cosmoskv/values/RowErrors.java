package cosmoskv.values;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.schema.Column;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the stored data refuses, worded alike whether a transaction or its commit finds it. */
public final class RowErrors {
  private RowErrors() {}

  public static DatabaseException taken(String table) {
    return of(Reason.ALREADY_EXISTS, table, "a row with that key already exists");
  }

  public static DatabaseException notFound(String table) {
    return of(Reason.NOT_FOUND, table, "there is no row with that key");
  }

  public static DatabaseException duplicate(String table, @Nullable String index) {
    String fault = "another row has the same values in unique index '" + index + "'";
    return of(Reason.UNIQUE_VIOLATION, table, fault);
  }

  public static DatabaseException gone(String table) {
    return of(Reason.CONFLICT, table, "the row was deleted or has expired since it was read");
  }

  public static DatabaseException stale(String table) {
    return of(Reason.CONFLICT, table, "the row has changed since it was read");
  }

  public static DatabaseException overflow(String table) {
    return of(Reason.COUNTER_OVERFLOW, table, "a counter must stay within ±" + Column.MAX_COUNTER);
  }

  /** Two schemas that both claim a table. */
  public static DatabaseException shared(String table, String owner, String other, String advice) {
    String fault = "Schemas '%s' and '%s' both have a table '%s'".formatted(owner, other, table);
    return new DatabaseException(Reason.INVALID_SCHEMA, fault + advice).inTable(table);
  }

  public static DatabaseException unknown(String table, Collection<String> tables) {
    String fault = "There is no table '" + table + "'; the tables are " + new TreeSet<>(tables);
    return new DatabaseException(Reason.UNKNOWN_TABLE, fault).inTable(table);
  }

  /** Names a table of a partition in a sentence. */
  public static String place(String table, String partition) {
    return "table '" + table + (partition.isEmpty() ? "'" : "' in partition '" + partition + "'");
  }

  /** A failure of work on a partition. If it is about a row, its message names the partition. */
  public static DatabaseException inPartition(String partition, DatabaseException e) {
    boolean ofRow =
        e.reason().category() == DatabaseException.Category.DATA
            || Set.of(Reason.CANNOT_DECODE, Reason.INVALID_VALUE, Reason.TOO_LARGE)
                .contains(e.reason());
    String named = "partition '" + partition + "'";
    return !ofRow || partition.isEmpty() || String.valueOf(e.getMessage()).contains(named)
        ? e
        : e.prefixed("In " + named + ": ");
  }

  public static DatabaseException of(Reason reason, String table, String fault) {
    return new DatabaseException(reason, "Table '" + table + "': " + fault).inTable(table);
  }
}
