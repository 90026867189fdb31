package cosmoskv.cosmos;

import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBatchResponse;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.SqlParameter;
import com.azure.cosmos.models.SqlQuerySpec;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.spi.Call;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lists the named partitions, at a cost that follows their number.
 *
 * <p>Each of their items names its partition in the indexed {@code ix.p}, so a query can leap from
 * one name to the next. Items of format 1 lack it. A container that may hold such items is scanned
 * instead, until a migration has put a signpost in each of its partitions and said so in a setting.
 */
final class PartitionList {
  /** The setting which says that every partition has an item with {@code ix.p}. */
  static final ItemKey COMPLETE = new ItemKey(Ownership.ENGINE.pk(), "store.partitions#");

  private static final ItemKey SIGNPOST = new ItemKey("#", "partition#");
  private static final int FIRST_LEAP = 8;

  /** After the move to format 2: the last write of format 1, and what two clocks may differ by. */
  private static final Duration SETTLING = Duration.ofMinutes(20);

  private final Environment environment;
  private final Requests requests;
  private final Reads reads;

  PartitionList(Environment environment, Requests requests, Reads reads) {
    this.environment = environment;
    this.requests = requests;
    this.reads = reads;
  }

  List<String> names(Call call) {
    boolean complete =
        patiently(
            call,
            () ->
                reads.setting(call, COMPLETE).isPresent()
                    && reads
                        .setting(call, Ownership.ENGINE)
                        .filter(PartitionList::isFormat1)
                        .isEmpty());
    return (complete ? leap(call) : scan(call))
        .stream().flatMap(value -> PartitionValues.nameOf(value).stream()).toList();
  }

  private static boolean isFormat1(JsonNode engine) {
    return Ownership.valueOf(engine).path("format").asInt() == 1;
  }

  private List<String> scan(Call call) {
    reads.prove(call);
    String sql = "SELECT DISTINCT c[\"partition\"] FROM c";
    return Lists.transform(
        requests.longQuery(call, c -> c.queryItems(sql, JsonNode.class).byPage()),
        row -> row.path("partition").asText());
  }

  /** Each page is twice as long as the last had names, so large partitions load few items. */
  private List<String> leap(Call call) {
    List<String> values = new ArrayList<>(List.of(PartitionValues.DEFAULT));
    String after = "";
    for (int size = FIRST_LEAP; size > 0; ) {
      var sql =
          new SqlQuerySpec(
              "SELECT TOP " + size + " c.id, c.ix.p FROM c WHERE c.ix.p > @after ORDER BY c.ix.p",
              new SqlParameter("@after", after));
      int limit = size;
      List<ObjectNode> page = patiently(call, () -> reads.query(call, null, sql, limit));
      Map<String, Boolean> hasItems = new LinkedHashMap<>();
      for (ObjectNode item : page) {
        after = item.path("p").asText();
        hasItems.merge(
            after, !item.path("id").asText().equals(Documents.id(SIGNPOST)), Boolean::logicalOr);
      }
      hasItems.forEach(
          (value, proved) -> {
            if (proved || patiently(call, () -> outlastsSignpost(call, value))) {
              values.add(value);
            }
          });
      size = page.size() < size ? 0 : Math.min(2 * hasItems.size(), Range.MAX_LIMIT);
    }
    return values;
  }

  /** Whether a partition holds more than its signpost, which otherwise goes. */
  private boolean outlastsSignpost(Call call, String value) {
    if (reads.query(call, value, new SqlQuerySpec("SELECT TOP 2 c.id FROM c"), 2).size() > 1) {
      return true;
    }
    ifPossible(() -> send(call, value, batch -> batch.deleteItemOperation(Documents.id(SIGNPOST))));
    return false;
  }

  /** Starting again after each 429 would never reach the end of a long list. */
  private static <T> T patiently(Call call, Supplier<T> request) {
    while (true) {
      try {
        return request.get();
      } catch (DatabaseException e) {
        if (!call.waitsOut(e)) {
          throw e;
        }
      }
    }
  }

  /** Makes the list complete, once no library of format 1 can add a partition. */
  void prepare(Call call) {
    boolean complete = reads.setting(call, COMPLETE).isPresent();
    JsonNode engine = reads.setting(call, Ownership.ENGINE).orElse(null);
    if (engine != null && isFormat1(engine)) {
      if (complete) {
        send(
            call,
            PartitionValues.DEFAULT,
            batch -> batch.deleteItemOperation(Documents.id(COMPLETE)));
      }
    } else if (complete) {
      return;
    } else if (engine == null) {
      complete(call, List.of());
    } else if (engine.path("_ts").asLong() * 1000 + SETTLING.toMillis() < environment.millis()) {
      ifPossible(() -> complete(call, scan(call)));
    }
  }

  private void complete(Call call, List<String> partitionValues) {
    for (String value : partitionValues) {
      ObjectNode signpost = Documents.placeholder(SIGNPOST, value).put("ttl", Documents.NO_TTL);
      signpost.putObject("ix").put("p", value);
      if (!value.equals(PartitionValues.DEFAULT) && PartitionValues.nameOf(value).isPresent()) {
        send(call, value, batch -> batch.upsertItemOperation(signpost));
      }
    }
    Map<String, Object> row = Map.of("name", "store.partitions", "value", "{}");
    var item =
        new Item(
            COMPLETE, row, new Version(0, environment.ulid()), 1, StoredRow.NEVER, Map.of(), null);
    ObjectNode setting = Documents.of(item, Documents.row(item), PartitionValues.DEFAULT, 0);
    send(call, PartitionValues.DEFAULT, batch -> batch.upsertItemOperation(setting));
  }

  /** The list is right without these writes, and only dearer. */
  private static void ifPossible(Runnable writes) {
    try {
      writes.run();
    } catch (DatabaseException e) {
      if (e.reason() != Reason.ACCESS_DENIED && e.reason() != Reason.PARTITION_FULL) {
        throw e;
      }
    }
  }

  /** Sends a write that is harmless twice. */
  private void send(Call call, String partitionValue, Consumer<CosmosBatch> operation) {
    CosmosBatch batch = CosmosBatch.createCosmosBatch(new PartitionKey(partitionValue));
    operation.accept(batch);
    var unused =
        patiently(
            call,
            () -> {
              CosmosBatchResponse answer =
                  requests
                      .run(
                          call,
                          sdk -> sdk.container().executeCosmosBatch(batch),
                          Requests.Expected.NONE)
                      .orElseThrow();
              call.charge(1, 0, 1, answer.getRequestCharge());
              if (!answer.isSuccessStatusCode()
                  && answer.getResults().get(0).getStatusCode() != 404) {
                CosmosBatchOperationResult result = answer.getResults().get(0);
                throw requests
                    .failures()
                    .ofStatus(
                        result.getStatusCode(),
                        result.getSubStatusCode(),
                        answer.getRetryAfterDuration(),
                        false,
                        null);
              }
              return answer;
            });
  }
}
