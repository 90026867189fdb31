package cosmoskv.outbox;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.layer.LayerHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes claims, through lost replies and races with other processes. */
final class Claims {
  /** The changes that claim a row, as it was read. */
  record Claim(StoredRow row, Row changes) {
    Write write() {
      return Write.update(row, changes);
    }
  }

  private Claims() {}

  /**
   * Claims groups of rows of one table and partition in one batch, and returns the rows as they are
   * then. It leaves out each group in which another process has changed a row since it was read.
   */
  static Map<Key, StoredRow> write(Database partition, List<List<Claim>> groups) {
    Map<Key, StoredRow> won = new HashMap<>();
    for (List<List<Claim>> open = groups; !open.isEmpty(); ) {
      Map<Key, StoredRow> stored = send(partition, open.stream().flatMap(List::stream).toList());
      List<List<Claim>> again = new ArrayList<>();
      for (List<Claim> group : open) {
        List<Claim> standing = group.stream().flatMap(each -> on(stored, each).stream()).toList();
        if (standing.size() < group.size()) {
          continue;
        }
        if (standing.stream().allMatch(Claims::isWritten)) {
          standing.forEach(each -> won.put(each.row().key(), each.row()));
        } else {
          again.add(standing);
        }
      }
      open = again;
    }
    return won;
  }

  /** Claims one row, and returns it as it is then; or as it was, if another has changed it. */
  static StoredRow write(Database partition, StoredRow row, Row changes) {
    return write(partition, List.of(List.of(new Claim(row, changes)))).getOrDefault(row.key(), row);
  }

  /** Returns the rows as they are afterwards, whether or not the batch applied. */
  private static Map<Key, StoredRow> send(Database partition, List<Claim> claims) {
    String table = claims.get(0).row().table();
    List<Key> keys = claims.stream().map(claim -> claim.row().key()).toList();
    Map<Key, StoredRow> stored = new HashMap<>();
    LayerHost.of(partition)
        .tryWrite(claims.stream().map(Claim::write).toList())
        .orElseGet(() -> partition.getAll(table, keys))
        .forEach(each -> each.ifPresent(row -> stored.put(row.key(), row)));
    return stored;
  }

  /** The same claim on its row as it is now, unless another process has changed that. */
  private static Optional<Claim> on(Map<Key, StoredRow> stored, Claim claim) {
    return Optional.ofNullable(stored.get(claim.row().key()))
        .filter(
            now ->
                now.version().equals(claim.row().version())
                    || Storage.hasClaim(now, claim.changes()))
        .map(now -> new Claim(now, claim.changes()));
  }

  private static boolean isWritten(Claim claim) {
    return Storage.hasClaim(claim.row(), claim.changes())
        && Storage.hasDue(claim.row(), claim.changes());
  }
}
