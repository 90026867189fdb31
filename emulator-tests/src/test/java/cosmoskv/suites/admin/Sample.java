package cosmoskv.suites.admin;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.DatabaseAdapter;
import java.time.Duration;
import java.util.List;

/**
 * A small database with a bit of everything: each type, each kind of index, a retired and a kept
 * one, expiry, a receipt, a partition, totals and a pending log item. The kept samples hold it, so
 * it must not change.
 */
final class Sample {
  static final Total SALES =
      Total.builder("sales").by("shop").counter("cents").distinct("buyers").build();
  static final String FAR = "Zürich-東京";
  static final long YEAR_9999 = 253_402_214_400_000L;
  static final Schema THINGS =
      things(
          2,
          Index.uniqueOn("byText", "text"),
          Index.on("byTag", "tags").sortedBy("real"),
          Index.on("byFlag", "flag").inlined());
  static final Schema[] SCHEMAS = {THINGS, Totals.schema(1, SALES)};
  static final List<Row> ROWS =
      List.of(
          Row.of("id", Long.MIN_VALUE, "text", "a\0b\n\"\u2028😀", "real", -0.0, "flag", true)
              .with(Row.of("tags", List.of("", "é"), "count", 7, "until", YEAR_9999))
              .with("json", new Json("{\"b\": 43769.30,\n \"a\": [1e400]}")),
          Row.of("id", 1L << 53, "text", "", "real", 3.224598188088982e76, "flag", false)
              .with(Row.of("tags", List.of(), "count", -9_007_199_254_740_991L)),
          Row.of("id", (1L << 53) + 1, "real", Double.MIN_VALUE, "count", 0)
              .with(Row.of("tags", List.of("é"), "json", new Json("null"))));

  private Sample() {}

  private static Schema things(int version, Index... indexes) {
    return Schema.of(
        "things",
        version,
        Table.builder("things")
            .columns(
                Column.integer("id"),
                Column.string("text").orNull(),
                Column.number("real"),
                Column.bool("flag").orNull(),
                Column.string("tags").list(),
                Column.json("json").orNull(),
                Column.counter("count"),
                Column.integer("until").orNull())
            .key("id")
            .indexes(indexes)
            .retention("until", Duration.ZERO)
            .build());
  }

  static DatabaseOptions logged(DatabaseOptions options) {
    return options
        .withBatching(Batching.log().every(Duration.ofDays(1)))
        .withIdempotencyWindow(Duration.ofDays(36_000));
  }

  static void create(DatabaseAdapter adapter, DatabaseOptions options) {
    Admin admin = Admin.on(adapter, options);
    Schema first =
        things(1, Index.on("byFlag", "flag").copied(), Index.on("byReal", "real").copied());
    admin.migrate(first, SCHEMAS[1]);
    ROWS.forEach(row -> Database.open(adapter, options, first).insert("things", row));
    admin.migrate(THINGS);
    Database db = Database.open(adapter, logged(options), SCHEMAS);
    db.partition(FAR).insert("things", ROWS.get(0));
    db.useTransaction(tx -> SALES.in(tx, "north").add("cents", 250).addDistinct("buyers", "ann"));
    Totals.of(db).compact();
    db.transactionOnce(
        "order-1", tx -> SALES.in(tx, "north").add("cents", 50).addDistinct("buyers", "bo"));
  }

  /** Asserts that all of it is there and still works. It changes the database. */
  static void assertWhole(DatabaseAdapter adapter, DatabaseOptions options) {
    Admin admin = Admin.on(adapter, options);
    assertThat(admin.plan(SCHEMAS).steps()).allMatch(step -> step.contains("to format 2"));
    assertThat(admin.status().schemas().get(0).kept())
        .containsExactly("index 'byReal' of table 'things'");
    assertThat(admin.check().findings()).isEmpty();
    assertThat(admin.count("totals.log")).isOne();
    Database db = Database.open(adapter, logged(options), SCHEMAS);
    assertThat(List.<Row>copyOf(db.page(Query.of("things")).rows())).isEqualTo(ROWS);
    assertThat(db.partition(FAR).require("things", Key.of(Long.MIN_VALUE)).expiresAt())
        .isEqualTo(YEAR_9999);
    assertThat(db.require("things", Key.of(1L << 53)).version().number()).isEqualTo(2);
    assertThat(db.page(Query.of("things", "byTag", "é")).rows()).hasSize(2);
    Lab.assertIndexes(db, THINGS.tables().get(0));
    assertThat(db.transactionOnce("order-1", tx -> SALES.in(tx, "north").add("cents", 1)))
        .isFalse();
    assertThat(Totals.of(db).get(SALES, "north").get("cents")).isEqualTo(300);
    assertThat(Totals.of(db).get(SALES, "north").get("buyers")).isEqualTo(2);
    db.increment("things", Key.of(Long.MIN_VALUE), "count", 1);
    admin.migrate(MigrationOptions.defaults().allowingLoss("things:byText"), things(3));
    assertThat(admin.check().findings()).isEmpty();
  }
}
