package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * Backs up the tables of batched totals so that no event is lost or counted twice.
 *
 * <p>Compaction moves amounts from log items into totals, and every round changes the lock row. If
 * the lock stays the same while the log and then the totals are copied, the copy is a state that a
 * compactor can go on from. If it changes, the copy is made again. Someone is compacting then, so
 * the items that were pending at first are soon gone. From there on the totals alone will do,
 * however busy they are: each is exact by itself, and has every event from before the backup.
 */
final class LoggedTotals {
  private static final String LOCK = "totals.lock";
  private static final String LOG = "totals.log";
  private static final List<String> FED_BY_LOG = List.of("totals.values", "totals.setAside");
  private static final int TRIES = 1000;

  private LoggedTotals() {}

  /** Whether {@link #copy} takes care of this one of a database's tables. */
  static boolean covers(Set<String> tables, String table) {
    return tables.contains(LOCK)
        && tables.contains(LOG)
        && (table.equals(LOCK) || table.equals(LOG) || FED_BY_LOG.contains(table));
  }

  static void copy(Backup backup, BackupWriter out, String partition) throws IOException {
    if (!covers(backup.stored().keySet(), LOG)) {
      return;
    }
    BackupWriter.Mark start = out.mark();
    List<StoredRow> newest = edge(backup, partition, LOG, true);
    for (int tries = 0; tries < TRIES; tries++) {
      List<StoredRow> lock = edge(backup, partition, LOCK, false);
      Key horizon = newest.isEmpty() ? null : newest.get(0).key();
      boolean pending =
          horizon != null
              && edge(backup, partition, LOG, false).stream()
                  .anyMatch(oldest -> oldest.key().compareTo(horizon) <= 0);
      if (pending) {
        backup.copy(out, partition, LOG, null);
      }
      FED_BY_LOG.forEach(table -> backup.copy(out, partition, table, null));
      if (same(lock, edge(backup, partition, LOCK, false))) {
        backup.write(out, partition, lock);
        return;
      } else if (!pending) {
        return;
      }
      out.rewind(start);
    }
    throw new DatabaseException(
        Reason.BUSY, "The log of totals is being compacted and does not drain; back up again");
  }

  private static boolean same(List<StoredRow> before, List<StoredRow> after) {
    return before.stream()
        .map(StoredRow::version)
        .toList()
        .equals(after.stream().map(StoredRow::version).toList());
  }

  /** The first or last row of a table, if it has any. */
  private static List<StoredRow> edge(Backup backup, String partition, String name, boolean last) {
    TableLayout table = requireNonNull(backup.stored().get(name));
    var range = new Range(null, Key.of(), null, null, last, 1);
    return backup.job().step(call -> backup.job().adapter(partition).query(call, table, range));
  }
}
