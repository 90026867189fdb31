package cosmoskv.testkit;

import static com.google.common.base.Preconditions.checkState;

import cosmoskv.StoredRow;
import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.KeyValueStore.Located;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.IntUnaryOperator;

/** A backend's TTL, played on a store that has none: it deletes single items, a day late. */
final class LateExpiry {
  private static final long GRACE_MILLIS = Duration.ofDays(1).toMillis();
  private static final int CANDIDATES = 16;

  private final Set<String> expiringPks = new ConcurrentSkipListSet<>();

  /** Notes where a write that has committed left items that expire. */
  void note(List<ItemOp> ops) {
    for (ItemOp op : ops) {
      Item item = op.item();
      if (item != null && item.expiresAt() != StoredRow.NEVER) {
        expiringPks.add(item.key().pk());
      }
    }
  }

  /** Deletes the item that {@code choice} picks among those that are due; false if none is. */
  boolean deleteOne(KeyValueStore store, long now, IntUnaryOperator choice) {
    checkState(!store.expiresNatively(), "The store beneath expires its items by itself");
    List<Located> due = new ArrayList<>();
    for (String pk : expiringPks) {
      due.addAll(store.expired(Call.start(), pk, now - GRACE_MILLIS, CANDIDATES));
    }
    if (due.isEmpty()) {
      return false;
    }
    Located chosen = due.get(choice.applyAsInt(due.size()));
    ItemOp delete = new ItemOp.Delete(chosen.item().key(), chosen.item().version(), null);
    store.write(Call.start(), chosen.partition(), List.of(delete), null);
    return true;
  }
}
