package cosmoskv.cosmos;

import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBatchPatchItemRequestOptions;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Version;
import cosmoskv.schema.Column;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.StoreResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A write as one transactional batch.
 *
 * <p>Only a patch takes a condition, so every guard is one. If-Match would not do alone: a check
 * changes the ETag of an item that it leaves as it was, and a row read through an index entry comes
 * without its own ETag.
 *
 * <p>Where the SDK may send it twice, a batch that could also apply twice begins by creating a
 * marker, which fails the second time.
 */
final class ItemBatch {
  /** The owner of the marker's operation. */
  static final int MARKER = -1;

  private static final long MARKER_SECONDS = Duration.ofHours(1).toSeconds();

  private final List<ItemOp> ops;
  private final String partitionValue;
  private final long now;
  private final boolean useTokens;
  private final CosmosBatch batch;

  /** For each operation of the batch, the position of the op that it serves. */
  private final List<Integer> owners = new ArrayList<>();

  /** A row and its copies share one map of values, which becomes a tree once. */
  private final IdentityHashMap<Map<String, Object>, ObjectNode> rows = new IdentityHashMap<>(4);

  private boolean adds;

  /** With {@code useTokens}, a guarded delete that has a token is one operation instead of two. */
  ItemBatch(List<ItemOp> ops, String partitionValue, long now, boolean useTokens, boolean resent) {
    this.ops = ops;
    this.partitionValue = partitionValue;
    this.now = now;
    this.useTokens = useTokens;
    batch = CosmosBatch.createCosmosBatch(new PartitionKey(partitionValue));
    if (resent
        && ops.stream().anyMatch(ItemBatch::addsToRows)
        && ops.stream().noneMatch(ItemBatch::appliesOnce)) {
      var key = new ItemKey("#", UUID.randomUUID().toString());
      batch.createItemOperation(
          Documents.placeholder(key, partitionValue).put("ttl", MARKER_SECONDS));
      owners.add(MARKER);
    }
    for (int position = 0; position < ops.size(); position++) {
      for (int operations = append(ops.get(position)); operations > 0; operations--) {
        owners.add(position);
      }
    }
  }

  /** Even an insert can apply twice, if its row is deleted in between. Settings never are. */
  private static boolean addsToRows(ItemOp op) {
    return (op instanceof ItemOp.Add || op instanceof ItemOp.Create)
        && !op.key().pk().equals(Ownership.ENGINE.pk());
  }

  private static boolean appliesOnce(ItemOp op) {
    return op instanceof ItemOp.Replace
        || (op instanceof ItemOp.Delete delete && delete.guard() != null);
  }

  CosmosBatch request() {
    return batch;
  }

  /** Whether the answer must carry the items as they are after the write. */
  boolean needsBodies() {
    return adds;
  }

  /** Returns the number of operations appended. */
  private int append(ItemOp op) {
    if (op instanceof ItemOp.Create create) {
      batch.createItemOperation(document(create.item()));
    } else if (op instanceof ItemOp.Put put) {
      batch.upsertItemOperation(document(put.item()));
    } else if (op instanceof ItemOp.Replace replace) {
      patch(op.key(), overwriteWith(replace.item()), is(replace.guard()));
    } else if (op instanceof ItemOp.Check check) {
      // Only a write is sure to conflict, and nothing says that a patch which changes no value is
      // one. The TTL stays: a lower one would rely on the patch renewing the item's timestamp.
      patch(op.key(), CosmosPatchOperations.create().increment("/_c", 1L), is(check.guard()));
    } else if (op instanceof ItemOp.Add add) {
      add(add);
    } else if (op instanceof ItemOp.Delete delete) {
      return delete(delete);
    } else {
      batch.createItemOperation(Documents.placeholder(op.key(), partitionValue));
      batch.deleteItemOperation(Documents.id(op.key()));
      return 2;
    }
    return 1;
  }

  private ObjectNode document(Item item) {
    return Documents.of(item, row(item), partitionValue, now);
  }

  private ObjectNode row(Item item) {
    return rows.computeIfAbsent(item.row(), values -> Documents.row(item));
  }

  private int delete(ItemOp.Delete delete) {
    String id = Documents.id(delete.key());
    Version guard = delete.guard();
    if (guard == null) {
      batch.deleteItemOperation(id);
    } else if (goesByToken(delete)) {
      batch.deleteItemOperation(
          id, new CosmosBatchItemRequestOptions().setIfMatchETag(delete.token()));
    } else {
      // A patch that shrinks the item is taken by a full partition too.
      patch(
          delete.key(), CosmosPatchOperations.create().set("/row", IntNode.valueOf(0)), is(guard));
      batch.deleteItemOperation(id);
      return 2;
    }
    return 1;
  }

  private boolean goesByToken(ItemOp op) {
    return useTokens
        && op instanceof ItemOp.Delete delete
        && delete.guard() != null
        && delete.token() != null;
  }

  /** A patch cannot remove what may be missing, so no expiry is null and no slots are {}. */
  private CosmosPatchOperations overwriteWith(Item item) {
    return CosmosPatchOperations.create()
        .set("/ttl", IntNode.valueOf(Documents.ttl(item.expiresAt(), now)))
        .set("/row", row(item))
        .set("/_v", LongNode.valueOf(item.version().number()))
        .set("/_u", TextNode.valueOf(item.version().stamp()))
        .set("/_r", IntNode.valueOf(item.revision()))
        .set("/_x", Documents.expiry(item))
        .set("/ix", Documents.indexed(item, partitionValue));
  }

  /** Blind, so it cannot shorten the TTL: the old one starts again, which only delays deletion. */
  private void add(ItemOp.Add add) {
    adds = true;
    var steps = CosmosPatchOperations.create();
    var condition = new StringBuilder("c._r = ").append(add.revision());
    condition.append(" AND ((NOT IS_NUMBER(c._x)) OR c._x > ").append(add.now()).append(')');
    add.by()
        .forEach(
            (column, amount) -> {
              steps.increment("/row/" + column.replace("~", "~0").replace("/", "~1"), amount);
              condition.append(" AND c[\"row\"][").append(literal(column));
              if (amount < 0) {
                condition.append("] >= ").append(-Column.MAX_COUNTER - amount);
              } else {
                condition.append("] <= ").append(Column.MAX_COUNTER - amount);
              }
            });
    steps.increment("/_v", 1L).set("/_u", TextNode.valueOf(add.stamp()));
    patch(add.key(), steps, condition.toString());
  }

  private void patch(ItemKey key, CosmosPatchOperations steps, String condition) {
    batch.patchItemOperation(
        Documents.id(key),
        steps,
        new CosmosBatchPatchItemRequestOptions().setFilterPredicate("FROM c WHERE " + condition));
  }

  private static String is(Version guard) {
    return "c._v = " + guard.number() + " AND c._u = " + literal(guard.stamp());
  }

  /** A condition takes no parameters. The query language reads a JSON string as that string. */
  private static String literal(String text) {
    var literal = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, literal);
    return literal.append('"').toString();
  }

  /** The position of the op that an operation of the batch serves. */
  int ownerOf(int operation) {
    return owners.get(operation);
  }

  /** Whether a 412 for this operation says only that the ETag has changed. */
  boolean wentByToken(int operation) {
    return ownerOf(operation) != MARKER && goesByToken(ops.get(ownerOf(operation)));
  }

  StoreResult.Committed committed(List<CosmosBatchOperationResult> results) {
    Map<Integer, String> tokens = new HashMap<>();
    Map<Integer, Item> added = adds ? new HashMap<>() : Map.of();
    for (int operation = 0; operation < results.size(); operation++) {
      CosmosBatchOperationResult result = results.get(operation);
      int position = ownerOf(operation);
      if (position == MARKER) {
        continue;
      }
      ItemOp op = ops.get(position);
      if (op instanceof ItemOp.Add) {
        added.put(position, itemIn(result));
      } else if (result.getETag() != null
          && (op instanceof ItemOp.Create
              || op instanceof ItemOp.Put
              || op instanceof ItemOp.Replace)) {
        tokens.put(position, result.getETag());
      }
    }
    return new StoreResult.Committed(tokens, added);
  }

  /** Any other reason would tell the caller that nothing was written. */
  private static Item itemIn(CosmosBatchOperationResult result) {
    try {
      return Documents.toItem(result.getItem(ObjectNode.class));
    } catch (RuntimeException e) {
      throw new DatabaseException(
          Reason.OUTCOME_UNKNOWN,
          "Cosmos DB acknowledged an increment, but its answer lacks the new row",
          e);
    }
  }
}
