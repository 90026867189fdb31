package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Subscription;
import cosmoskv.entity.Component;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Stored;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.suites.backend.Backend;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What web frameworks, tracers and other languages ask of a database. */
class FrameworkHooksTest {
  record Price(BigDecimal amount, String label) {}

  private static final Entity<Price, BigDecimal> PRICES =
      Entity.of("prices", Price.class, Price::amount).softDeleting();
  private static final Table DOCS =
      Table.builder("docs").columns(Column.string("id"), Column.json("body")).key("id").build();
  private static final Price PRICE = new Price(new BigDecimal("1.50"), "tea");

  private final Database db = Memory.open(Schema.of("app", 1, PRICES, DOCS));
  private final ObjectMapper json = new ObjectMapper();

  @Test
  void aPlainJacksonMapper_writesEntitiesRowsAndKeys() throws IOException {
    Stored<Price> stored = db.insert(PRICES, PRICE);
    StoredRow row = db.insert("docs", Row.of("id", "a", "body", new Json("{\"n\":1.50}")));

    assertThat(json.writeValueAsString(stored))
        .isEqualTo(
            "{\"value\":{\"amount\":1.50,\"label\":\"tea\"},\"stamp\":\""
                + stored.stamp()
                + "\",\"deleted\":false}");
    assertThat(json.writeValueAsString(row)).isEqualTo("{\"id\":\"a\",\"body\":{\"n\":1.50}}");
    assertThat(json.writeValueAsString(db.page(Query.of("prices")).rows().get(0).key()))
        .isEqualTo("{\"values\":[\"1.50\"]}");
  }

  @Test
  void requireStored_findsOnlyALiveEntity() {
    Stored<Price> stored = db.insert(PRICES, PRICE);
    assertThat(db.requireStored(PRICES, PRICE.amount()).stamp()).isEqualTo(stored.stamp());

    db.delete(PRICES, PRICE.amount());
    for (BigDecimal key : List.of(PRICE.amount(), BigDecimal.TEN)) {
      assertThatThrownBy(() -> db.requireStored(PRICES, key))
          .isInstanceOfSatisfying(
              DatabaseException.class, e -> assertThat(e.reason()).isEqualTo(Reason.NOT_FOUND));
    }
  }

  @Test
  void aComponentByName_definesTheSameTable_andAWrongNameIsRefused() {
    Component<Price, BigDecimal> amount = Component.named("amount");

    assertThat(Entity.of("prices", Price.class, amount).softDeleting().table())
        .isEqualTo(PRICES.table());
    assertThat(amount.of(PRICE)).isEqualTo(PRICE.amount());
    assertThatThrownBy(() -> Entity.of("prices", Price.class, Component.named("cost")))
        .hasMessageContaining("'cost' is not a component");
  }

  @Test
  void observers_nestAroundEachCall_andCannotFailIt() {
    List<String> heard = new ArrayList<>();
    db.aroundOperation(
        name -> {
          throw new IllegalStateException();
        });
    List<Subscription> both =
        Stream.of("a", "b")
            .map(
                id ->
                    db.aroundOperation(
                        name -> {
                          heard.add(id + " " + name);
                          return operation ->
                              heard.add(id + " " + operation.failure().orElseThrow());
                        }))
            .toList();

    assertThatThrownBy(() -> db.get("nothing", Key.of("a"))).isInstanceOf(DatabaseException.class);
    both.forEach(Subscription::close);
    db.ping();

    assertThat(heard).containsExactly("a get", "b get", "b UNKNOWN_TABLE", "a UNKNOWN_TABLE");
  }

  @Test
  void ping_isOneRequest_eachTime() {
    db.ping();

    assertThat(db.costOf(db::ping).requests()).isEqualTo(1);
  }

  @Test
  void aTallysDate_isInItsTotalsZone() {
    Total sales =
        Total.builder("sales").per(Bucket.DAY, ZoneId.of("Asia/Tokyo")).counter("n").build();
    Totals totals = Totals.of(Memory.open(Totals.schema(1, sales)));

    assertThat(sales.dateOf(totals.get(sales, Instant.parse("2027-03-01T20:00:00Z"))))
        .isEqualTo("2027-03-02");
    assertThatThrownBy(() -> sales.dateOf(totals.merged(Selection.of(sales))))
        .hasMessageContaining("no one bucket");
  }

  @Test
  void aPlainJacksonMapper_readsTheJsonThatItWrites() throws IOException {
    for (String text : List.of("{\"text\":[1.50]}", "\"[1]\"", "1e400", "true")) {
      Json[] values = {new Json(text), new Json("2")};

      assertThat(json.readValue(json.writeValueAsString(values), Json[].class)).isEqualTo(values);
    }
    assertThatThrownBy(() -> json.writeValueAsString(List.of(new Json("1,2"))))
        .hasRootCauseInstanceOf(DatabaseException.class);
  }

  /** No record, so Jackson maps it. */
  public static final class Box {
    public Json json = new Json("{\"n\": 1.50}");
    public Key key = Key.of("a", true);
  }

  record Boxed(String id, Box box) {}

  @Test
  void jsonInATypeThatJacksonMaps_isStoredAsTheFirstReleaseStoredIt() {
    var boxes = Entity.of("boxes", Boxed.class, Boxed::id, new SimpleModule("boxes"));
    var box = new Box();
    box.json = new Json("[ 1.50 ]");

    try (Database boxed = Memory.open(Schema.of("app", 1, boxes))) {
      boxed.insert(boxes, new Boxed("a", box));

      assertThat(boxed.get("boxes", Key.of("a")).orElseThrow().get("box"))
          .hasToString("{\"json\":{\"text\":\"[ 1.50 ]\"},\"key\":{\"values\":[\"a\",true]}}");
      assertThat(boxed.require(boxes, "a").box()).usingRecursiveComparison().isEqualTo(box);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"COSMOS", "DYNAMODB"})
  void aBackendsBatching_holdsHoweverItIsOpened(Backend backend) {
    DatabaseOptions options = DatabaseOptions.defaults();
    try (Database bare = Database.open(backend.adapter(options.environment()), options);
        Database chosen =
            Database.open(
                backend.adapter(options.environment()), options.withBatching(Batching.off()))) {
      assertThat(bare.options().batching()).hasValue(Batching.log());
      assertThat(chosen.options().batching()).hasValue(Batching.off());
    }
  }
}
