package cosmoskv.suites.cosmos;

import static cosmoskv.suites.cosmos.Shop.session;
import static cosmoskv.suites.cosmos.Shop.stock;
import static cosmoskv.suites.cosmos.Shop.user;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import cosmoskv.Database;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Call;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rows under the service's own rules: its doubles, its reserved names, its TTL and its hashing. */
class StoredItemsTest extends SimulatedShop {
  private static final long DAY = Duration.ofDays(1).toSeconds();

  @Test
  void valuesAndNamesThatMeanSomethingToCosmosDbAreOrdinary() {
    Schema schema =
        Schema.of(
            "odd",
            1,
            Table.builder("odd")
                .columns(
                    Column.integer("id"),
                    Column.integer("ttl"),
                    Column.string("_etag"),
                    Column.integer("_ts"),
                    Column.number("pk"),
                    Column.number("partition"),
                    Column.json("value"),
                    Column.counter("a/b~c"))
                .key("id")
                .build());
    Row row =
        Row.of("id", 1L << 53, "ttl", 5, "_etag", "a\0b", "_ts", 769308320146468865L)
            .with(Row.of("pk", 3.224598188088982e76, "partition", -0.0))
            .with(Row.of("value", new Json("{\"b\":43769.30,\"a\":1}"), "a/b~c", 0));
    Row neighbour = row.with("id", (1L << 53) + 1).with("_ts", Long.MIN_VALUE);
    CosmosConfig own = config.withContainerId("odd");
    Cosmos.migrateCosmosDatabase(own, schema);

    try (Database odd = Cosmos.cosmosDatabase(own, schema)) {
      odd.write(Write.insert("odd", row), Write.insert("odd", neighbour));
      odd.increment("odd", Key.of(1L << 53), "a/b~c", 7);
      simulator.clock().advance(Duration.ofDays(30));

      assertThat(List.<Row>copyOf(odd.page(Query.of("odd")).rows()))
          .containsExactly(row.with("a/b~c", 7), neighbour);
    }
  }

  @Test
  void everyItemOfARowHasAValidTtl() throws Exception {
    long now = simulator.clock().millis();
    database.write(
        Write.insert("sessions", session("past", "1", 0L)),
        Write.insert("sessions", session("soon", "2", now + 400)),
        Write.insert("sessions", session("week", "3", now + 7 * DAY * 1000)),
        Write.insert(
            "sessions", session("far", "4", Instant.parse("9999-12-31T00:00:00Z").toEpochMilli())),
        Write.insert("sessions", session("never", "5", null)));

    assertThat(documents())
        .hasSize(10)
        .allSatisfy(
            item -> {
              long ttl = item.get("ttl").asLong();
              switch (item.at("/row/id").asText()) {
                case "past" -> assertThat(ttl).isEqualTo(DAY);
                case "soon" -> assertThat(ttl).isBetween(DAY, DAY + 1);
                case "week" -> assertThat(ttl).isBetween(8 * DAY - 60, 8 * DAY);
                default -> assertThat(ttl).isEqualTo(-1);
              }
            });
    simulator.clock().advance(Duration.ofDays(9));
    assertThat(documents()).map(item -> item.at("/row/id").asText()).containsOnly("far", "never");
  }

  @Test
  void aRenewedRowLosesNoItemToItsOldTtl() throws Exception {
    long now = simulator.clock().millis();
    var row = database.insert("sessions", session("a", "t", now + 60_000));
    database.update(row, Row.of("until", null));

    simulator.clock().advance(Duration.ofDays(400));

    assertThat(documents()).hasSize(2);
    assertThat(database.lookup("sessions", "byToken", Key.of("t"))).isPresent();
  }

  @Test
  void partitionsOfAnyNameAreApartAndListed() {
    List<String> names = List.of("Zürich-東京", "x".repeat(101) + "1", "x".repeat(101) + "2", "p:");
    for (String name : names) {
      root.partition(name).insert("users", user("ann").with("note", name));
    }

    for (String name : names) {
      assertThat(root.partition(name).page(Query.of("users", "byCity", "Oslo")).rows())
          .map(row -> row.get("note"))
          .containsExactly(name);
    }
    assertThat(root.partitions()).containsAll(names);
  }

  /** The file holds what this format's first release wrote. Later ones must go on reading it. */
  @Test
  void theKeptSampleStillOpens() throws Exception {
    CosmosConfig own = config.withContainerId("sample");
    try (var store = Cosmos.store(own)) {
      store.prepare(Call.start());
    }
    String items = Resources.toString(Resources.getResource(getClass(), "items-1.json"), UTF_8);
    simulator.loadItems(own.databaseId(), own.containerId(), items);
    Schema released = Shop.schema(index -> index);
    Cosmos.migrateCosmosDatabase(own, released);

    try (Database sample = Cosmos.cosmosDatabase(own, released)) {
      Row ann = sample.lookup("users", "byEmail", Key.of("ann@example.com")).orElseThrow();
      Row nail = sample.page(Query.of("stock", "byShelf", "A")).rows().get(0);
      Row session = sample.partition("Zürich-東京").require("sessions", Key.of("s"));
      Row far = sample.partition("x".repeat(99)).require("stock", Key.of("far"));

      assertThat(sample.partitions()).containsExactlyInAnyOrder("Zürich-東京", "x".repeat(99));
      assertThat(ann).isEqualTo(user("ann"));
      assertThat(nail).isEqualTo(stock("nail", 9));
      assertThat(session).isEqualTo(session("s", "t", 253_402_214_400_000L));
      assertThat(far).isEqualTo(stock("far", 1));
      assertThat(sample.delete("users", Key.of("ann"))).isTrue();
      assertThat(sample.page(Query.of("users", "byCity", "Oslo")).rows()).isEmpty();
    }
  }
}
