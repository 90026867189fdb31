package cosmoskv.testkit;

import static cosmoskv.spi.DatabaseAdapter.DEFAULT_PARTITION;
import static cosmoskv.testkit.Client.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.schema.Table;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.StoreResult;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cases that call a store directly, with items under a {@code pk} of their own. */
abstract class StoreTopic extends Topic {
  final KeyValueStore store;
  final String pk;

  StoreTopic(Subject subject) {
    super(subject);
    store =
        subject.store().orElseGet(() -> abort("The case is for stores, and this is an adapter"));
    pk = subject.unique("items") + "#";
  }

  /** The one inline entry, or none where the store lacks that slot. */
  final Map<Integer, String> slots(int slot, String entry) {
    return slot < store.limits().slots() ? Map.of(slot, entry) : Map.of();
  }

  final void assumeAllSlots() {
    assumeTrue(store.limits().slots() == Table.MAX_INLINE, "The store lacks some inline slots");
  }

  final ItemKey key(String sk) {
    return new ItemKey(pk, sk);
  }

  final Item item(String sk) {
    return item(sk, Map.of("n", 1L), StoredRow.NEVER, Map.of());
  }

  final Item item(String sk, Map<String, Object> row, long expiresAt, Map<Integer, String> slots) {
    return new Item(key(sk), row, new Version(0, subject.stamp()), 1, expiresAt, slots, null);
  }

  final StoreResult write(ItemOp... ops) {
    return writeIn(DEFAULT_PARTITION, ops);
  }

  final StoreResult writeIn(String partition, ItemOp... ops) {
    return patiently(call -> store.write(call, partition, List.of(ops), null));
  }

  @CanIgnoreReturnValue
  final StoreResult.Committed commit(ItemOp... ops) {
    StoreResult result = write(ops);
    assertThat(result).isInstanceOf(StoreResult.Committed.class);
    return (StoreResult.Committed) result;
  }

  final void create(Item... items) {
    commit(Arrays.stream(items).map(ItemOp.Create::new).toArray(ItemOp[]::new));
  }

  final Map<ItemKey, Item> get(List<ItemKey> keys) {
    return patiently(call -> store.get(call, DEFAULT_PARTITION, keys));
  }

  final Optional<Item> read(String sk) {
    return Optional.ofNullable(get(List.of(key(sk))).get(key(sk))).map(StoreTopic::withoutToken);
  }

  static Item withoutToken(Item item) {
    return new Item(
        item.key(),
        item.row(),
        item.version(),
        item.revision(),
        item.expiresAt(),
        item.slots(),
        null);
  }
}
