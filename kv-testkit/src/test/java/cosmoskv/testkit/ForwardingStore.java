package cosmoskv.testkit;

import cosmoskv.memory.Memory;
import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.ItemRange;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.KeyValueStore.ItemPage;
import cosmoskv.spi.KeyValueStore.Located;
import cosmoskv.spi.Limits;
import cosmoskv.spi.StoreResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A new memory store, for subclasses to break. */
class ForwardingStore implements KeyValueStore {
  private final KeyValueStore next;

  ForwardingStore() {
    this(Memory.store());
  }

  ForwardingStore(KeyValueStore next) {
    this.next = next;
  }

  @Override
  public String id() {
    return next.id();
  }

  @Override
  public Map<ItemKey, Item> get(Call call, String partition, List<ItemKey> keys) {
    return next.get(call, name(partition), keys);
  }

  @Override
  public ItemPage scan(Call call, String partition, ItemRange range) {
    return next.scan(call, name(partition), range);
  }

  @Override
  public StoreResult write(Call call, String partition, List<ItemOp> ops, ItemOp.Check fence) {
    return next.write(call, name(partition), ops, fence);
  }

  String name(String partition) {
    return partition;
  }

  @Override
  public boolean expiresNatively() {
    return false;
  }

  @Override
  public List<Located> expired(Call call, String pk, long before, int limit) {
    return next.expired(call, pk, before, limit);
  }

  @Override
  public List<String> partitions(Call call) {
    return next.partitions(call);
  }

  @Override
  public Duration schemaLease() {
    return Duration.ZERO;
  }

  @Override
  public Duration writeHorizon() {
    return Duration.ZERO;
  }

  @Override
  public Limits limits() {
    return next.limits();
  }

  @Override
  public void prepare(Call call) {
    next.prepare(call);
  }

  @Override
  public void close() {}
}
