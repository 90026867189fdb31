package cosmoskv.benchmarks;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosItemIdentity;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosReadManyRequestOptions;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Iterables;
import cosmoskv.benchmarks.Items.Place;
import cosmoskv.benchmarks.Items.Reader;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.benchmarks.Values.Stock;
import cosmoskv.benchmarks.Values.User;
import cosmoskv.schema.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The requests of Cosmos KV's default layout, written by hand on the SDK's blocking client. It
 * validates nothing, measures nothing and retries nothing.
 */
final class SdkShop implements Shop {
  static final String SYSTEM = "sdk";

  private final CosmosContainer container;
  private final Table users = Schemas.shop().table(User.TABLE).orElseThrow();
  private final Table orders = Schemas.shop().table(Order.TABLE).orElseThrow();
  private final Table stock = Schemas.shop().table(Stock.TABLE).orElseThrow();
  private final AtomicLong stamps = new AtomicLong();

  SdkShop(CosmosContainer container) {
    this.container = container;
  }

  @Override
  public String system() {
    return SYSTEM;
  }

  private ObjectNode read(Place place) {
    return container.readItem(place.id(), Items.PARTITION, ObjectNode.class).getItem();
  }

  @Override
  public Order get(String id) {
    return Order.read(Reader.of(read(Place.ofRow(Order.TABLE, id))));
  }

  @Override
  public User lookup(String email) {
    return User.read(Reader.of(read(Place.ofEntry(User.TABLE, "byEmail", email + '#'))));
  }

  @Override
  public void signUp(User user) {
    var write = new Batch();
    write.insert(users, user);
    write.send();
  }

  @Override
  public void update(String id, long updatedAt) {
    ObjectNode item = read(Place.ofRow(Order.TABLE, id));
    var write = new Batch();
    write.update(orders, item, item.get("row").<ObjectNode>deepCopy().put("updatedAt", updatedAt));
    write.send();
  }

  @Override
  public void delete(String id) {
    ObjectNode item = read(Place.ofRow(Order.TABLE, id));
    var write = new Batch();
    write.batch.deleteItemOperation(
        item.get("id").textValue(),
        new CosmosBatchItemRequestOptions().setIfMatchETag(item.get("_etag").textValue()));
    Items.entries(orders, item.get("row"))
        .forEach(entry -> write.batch.deleteItemOperation(entry.id()));
    write.send();
  }

  @Override
  public void checkout(Order order, List<String> articles) {
    ObjectNode customer = read(Place.ofRow(User.TABLE, order.customer()));
    List<CosmosItemIdentity> ids =
        articles.stream()
            .map(id -> new CosmosItemIdentity(Items.PARTITION, Place.ofRow(Stock.TABLE, id).id()))
            .toList();
    var options = new CosmosReadManyRequestOptions().setQueryMetricsEnabled(false);
    var write = new Batch();
    write.patch(customer, renewal());
    for (ObjectNode item : container.readMany(ids, options, ObjectNode.class).getResults()) {
      ObjectNode row = item.get("row").deepCopy();
      write.update(stock, item, row.put("quantity", row.get("quantity").longValue() - 1));
    }
    write.insert(orders, order);
    write.send();
  }

  @Override
  public List<Order> page(String region, long from) {
    Place start = Place.ofEntry(Order.TABLE, "byRegion", region + '#' + Items.encode(from));
    String select = "c.id, c.pk, c.sk, c.row, c._v, c._u, c._r, c._x, c._etag, c.ix";
    // One row more tells whether another page follows.
    return Items.range(container, start.pk(), start.sk(), region + "#~~", PAGE + 1, select).stream()
        .limit(PAGE)
        .map(item -> Order.read(Reader.of(item)))
        .toList();
  }

  @Override
  public void load(Iterable<Values> rows) {
    Table table = Schemas.shop().table(rows.iterator().next().table()).orElseThrow();
    for (List<Values> part : Iterables.partition(rows, 100 / (1 + table.indexes().size()))) {
      var write = new Batch();
      part.forEach(row -> write.insert(table, row));
      write.send();
    }
  }

  private static CosmosPatchOperations renewal() {
    return CosmosPatchOperations.create().set("/ttl", IntNode.valueOf(-1));
  }

  private final class Batch {
    final CosmosBatch batch = CosmosBatch.createCosmosBatch(Items.PARTITION);

    /** As long as a ULID. */
    private final String stamp = "0000000000" + Items.encode(stamps.incrementAndGet());

    private ObjectNode document(Place place, ObjectNode row, long version) {
      return place.document(row).put("_v", version).put("_u", stamp).put("_r", 1).put("ttl", -1);
    }

    void insert(Table table, Values values) {
      ObjectNode row = Items.row(values);
      batch.createItemOperation(document(Place.ofRow(table.name(), values.id()), row, 0));
      List<Place> entries = Items.entries(table, row);
      for (int i = 0; i < entries.size(); i++) {
        if (table.indexes().get(i).unique()) {
          batch.createItemOperation(document(entries.get(i), row, 0));
        } else {
          batch.upsertItemOperation(document(entries.get(i), row, 0));
        }
      }
    }

    void update(Table table, ObjectNode item, ObjectNode row) {
      long version = item.get("_v").longValue() + 1;
      patch(
          item,
          renewal()
              .set("/row", row)
              .set("/_v", LongNode.valueOf(version))
              .set("/_u", TextNode.valueOf(stamp))
              .set("/_r", IntNode.valueOf(1))
              .set("/_x", row.nullNode())
              .set("/ix", row.objectNode()));
      List<Place> old = Items.entries(table, item.get("row"));
      for (Place entry : Items.entries(table, row)) {
        old.remove(entry);
        batch.upsertItemOperation(document(entry, row, version));
      }
      old.forEach(entry -> batch.deleteItemOperation(entry.id()));
    }

    void patch(ObjectNode item, CosmosPatchOperations steps) {
      String condition =
          "c._v = "
              + item.get("_v").longValue()
              + " AND c._u = \""
              + item.get("_u").textValue()
              + '"';
      batch.patchItemOperation(item.get("id").textValue(), steps, Items.when(condition));
    }

    void send() {
      Items.send(container, batch);
    }
  }

  @Override
  public void close() {}
}
