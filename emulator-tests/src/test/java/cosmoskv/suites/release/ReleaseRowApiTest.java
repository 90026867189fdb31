package cosmoskv.suites.release;

import static cosmoskv.suites.release.Data.BEGAN;
import static cosmoskv.suites.release.Data.DAY_BEFORE;
import static cosmoskv.suites.release.Usage.visit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import cosmoskv.Batching;
import cosmoskv.Cost;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.Operation;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Transaction;
import cosmoskv.Write;
import cosmoskv.insights.Compaction;
import cosmoskv.insights.Selection;
import cosmoskv.insights.SetAside;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls what the release's pages on rows, transactions, partitions, cost and totals name. */
class ReleaseRowApiTest {
  private static final Table ORDERS =
      Table.builder("orders")
          .columns(Column.string("id"), Column.string("invoice").orNull(), Column.counter("views"))
          .key("id")
          .indexes(Index.uniqueOn("byInvoice", "invoice"))
          .build();
  private static final Key A = Key.of("a");
  private static final Key B = Key.of("b");

  private final DatabaseOptions options =
      DatabaseOptions.defaults()
          .withEnvironment(Samples.clock())
          .withTimeout(Duration.ofSeconds(20))
          .withIdempotencyWindow(Duration.ofDays(1))
          .withBatching(Batching.memory().every(Duration.ofMinutes(5)));
  private final Database db = Memory.open(options, Schema.of("shop", 1, ORDERS), Usage.CURRENT);

  private static Row order(String id) {
    return Row.of("id", id, "invoice", null, "views", 0);
  }

  private List<String> ids(Query query) {
    return db.stream(query).map(row -> row.getString("id")).toList();
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void readsAndWrites() {
    StoredRow a = db.update(db.insert("orders", order("a")), Row.of("invoice", "1"));
    List<Write> writes =
        List.of(Write.check(a), Write.insert("orders", order("a").with("id", "b")));
    Fit fit = db.fit(writes);
    assertThat(fit.fits()).isTrue();
    db.write(writes);
    db.update("orders", B, Row.of("invoice", "2"));
    StoredRow viewed = db.withTimeout(Duration.ofSeconds(5)).increment("orders", A, "views", 1);
    db.write(
        Write.update(viewed, Row.of("invoice", "3")),
        Write.increment("orders", B, "views", 2),
        Write.checkAbsent("orders", Key.of("z")));

    assertThat(db.lookup("orders", "byInvoice", Key.of("2")).map(row -> row.getLong("views")))
        .contains(2L);
    assertThat(db.getAll("orders", List.of(A, Key.of("z"))))
        .map(Optional::isPresent)
        .containsExactly(true, false);
    db.write(Write.delete(db.put("orders", order("c"))));
    db.delete(db.require("orders", B));
    assertThat(db.delete("orders", A)).isTrue();
    assertThat(ids(Query.of("orders"))).isEmpty();
  }

  @Test
  void queries() {
    List.of("a", "b", "c").forEach(id -> db.insert("orders", order(id)));
    Query all = Query.of("orders");

    assertThat(ids(all.from("b").to("c").descending())).containsExactly("c", "b");
    assertThat(ids(all.above("a").below("c"))).containsExactly("b");
    assertThat(ids(all.beginsWith("a"))).containsExactly("a");
    Page page = db.page(all.limit(2));
    assertThat(page.next().map(db::page).orElseThrow().rows())
        .map(row -> row.get("id"))
        .containsExactly("c");
  }

  @Test
  void transactionsAndPartitions() {
    Database tenant = db.partition("tenant");
    List<String> done = new ArrayList<>();
    Consumer<Transaction> body =
        tx -> {
          tx.insert("orders", order("a"));
          tx.put("orders", order("b"));
          tx.update("orders", A, Row.of("invoice", "1"));
          tx.increment("orders", A, "views", 4);
          assertThat(tx.delete("orders", B)).isTrue();
          assertThat(tx.get("orders", B)).isEmpty();
          assertThat(tx.lookup("orders", "byInvoice", Key.of("1"))).isPresent();
          tx.afterCommit(changes -> done.add("committed"));
        };

    assertThat(tenant.transactionOnce("once", body)).isTrue();
    long views = tenant.transaction(tx -> tx.require("orders", A).getLong("views"));

    assertThat(views).isEqualTo(4);
    assertThat(done).containsExactly("committed");
    assertThat(db.partitions()).containsExactly("tenant");
    db.dropPartition("tenant");
    assertThat(db.partitions()).isEmpty();
  }

  @Test
  void errors() {
    db.insert("orders", order("a").with("invoice", "1"));

    assertThatThrownBy(() -> db.insert("orders", order("b").with("invoice", "1")))
        .isInstanceOfSatisfying(
            DatabaseException.class,
            e -> {
              assertThat(e.reason()).isEqualTo(Reason.UNIQUE_VIOLATION);
              assertThat(e.table()).contains("orders");
              assertThat(e.index()).contains("byInvoice");
              assertThat(e.column()).isEmpty();
              assertThat(e.setting()).isEmpty();
            });
    assertThat(Reason.values())
        .contains(
            Reason.ALREADY_EXISTS,
            Reason.NOT_FOUND,
            Reason.CONFLICT,
            Reason.CONDITION_FAILED,
            Reason.COUNTER_OVERFLOW,
            Reason.INVALID_SCHEMA,
            Reason.INVALID_VALUE,
            Reason.INVALID_QUERY,
            Reason.UNKNOWN_TABLE,
            Reason.KEY_CHANGED,
            Reason.DUPLICATE_TARGET,
            Reason.TOO_LARGE,
            Reason.CLOSED,
            Reason.THROTTLED,
            Reason.BUSY,
            Reason.UNAVAILABLE,
            Reason.DEADLINE_EXCEEDED,
            Reason.SCHEMA_CHANGED,
            Reason.INTERRUPTED,
            Reason.MIGRATION_REQUIRED,
            Reason.MIGRATION_REFUSED,
            Reason.INVALID_CONFIGURATION,
            Reason.ACCESS_DENIED,
            Reason.PARTITION_FULL,
            Reason.CANNOT_DECODE,
            Reason.BACKEND_FAILURE,
            Reason.OUTCOME_UNKNOWN);
  }

  @Test
  void cost() {
    assertThat(db.schemas()).hasSize(2);
    List<Operation> heard = new ArrayList<>();
    db.onOperation(heard::add);

    Cost cost = db.costOf(() -> db.insert("orders", order("a")));

    assertThat(List.of(cost.requests(), cost.itemsRead(), cost.itemsWritten(), cost.retries()))
        .containsExactly(1L, 0L, 1L, 0L);
    assertThat(cost.requestUnits()).isZero();
    assertThat(heard)
        .extracting(Operation::table, Operation::failure, op -> op.cost().time())
        .containsExactly(tuple("orders", Optional.empty(), Duration.ZERO));
    assertThat(heard.get(0).name()).isNotBlank();
  }

  @Test
  void totals() {
    Totals totals = Totals.of(db);
    db.useTransaction(
        tx -> {
          visit(Usage.VISITS.in(tx, BEGAN, "/", "de"), 1, 2);
          visit(Usage.VISITS.in(tx, DAY_BEFORE, "/", "de"), 2, 3);
        });
    totals.flush();
    Compaction compaction = totals.compact(Duration.ofSeconds(5));
    totals.extendRetention(Usage.VISITS);
    Selection days = Selection.of(Usage.VISITS).from(DAY_BEFORE).to(BEGAN);

    assertThat(compaction.setAside()).isZero();
    assertThat(totals.mergedBy(days, "country"))
        .map(tally -> tally.get("users"))
        .containsExactly(3L);
    assertThat(totals.mergedByBucket(days))
        .map(tally -> tally.bucket().orElseThrow())
        .containsExactly(DAY_BEFORE, BEGAN);
    totals.erase(Usage.VISITS);
    assertThat(totals.range(days)).isEmpty();
    assertThat(Set.of(Batching.log(), Batching.memory(), Batching.off())).hasSize(3);
  }

  @Test
  void itemsThatAreSetAside() {
    Totals totals = Totals.of(db);
    for (long calls : List.of((1L << 53) - 1, 1L)) {
      db.useTransaction(tx -> Usage.LOAD.in(tx, BEGAN).add("calls", calls));
      totals.compact();
    }
    SetAside item = totals.setAside().get(0);

    assertThat(item.reason()).isNotBlank();
    assertThat(totals.retry(item.id())).isTrue();
    assertThat(totals.compact().setAside()).isEqualTo(1);
    assertThat(totals.discard(totals.setAside().get(0).id())).isTrue();
  }
}
