package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.Query;
import java.util.List;
import java.util.stream.Stream;

/** Tells a user who found nothing in the default partition where else to look. */
final class OtherPartitions {
  /** How many partitions are looked into, however many there are. */
  private static final int MOST = 10;

  private static final String ADVICE =
      ". --partition NAME looks in one, and 'cosmoskv partitions' lists them";

  private OtherPartitions() {}

  /** Words to follow the summary of a command that found no row of a table, or nothing. */
  static String withRowsOf(Database database, String table) {
    return holding(database, "rows of this table", table);
  }

  /**
   * The same for {@code what} some tables hold. Listing partitions costs requests, so it is done
   * only if the tables are empty in the default one.
   */
  static String holding(Database database, String what, String... tables) {
    try {
      if (!database.partitionName().isEmpty() || hasRows(database, tables)) {
        return "";
      }
      List<String> all = database.partitions();
      boolean more = all.size() > MOST;
      List<String> holding =
          all.stream()
              .limit(MOST)
              .filter(name -> isWorthALook(database.partition(name), tables))
              .toList();
      if (!holding.isEmpty()) {
        return " in the default partition. There are %s in %s%s%s"
            .formatted(what, names(holding), more ? ", and perhaps in others" : "", ADVICE);
      }
      return more
          ? " in the default partition. There are others, such as "
              + names(all.subList(MOST, Math.min(all.size(), MOST + 3)))
              + ADVICE
          : "";
    } catch (DatabaseException e) {
      // The command has its result, and must not fail for a hint.
      return "";
    }
  }

  /** A count would read them all. */
  private static boolean hasRows(Database database, String... tables) {
    return Stream.of(tables)
        .anyMatch(table -> database.stream(Query.of(table).limit(1)).findAny().isPresent());
  }

  private static boolean isWorthALook(Database partition, String... tables) {
    try {
      return hasRows(partition, tables);
    } catch (DatabaseException e) {
      // It is closed for a restore, or its first row is damaged.
      return false;
    }
  }

  private static String names(List<String> partitions) {
    return (partitions.size() > 1 ? "partitions '" : "partition '")
        + String.join("', '", partitions)
        + "'";
  }
}
