package cosmoskv.suites.simulation;

import static cosmoskv.suites.simulation.Proxies.intercept;
import static cosmoskv.suites.simulation.Proxies.listOf;

import com.google.common.collect.Comparators;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.Queues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The {@link Defects} of the outbox. */
final class QueueDefects {
  /** The characters of a ULID that hold its time. */
  private static final int TIME = 10;

  private QueueDefects() {}

  /** A process passes over a new message that is stamped before one it has seen in that queue. */
  static DatabaseAdapter keepingAHighWaterMark(KeyValueStore store, Environment environment) {
    Map<String, String> marks = new HashMap<>();
    Set<Object> seen = new HashSet<>();
    return intercept(
        DatabaseAdapter.class,
        KvAdapters.createKvAdapter(store, environment),
        "queues",
        (args, real) -> {
          var page = (Queues) real.get();
          Map<String, String> before = Map.copyOf(marks);
          List<Queues.Queued> kept = new ArrayList<>();
          for (Queues.Queued each : page.rows()) {
            String queue = each.row().getString(Item.QUEUE);
            String time = Ledger.idOf(each.row().asMap()).substring(0, TIME);
            if (seen.contains(each.row().key())
                || time.compareTo(before.getOrDefault(queue, "")) >= 0) {
              seen.add(each.row().key());
              marks.merge(queue, time, Comparators::max);
              kept.add(each);
            }
          }
          return new Queues(kept, page.next(), page.cut());
        });
  }

  /** A queue is in the order of the writers' clocks. */
  static DatabaseAdapter rankingByStamps(KeyValueStore store, Environment environment) {
    var sent = new AtomicLong();
    return Defects.ops(op -> LooseQueues.ranked(op, environment.millis(), sent.incrementAndGet()))
        .adapter(store, environment);
  }

  static DatabaseAdapter readingOnce(KeyValueStore store, Environment environment) {
    return KvAdapters.createKvAdapter(
        intercept(
            KeyValueStore.class,
            store,
            "scansSnapshots",
            (args, real) -> Defects.isCalledFrom("kv.QueueReads") ? true : real.get()),
        environment);
  }

  /** A transaction commits although another has removed its message. */
  static Defect ignoringARemoval() {
    return Defects.writes(
        (store, args, real) -> {
          List<ItemOp> ops = new ArrayList<>(listOf(ItemOp.class, args[2]));
          ops.replaceAll(
              op ->
                  op instanceof ItemOp.Delete
                          && Ledger.isIn(Ledger.MESSAGES, op)
                          && store
                              .get((Call) args[0], (String) args[1], List.of(op.key()))
                              .isEmpty()
                      ? Defects.nothing()
                      : op);
          args[2] = ops;
          return real.get();
        });
  }

  /** A message loses a try to whatever ends the process that has claimed it. */
  static ItemOp chargingForEveryClaim(ItemOp op) {
    if (op instanceof ItemOp.Replace replace
        && replace.item().row().get("@claim") instanceof String claim
        && claim.contains(" ")) {
      Item item = replace.item();
      Map<String, Object> row = new HashMap<>(item.row());
      row.put("@tries", Ledger.triesOf(row) + 1);
      return new ItemOp.Replace(
          new Item(
              item.key(),
              row,
              item.version(),
              item.revision(),
              item.expiresAt(),
              item.slots(),
              item.queue()),
          replace.guard());
    }
    return op;
  }

  /** A message goes as it is claimed, so it comes at most once. */
  static ItemOp removingOnClaim(ItemOp op) {
    return op instanceof ItemOp.Replace replace && replace.item().row().get("@claim") != null
        ? new ItemOp.Delete(op.key(), replace.guard(), null)
        : op;
  }
}
