package cosmoskv.suites.database;

import static cosmoskv.suites.database.Bank.A;
import static cosmoskv.suites.database.Bank.account;
import static cosmoskv.suites.database.Bank.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The row API, on every backend. */
@ParameterizedClass
@EnumSource(Backend.class)
class DatabaseTest {
  private static final Schema VALUES =
      Schema.of(
          "values",
          1,
          Table.builder("values")
              .columns(
                  Column.string("id"),
                  Column.string("text").limitedTo(3).orNull(),
                  Column.integer("ttl").orNull(),
                  Column.number("real").orNull(),
                  Column.json("a/b~c").orNull(),
                  Column.number("list").list().orNull())
              .key("id")
              .build());

  private final ManualEnvironment time = new ManualEnvironment(1);
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(time);
  private final Backend.Site site;
  private final Database db;
  private final Backend backend;

  DatabaseTest(Backend backend) {
    this.backend = backend;
    site = backend.site();
    DatabaseAdapter adapter = site.adapter(time);
    Admin.on(adapter, options).migrate(Bank.SCHEMA, VALUES);
    db = Database.open(adapter, options, Bank.SCHEMA, VALUES);
  }

  @AfterEach
  void close() {
    db.close();
  }

  private static List<Object> ids(Stream<StoredRow> rows) {
    return rows.map(row -> row.get("id")).toList();
  }

  @Test
  void values_comeBackExactly_orAreRefusedByColumn() {
    Row row =
        Row.of(
            "id",
            "a\0b",
            "text",
            "😀😀😀",
            "ttl",
            Long.MIN_VALUE,
            "real",
            -0.0,
            "a/b~c",
            new Json("{\"z\": 43769.30, \"a\": null}"),
            "list",
            List.of(3.224598188088982e76, 1.0));
    db.insert("values", row);
    assertThat(db.require("values", Key.of("a\0b"))).isEqualTo(row);

    for (Row bad :
        List.of(
            Row.of("real", Double.NaN),
            Row.of("real", (1L << 53) + 1),
            Row.of("id", "\uD800"),
            Row.of("id", "x".repeat(2049)),
            Row.of("id", null),
            Row.of("text", "four"),
            Row.of("ttl", "5"),
            Row.of("ttl", 1.5),
            Row.of("a/b~c", new Json("{")),
            Row.of("a/b~c", new Json("\"\\ud800\"")),
            Row.of("list", Arrays.asList(1.0, null)),
            Row.of("nope", 1))) {
      var error =
          failure(Reason.INVALID_VALUE, () -> db.insert("values", Row.of("id", "x").with(bad)));
      assertThat(error.column()).contains(bad.asMap().keySet().iterator().next());
    }
    failure(Reason.INVALID_VALUE, () -> db.get("values", Key.of("\uD800")));
    assertThat(db.stream(Query.of("values"))).containsExactly(db.require("values", Key.of("a\0b")));
  }

  @Test
  void writes_areGuardedByWhatWasReturned() {
    StoredRow first = db.insert("accounts", account("a", 1));
    StoredRow second = db.update(first, Row.of("balance", 2));

    failure(Reason.CONFLICT, () -> db.update(first, Row.of("balance", 3)));
    failure(Reason.KEY_CHANGED, () -> db.update(second, Row.of("id", "b")));
    db.delete(second);
    db.insert("accounts", account("a", 4));
    failure(Reason.CONFLICT, () -> db.delete(first));
    assertThat(db.put("accounts", Row.of("id", "a", "balance", 5)))
        .isEqualTo(Row.of("id", "a", "balance", 5));
    assertThat(db.delete("accounts", A)).isTrue();
    assertThat(db.delete("accounts", A)).isFalse();
    failure(Reason.NOT_FOUND, () -> db.update("accounts", A, Row.of("balance", 6)));
  }

  @Test
  void atomicList_saysWhichWriteFailed() {
    StoredRow a = db.insert("accounts", account("a", 1));
    Write fine = Write.insert("accounts", account("b", 1));

    assertThat(
            failure(
                    Reason.ALREADY_EXISTS,
                    () -> db.write(fine, Write.insert("accounts", Row.of("id", "a", "balance", 0))))
                .operation())
        .hasValue(1);
    assertThat(
            failure(Reason.NOT_FOUND, () -> db.write(fine, Write.increment("stock", A, "count", 1)))
                .operation())
        .hasValue(1);
    assertThat(
            failure(Reason.DUPLICATE_TARGET, () -> db.write(Write.check(a), fine, Write.delete(a)))
                .operation())
        .hasValue(2);
    assertThat(ids(db.stream(Query.of("accounts")))).containsExactly("a");
  }

  @Test
  void counter_isRefusedRatherThanRounded() {
    db.insert("stock", Row.of("id", "a", "count", Column.MAX_COUNTER - 1));

    assertThat(db.increment("stock", A, "count", 1).getLong("count")).isEqualTo(Column.MAX_COUNTER);
    failure(Reason.COUNTER_OVERFLOW, () -> db.increment("stock", A, "count", 1));
    failure(Reason.COUNTER_OVERFLOW, () -> db.increment("stock", A, "count", Long.MIN_VALUE));
    failure(Reason.INVALID_VALUE, () -> db.increment("accounts", A, "balance", 1));
  }

  @Test
  void pages_areFullAndEndExactly() {
    db.write(
        IntStream.range(0, 6)
            .mapToObj(i -> Write.insert("accounts", account("n" + i, i / 2)))
            .toList());
    Query query = Query.of("accounts", "byBalance").from(1).descending().limit(2);

    Page first = db.page(query);
    Page second = db.page(first.next().orElseThrow());
    assertThat(ids(first.rows().stream())).containsExactly("n5", "n4");
    assertThat(ids(second.rows().stream())).containsExactly("n3", "n2");
    assertThat(second.hasMore()).isFalse();
    assertThat(ids(db.stream(Query.of("accounts", "byBalance").above(1).after(account("", -5)))))
        .containsExactly("n4", "n5");
    assertThat(ids(db.stream(Query.of("accounts", "byBalance").from(2).to(1)))).isEmpty();
  }

  @Test
  void stream_fetchesOnlyWhatIsConsumed() {
    for (List<Integer> some : Lists.partition(IntStream.range(1000, 1700).boxed().toList(), 100)) {
      db.write(
          some.stream()
              .map(i -> Write.insert("stock", Row.of("id", "n" + i, "count", i)))
              .toList());
    }

    assertThat(
            db.costOf(
                    () ->
                        assertThat(db.stream(Query.of("stock")).iterator().next().getLong("count"))
                            .isEqualTo(1000))
                .itemsRead())
        .isEqualTo(100);
    assertThat(db.stream(Query.of("stock")).mapToLong(row -> row.getLong("count")).toArray())
        .hasSize(700)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(db.page(Query.of("stock").limit(500)).hasMore()).isTrue();
  }

  @Test
  void stream_ofLargeRows_takesSmallerPages() {
    assumeTrue(backend != Backend.DYNAMODB, "No item of DynamoDB is so large");
    var large = new Json('"' + "x".repeat(1_500_000) + '"');
    db.write(
        IntStream.range(100, 199)
            .mapToObj(i -> Write.insert("values", Row.of("id", "n" + i)))
            .toList());
    IntStream.range(199, 204)
        .forEach(i -> db.insert("values", Row.of("id", "n" + i, "a/b~c", large)));
    List<Long> pages = new ArrayList<>();
    db.onOperation(operation -> pages.add(operation.cost().itemsRead()));

    assertThat(db.stream(Query.of("values")).count()).isEqualTo(104);
    // Cosmos DB withholds the large row of the first page, which is then asked for again.
    assertThat(pages.get(0)).isIn(100L, 200L);
    assertThat(pages.subList(1, pages.size())).containsExactly(2L, 2L, 0L);
  }

  @Test
  @Tag("long")
  void page_ofLargeRows_endsEarly_andGoesOn() {
    assumeTrue(backend != Backend.DYNAMODB, "No item of DynamoDB is so large");
    var large = new Json('"' + "x".repeat(1_500_000) + '"');
    IntStream.range(100, 125)
        .forEach(i -> db.insert("values", Row.of("id", "n" + i, "a/b~c", large)));

    Page first = db.page(Query.of("values"));
    Page second = db.page(first.next().orElseThrow());

    assertThat(first.rows().size()).isEqualTo(23);
    assertThat(second.rows().size()).isEqualTo(2);
    assertThat(second.hasMore()).isFalse();
  }

  @Test
  void typos_areErrorsThatNameThem() {
    assertThat(failure(Reason.UNKNOWN_TABLE, () -> db.page(Query.of("acounts"))))
        .hasMessageContainingAll("'acounts'", "accounts");
    assertThat(failure(Reason.INVALID_QUERY, () -> db.page(Query.of("accounts", "byMail", "x"))))
        .hasMessageContainingAll("'byMail'", "byEmail");
    failure(Reason.INVALID_QUERY, () -> db.page(Query.of("accounts", "byEmail")));
    failure(Reason.INVALID_QUERY, () -> db.lookup("accounts", "byBalance", Key.of()));
    failure(Reason.UNKNOWN_TABLE, () -> db.get("_settings", Key.of("schema.engine")));
  }

  @Test
  void expiredRow_isAbsentAndFreesItsValues() {
    db.insert("accounts", account("a", 1).with("until", time.millis() + 400));
    time.advance(Duration.ofMillis(399));
    assertThat(db.get("accounts", A)).isPresent();

    time.advance(Duration.ofMillis(1));
    assertThat(db.stream(Query.of("accounts", "byBalance"))).isEmpty();
    db.insert("accounts", account("a", 2).with("id", "b"));
    db.insert("accounts", Row.of("id", "a", "balance", 3));
    assertThat(ids(db.stream(Query.of("accounts", "byBalance")))).containsExactly("b", "a");
  }

  @Test
  void partitions_areApartListedAndRemovable() {
    List<String> names =
        List.of("Zürich-東京", "default", "x".repeat(101) + "1", "x".repeat(101) + "2");
    for (String name : names) {
      db.partition(name)
          .transactionOnce("k", tx -> tx.insert("accounts", account("a", names.indexOf(name))));
    }
    db.partition("only a receipt").transactionOnce("k", tx -> {});

    assertThat(db.partitions()).isEqualTo(names);
    assertThat(db.get("accounts", A)).isEmpty();
    assertThat(
            db.partition(names.get(3)).stream(Query.of("accounts", "byBalance"))
                .<Row>map(row -> row))
        .containsExactly(account("a", 3));
    assertThat(db.dropPartition(names.get(0))).isEqualTo(1);
    assertThat(db.partitions()).isEqualTo(names.subList(1, 4));
    failure(Reason.INVALID_VALUE, () -> db.partition(""));
  }

  @Test
  void dropPartition_leavesNoItemOfExpiredRows() {
    db.partition("p").insert("accounts", account("a", 1).with("until", time.millis() + 1));
    time.advance(Duration.ofHours(1));

    db.dropPartition("p");
    try (DatabaseAdapter adapter = site.adapter(time)) {
      assertThat(adapter.partitions(Call.start())).isEmpty();
    }
  }

  @Test
  void missingSchema_isNamed_andNotRemembered() {
    Schema later =
        Schema.of(
            "later", 1, Table.builder("later").columns(Column.string("id")).key("id").build());
    try (Database waiting = Database.open(site.adapter(time), options, later);
        Admin admin = Admin.on(site.adapter(time), options)) {
      assertThat(failure(Reason.MIGRATION_REQUIRED, () -> waiting.get("later", A)).setting())
          .contains("schema.later");
      admin.migrate(later);
      assertThat(waiting.get("later", A)).isEmpty();
    }
  }

  @Test
  void olderOrChangedStoredSchema_needsMigration() {
    for (Schema code :
        List.of(
            new Schema("bank", 2, Bank.SCHEMA.tables()),
            new Schema("bank", 1, Bank.SCHEMA.tables().subList(0, 1)))) {
      try (Database mismatched = Database.open(site.adapter(time), options, code)) {
        assertThat(failure(Reason.MIGRATION_REQUIRED, () -> mismatched.get("accounts", A)))
            .hasMessageContaining("schema.bank");
      }
    }
  }

  @Test
  void closingAView_leavesTheDatabaseOpen() {
    db.partition("p").close();
    assertThat(db.get("accounts", A)).isEmpty();

    db.close();
    failure(Reason.CLOSED, () -> db.partition("p").get("accounts", A));
  }
}
