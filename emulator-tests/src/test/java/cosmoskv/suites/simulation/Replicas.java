package cosmoskv.suites.simulation;

import static cosmoskv.suites.simulation.Proxies.intercept;
import static cosmoskv.suites.simulation.Proxies.listOf;

import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.StoreResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** A store with replicas that lag. A read that may be stale gets any earlier state of each item. */
final class Replicas {
  private static final int REMEMBERED = 4;
  private static final int PARALLEL_READS = 3;

  private final KeyValueStore latest;
  private final SplittableRandom random;
  private final double staleRate;
  private final Map<List<Object>, List<Optional<Item>>> earlier = new HashMap<>();

  private Replicas(KeyValueStore latest, SplittableRandom random, double staleRate) {
    this.latest = latest;
    this.random = random;
    this.staleRate = staleRate;
  }

  static KeyValueStore of(KeyValueStore latest, SplittableRandom random, double staleRate) {
    var replicas = new Replicas(latest, random, staleRate);
    KeyValueStore recorded = intercept(KeyValueStore.class, latest, "write", replicas::write);
    return intercept(KeyValueStore.class, recorded, "get", replicas::get);
  }

  /** Reads a few keys in a request each, as Cosmos DB does, so that others may write in between. */
  static KeyValueStore readingOneByOne(KeyValueStore store) {
    return intercept(
        KeyValueStore.class,
        store,
        "get",
        (args, real) -> {
          List<ItemKey> keys = listOf(ItemKey.class, args[2]);
          if (keys.size() > PARALLEL_READS) {
            return real.get();
          }
          Map<ItemKey, Item> found = new LinkedHashMap<>();
          keys.forEach(
              key -> found.putAll(store.get((Call) args[0], (String) args[1], List.of(key))));
          return found;
        });
  }

  private Object write(Object[] args, Supplier<Object> real) {
    var partition = (String) args[1];
    List<ItemKey> keys =
        listOf(ItemOp.class, args[2]).stream().map(ItemOp::key).distinct().toList();
    Map<ItemKey, Item> before = latest.get(Call.start(), partition, keys);
    Object result = real.get();
    for (ItemKey key : result instanceof StoreResult.Committed ? keys : List.<ItemKey>of()) {
      List<Optional<Item>> states =
          earlier.computeIfAbsent(List.of(partition, key), any -> new ArrayList<>());
      states.add(Optional.ofNullable(before.get(key)));
      if (states.size() > REMEMBERED) {
        states.remove(0);
      }
    }
    return result;
  }

  private Object get(Object[] args, Supplier<Object> real) {
    Map<Object, Object> found = new LinkedHashMap<>((Map<?, ?>) real.get());
    if (((Call) args[0]).relax()) {
      for (ItemKey key : listOf(ItemKey.class, args[2])) {
        List<Optional<Item>> states = earlier.get(List.of(args[1], key));
        if (states != null && random.nextDouble() < staleRate) {
          found.compute(key, (any, now) -> states.get(random.nextInt(states.size())).orElse(null));
        }
      }
    }
    return found;
  }
}
