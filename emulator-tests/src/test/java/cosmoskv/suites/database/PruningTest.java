package cosmoskv.suites.database;

import static cosmoskv.suites.database.Bank.account;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.admin.Status;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.spi.Call;
import cosmoskv.spi.Environment;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Expired rows must level off where the backend has no TTL. */
class PruningTest {
  private final ManualEnvironment time = new ManualEnvironment(1);
  private final KeyValueStore store = Memory.store();
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(time);
  private int written;

  private long expired() {
    return store.countExpired(Call.start(), "accounts#", time.millis());
  }

  private void insert(Database db, int rows, Duration life) {
    List<Write> inserts = new ArrayList<>();
    while (inserts.size() < rows) {
      Row row = account("n" + written++, 0).with("until", time.millis() + life.toMillis());
      inserts.add(Write.insert("accounts", row));
    }
    db.write(inserts);
  }

  /** Runs a steady load, and gives the most expired rows that were stored in each half of it. */
  private long[] load(Database db, int rowsEach, int perSecond, Duration length) {
    long[] most = new long[2];
    long start = time.millis();
    for (long due = 0; due < length.toMillis(); due += 1000L * rowsEach / perSecond) {
      time.advance(Duration.ofMillis(Math.max(0, start + due - time.millis())));
      insert(db, rowsEach, Duration.ofSeconds(10));
      if (due % 1000 == 0) {
        int half = (int) (2 * due / length.toMillis());
        most[half] = Math.max(most[half], expired());
      }
    }
    assertThat(time.millis() - start)
        .as("the load was carried")
        .isLessThan(length.toMillis() + 5_000);
    return most;
  }

  @Test
  void twentyInsertsASecond_leaveAboutAPage() {
    Database db = Memory.open(store, options, Bank.SCHEMA);

    long[] most = load(db, 1, 20, Duration.ofMinutes(10));

    assertThat(most[1]).isLessThan(700);
  }

  @Test
  @Tag("long")
  void aThousandExpiriesASecond_levelOff_onASlowDisk() {
    FaultyStore slow =
        FaultyStore.wrap(store, time)
            .beforeEachRequest(
                request -> time.advance(Duration.ofMillis(request.ops().isEmpty() ? 1 : 5)));
    Database db = Memory.open(slow, options, Bank.SCHEMA);

    long[] most = load(db, 20, 1000, Duration.ofMinutes(1));

    assertThat(most[1]).isLessThan(1_500);
  }

  @Test
  void status_showsTheBacklog_andAnyWriterClearsIt() {
    Database db = Memory.open(store, options, Bank.SCHEMA);
    Admin admin = Admin.on(KvAdapters.createKvAdapter(store, time), options);
    for (int i = 0; i < 60; i++) {
      insert(db.partition("quiet"), 20, Duration.ofSeconds(1));
    }
    time.advance(Duration.ofSeconds(61));

    assertThat(admin.status().backlogs())
        .containsExactly(
            new Status.Backlog(
                Status.Backlog.Kind.EXPIRED,
                "accounts",
                Optional.empty(),
                1200,
                Duration.ofMinutes(1)));
    insert(db, 1, Duration.ofDays(1));
    assertThat(admin.status().backlogs()).isEmpty();
    assertThat(store.partitions(Call.start())).containsExactly("");
  }

  @Test
  void aProcessWhoseClockIsFast_prunesNoRowThatIsLiveOnThisMachine() {
    Database right = Memory.open(store, DatabaseOptions.defaults(), Bank.SCHEMA);
    long week = System.currentTimeMillis() + Duration.ofDays(7).toMillis();
    right.transactionOnce("paid", tx -> tx.insert("accounts", account("a", 0).with("until", week)));
    Environment fast = Environment.withClock(Clock.offset(Clock.systemUTC(), Duration.ofDays(8)));

    Memory.open(store, options.withEnvironment(fast), Bank.SCHEMA)
        .insert("accounts", account("b", 0));

    assertThat(right.get("accounts", Key.of("a"))).isPresent();
    assertThat(right.transactionOnce("paid", tx -> {})).isFalse();
  }
}
