package cosmoskv.benchmarks;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchPatchItemRequestOptions;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.SqlParameter;
import com.azure.cosmos.models.SqlQuerySpec;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.benchmarks.Items.Place;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The requests that Hot Updater's Cosmos DB adapter sends, replayed with the plain SDK. Where its
 * protocol leaves a choice, this takes the cheaper one.
 */
final class Reference {
  private static final int MAX_OPERATIONS = 100;
  private static final int MAX_BYTES = 1 << 20;

  private final CosmosContainer container;
  private final Schema schema;

  Reference(CosmosContainer container, Schema schema) {
    this.container = container;
    this.schema = schema;
  }

  /** The items that exist, of one or many, by one {@code IN} query. */
  List<ObjectNode> get(List<Place> places) {
    List<SqlParameter> ids =
        IntStream.range(0, places.size())
            .mapToObj(i -> new SqlParameter("@id" + i, places.get(i).id()))
            .toList();
    String names = ids.stream().map(SqlParameter::getName).collect(Collectors.joining(", "));
    return Items.query(
        container,
        new SqlQuerySpec("SELECT * FROM c WHERE c.id IN (" + names + ")", ids),
        places.size());
  }

  ObjectNode require(Place place) {
    return get(List.of(place)).get(0);
  }

  /** The first items with this {@code pk} from {@code from} up to {@code to}, in one page. */
  List<ObjectNode> range(String pk, String from, String to, int limit) {
    String sql =
        "SELECT TOP "
            + limit
            + " c.sk, c.row FROM c WHERE c.pk = @pk AND c.sk >= @from AND c.sk < @to"
            + " ORDER BY c.pk ASC, c.sk ASC";
    var query =
        new SqlQuerySpec(
            sql,
            new SqlParameter("@pk", pk),
            new SqlParameter("@from", from),
            new SqlParameter("@to", to));
    return Items.query(container, query, limit);
  }

  /** Pages through the items whose {@code sk} has a prefix. */
  List<ObjectNode> all(String pk, String prefix, int pageSize) {
    List<ObjectNode> items = new ArrayList<>();
    List<ObjectNode> page;
    do {
      String from =
          items.isEmpty() ? prefix : items.get(items.size() - 1).get("sk").textValue() + "~~";
      page = range(pk, from, prefix + "~~", pageSize);
      items.addAll(page);
    } while (page.size() == pageSize);
    return items;
  }

  void load(Iterable<Values> rows) {
    var write = write();
    rows.forEach(write::insert);
    write.send();
  }

  Writer write() {
    return new Writer();
  }

  static Place placeOf(JsonNode item) {
    return new Place(item.get("pk").textValue(), item.get("sk").textValue());
  }

  static ObjectNode valuesOf(JsonNode item) {
    return item.get("row").<ObjectNode>deepCopy().without("_v");
  }

  /** Fills a batch. A caller with more to write than one holds asks for {@link #room} first. */
  final class Writer {
    private CosmosBatch batch = CosmosBatch.createCosmosBatch(Items.PARTITION);
    private int bytes;

    /** Sends what there is, unless so much more still fits. */
    void room(int operations, int moreBytes) {
      if (batch.getOperations().size() + operations > MAX_OPERATIONS
          || bytes + moreBytes > MAX_BYTES) {
        send();
      }
      bytes += moreBytes;
    }

    void create(Place place, ObjectNode row) {
      batch.createItemOperation(place.document(row.deepCopy().put("_v", 0)));
    }

    void insert(Values values) {
      ObjectNode row = Items.row(values);
      Table table = schema.table(values.table()).orElseThrow();
      List<Place> entries = Items.entries(table, row);
      ObjectNode item =
          Place.ofRow(values.table(), values.id()).document(row.deepCopy().put("_v", 0));
      room(1 + entries.size(), (1 + entries.size()) * item.toString().length());
      batch.createItemOperation(item);
      table.columns().stream().filter(Column::counter).map(Column::name).forEach(row::remove);
      entries.forEach(entry -> batch.createItemOperation(entry.document(row)));
    }

    /** Sets the values that differ in an item that was read, under its version. */
    void patch(JsonNode item, ObjectNode row) {
      var steps = CosmosPatchOperations.create().increment("/row/_v", 1);
      for (var column : row.properties()) {
        if (!column.getValue().asText().equals(item.get("row").path(column.getKey()).asText())) {
          steps.set("/row/" + column.getKey(), column.getValue());
        }
      }
      batch.patchItemOperation(item.get("id").textValue(), steps, unchanged(item));
    }

    /** An increment reads its item first. The entries hold no counters, and stay as they are. */
    long increment(Place place, String counter) {
      ObjectNode current = require(place);
      var steps =
          CosmosPatchOperations.create().increment("/row/_v", 1).increment("/row/" + counter, 1);
      batch.patchItemOperation(place.id(), steps);
      return current.get("row").get(counter).longValue() + 1;
    }

    void update(JsonNode item, Values values) {
      update(values.table(), item, Items.row(values));
    }

    void update(String name, JsonNode item, ObjectNode row) {
      Table table = schema.table(name).orElseThrow();
      patch(item, row);
      List<Place> old = Items.entries(table, valuesOf(item));
      for (Place entry : Items.entries(table, row)) {
        if (old.remove(entry)) {
          batch.upsertItemOperation(entry.document(row));
        } else {
          batch.createItemOperation(entry.document(row));
        }
      }
      old.forEach(this::remove);
    }

    /** A check reads its item first, and is then a patch. */
    void check(JsonNode item) {
      ObjectNode current = require(placeOf(item));
      var steps = CosmosPatchOperations.create().increment("/row/_v", 0);
      batch.patchItemOperation(current.get("id").textValue(), steps, unchanged(item));
    }

    /** A delete reads its item first, for the ETag. */
    void delete(String table, JsonNode item) {
      ObjectNode current = require(placeOf(item));
      batch.deleteItemOperation(
          current.get("id").textValue(),
          new CosmosBatchItemRequestOptions().setIfMatchETag(current.get("_etag").textValue()));
      Items.entries(schema.table(table).orElseThrow(), valuesOf(item)).forEach(this::remove);
    }

    void remove(Place place) {
      batch.deleteItemOperation(place.id());
    }

    void send() {
      Items.send(container, batch);
      batch = CosmosBatch.createCosmosBatch(Items.PARTITION);
      bytes = 0;
    }
  }

  private static CosmosBatchPatchItemRequestOptions unchanged(JsonNode item) {
    return Items.when("c.row._v = " + item.get("row").get("_v"));
  }
}
