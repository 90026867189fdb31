package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Batching;
import cosmoskv.Change;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.suites.simulation.Proxies;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import cosmoskv.testkit.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Outcomes that take a race or a fault at one particular request. */
class RareOutcomeTest {
  private static final Key ONE = Key.of(1);

  private final ManualEnvironment clock = new ManualEnvironment(1);
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(clock);
  private final KeyValueStore shared = Memory.store();
  private final FaultyStore store = FaultyStore.wrap(shared, clock);
  private final Database db = Memory.open(store, options, schema(1));

  private static Schema schema(int version, Index... indexes) {
    return Schema.of(
        "app",
        version,
        Table.builder("notes")
            .columns(Column.integer("id"), Column.string("tag").orNull(), Column.counter("n"))
            .key("id")
            .indexes(indexes)
            .build());
  }

  private Admin admin() {
    return Admin.on(KvAdapters.createKvAdapter(store, clock), options);
  }

  private static Consumer<Throwable> reason(Reason reason) {
    return e -> assertThat(((DatabaseException) e).reason()).isEqualTo(reason);
  }

  @Test
  void aGuardedIncrement_inATransaction_failsOnceItsRowHasChanged() {
    StoredRow read = db.insert("notes", Row.of("id", 1, "n", 0));
    db.useTransaction(tx -> tx.increment(Write.increment(read, "n", 2)));

    assertThatThrownBy(() -> db.useTransaction(tx -> tx.increment(Write.increment(read, "n", 2))))
        .satisfies(reason(Reason.CONFLICT));
    assertThat(db.require("notes", ONE).getLong("n")).isEqualTo(2);
  }

  @Test
  void anAttemptThatLandsDuringTheNext_countsAsThisCalls_andIsAnnouncedOnce() {
    List<Change> heard = new ArrayList<>();
    db.onChange(heard::add);
    var attempts = new AtomicInteger();
    store.next(Fault.COMMIT_LATE).next(Fault.FAIL_BEFORE_COMMIT, 5);

    boolean applied =
        db.transactionOnce(
            "key",
            tx -> {
              if (attempts.incrementAndGet() == 2) {
                store.deliverLate();
              }
              tx.insert("notes", Row.of("id", attempts.get(), "n", 0));
            });

    assertThat(applied).isTrue();
    assertThat(attempts).hasValue(2);
    assertThat(heard).map(change -> change.row().key()).containsExactly(ONE);
    assertThat(db.stream(Query.of("notes"))).hasSize(1);
  }

  @Test
  void aStoreThatThrowsAfterItsCommit_isNotTakenToHaveFailed() {
    store.afterEachCommit(
        request -> {
          throw new IllegalStateException("A bug in the store");
        });

    assertThat(db.insert("notes", Row.of("id", 1, "n", 0))).isEqualTo(db.require("notes", ONE));
  }

  @Test
  void aDuplicateThatIsGoneWhenItIsLookedUp_doesNotFailTheMigration() {
    db.write(
        Write.insert("notes", Row.of("id", 1, "tag", "a", "n", 0)),
        Write.insert("notes", Row.of("id", 2, "tag", "a", "n", 0)));
    Database other = Memory.open(shared, options, schema(1));
    var lookups = new AtomicInteger();
    DatabaseAdapter racing =
        Proxies.intercept(
            DatabaseAdapter.class,
            KvAdapters.createKvAdapter(shared, clock),
            "lookup",
            (args, real) -> {
              lookups.incrementAndGet();
              other.update("notes", ONE, Row.of("tag", "b"));
              return real.get();
            });
    Schema unique = schema(2, Index.uniqueOn("byTag", "tag"));

    Admin.on(racing, options).migrate(unique);

    assertThat(lookups).hasValue(1);
    assertThat(
            Memory.open(shared, options, unique)
                .lookup("notes", "byTag", Key.of("a"))
                .map(StoredRow::key))
        .contains(Key.of(2));
  }

  @Test
  void aCredentialThatMayOnlyRead_stillGetsItsCheck() {
    for (int i = 0; i < 25; i++) {
      db.partition("p" + i).insert("notes", Row.of("id", 1, "n", 0));
    }
    var denied = new AtomicInteger();
    store.beforeEachRequest(
        request -> {
          if (request.kind() == Request.Kind.WRITE) {
            denied.incrementAndGet();
            throw new DatabaseException(Reason.ACCESS_DENIED, "Read only");
          }
        });

    assertThat(admin().check().rows()).isEqualTo(25);
    assertThat(denied).hasValue(1);
  }

  @Test
  void aFullPartition_holdsUpNoOthersTotals_andKeepsItsOwn() {
    Total hits = Total.builder("hits").counter("n").build();
    Database counting =
        Memory.open(store, options.withBatching(Batching.memory()), Totals.schema(1, hits));
    Stream.of("full", "roomy")
        .forEach(name -> counting.partition(name).useTransaction(tx -> hits.in(tx).add("n", 1)));
    store.beforeEachRequest(
        request -> {
          if (request.partition().equals("full")) {
            throw new DatabaseException(Reason.PARTITION_FULL, "No room");
          }
        });

    assertThatThrownBy(Totals.of(counting)::flush).satisfies(reason(Reason.PARTITION_FULL));

    assertThat(counting.partition("roomy").stream(Query.of("totals.log"))).hasSize(1);
    store.beforeEachRequest(request -> {});
    assertThat(Totals.of(counting.partition("full")).get(hits).get("n")).isOne();
  }
}
