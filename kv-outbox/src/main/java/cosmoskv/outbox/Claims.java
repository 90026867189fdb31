package cosmoskv.outbox;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.layer.LayerHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes claims, through lost replies and races with other processes. */
final class Claims {
  /** The changes that claim a row, as it was read. */
  record Claim(StoredRow row, Row changes) {}

  private Claims() {}

  /**
   * Claims rows of one table and partition in one batch, and returns them as they are then. It
   * leaves out those that another process has changed since they were read.
   */
  static Map<Key, StoredRow> write(Database partition, List<Claim> claims) {
    Map<Key, StoredRow> won = new HashMap<>();
    for (List<Claim> open = claims; !open.isEmpty(); ) {
      String table = open.get(0).row().table();
      List<Key> keys = open.stream().map(claim -> claim.row().key()).toList();
      Iterator<Optional<StoredRow>> stored =
          LayerHost.of(partition)
              .tryWrite(
                  open.stream().map(each -> Write.update(each.row(), each.changes())).toList())
              .orElseGet(() -> partition.getAll(table, keys))
              .iterator();
      List<Claim> again = new ArrayList<>();
      for (Claim claim : open) {
        StoredRow now = stored.next().orElse(null);
        if (now == null) {
          continue;
        }
        boolean ours = Storage.hasClaim(now, claim.changes());
        if (ours && Storage.hasDue(now, claim.changes())) {
          won.put(now.key(), now);
        } else if (ours || now.version().equals(claim.row().version())) {
          again.add(new Claim(now, claim.changes()));
        }
      }
      open = again;
    }
    return won;
  }

  /** Claims one row, and returns it as it is then; or as it was, if another has changed it. */
  static StoredRow write(Database partition, StoredRow row, Row changes) {
    return write(partition, List.of(new Claim(row, changes))).getOrDefault(row.key(), row);
  }
}
