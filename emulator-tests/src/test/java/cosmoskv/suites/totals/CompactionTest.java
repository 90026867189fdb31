package cosmoskv.suites.totals;

import static cosmoskv.suites.totals.Shop.NOW;
import static cosmoskv.suites.totals.Shop.RARELY;
import static cosmoskv.suites.totals.Shop.SALES;
import static cosmoskv.suites.totals.Shop.STATES;
import static cosmoskv.suites.totals.Shop.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.insights.Compaction;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Totals;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes, races and lost replies, at every request of a compaction. */
class CompactionTest {
  /** Enough for two batches of totals and two of deletes. */
  private static final int LARGE = 105;

  private static final int SMALL = 3;

  private static Shop backlog(Backend backend, int events) {
    var shop = new Shop(backend);
    Shop.Client writer = shop.logger();
    sellInCountries(writer, events);
    return shop;
  }

  private static void sellInCountries(Shop.Client writer, int events) {
    for (int i = 0; i < events; i++) {
      String name = "c" + i;
      writer.db().useTransaction(tx -> Shop.sell(tx, NOW, name, name, 1));
    }
  }

  private static void assertCounted(Shop.Client reader, long events, long buyers) {
    assertThat(reader.sales().values())
        .isEqualTo(Map.of("orders", events, "cents", events, "buyers", buyers));
    assertThat(reader.totals().get(STATES, "open").get("orders")).isEqualTo(events);
    assertThat(reader.rows("totals.log")).isZero();
    assertThat(reader.totals().setAside()).isEmpty();
  }

  /** Stalls a compaction before each of its requests in turn, each time on a new backlog. */
  private static void stallAtEachRequest(
      int events, Consumer<Shop> meanwhile, Consumer<Shop> after) {
    for (int at = 0; ; at++) {
      Shop shop = backlog(Backend.MEMORY, events);
      Shop.Client stalled = shop.client(RARELY);
      var until = new AtomicInteger(at);
      stalled
          .faults()
          .beforeEachRequest(
              request -> {
                if (until.getAndDecrement() == 0) {
                  meanwhile.accept(shop);
                }
              });
      assertThat(stalled.totals().compact().finished()).isTrue();
      if (until.get() >= 0) {
        assertThat(at).isGreaterThanOrEqualTo(4);
        return;
      }
      after.accept(shop);
    }
  }

  @ParameterizedTest
  @CsvSource({"MEMORY,3", "MEMORY,105", "SQLITE,3", "SQLITE,55", "COSMOS,55"})
  @Tag("long")
  void crash_atEachRequest_losesAndDoublesNothing(Backend backend, int events) {
    try (var shop = new Shop(backend)) {
      Shop.Client survivor = shop.logger();
      Shop.Client off = shop.client(Batching.off());
      long sold = 0;
      boolean crashed = true;
      for (int requests = 0; crashed; requests++) {
        sellInCountries(survivor, events);
        Shop.Client doomed = shop.client(RARELY);
        doomed.faults().crashAfter(requests);
        try {
          doomed.totals().compact();
          crashed = false;
          assertThat(requests).isGreaterThanOrEqualTo(4);
        } catch (DatabaseException e) {
          assertThat(e).hasMessageContaining("crashed");
        }
        sellInCountries(off, 1);
        sold += events + 1;
        assertCounted(survivor, sold, events);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void stalledCompactor_blocksNobody_andWakesHarmlessRoundsLater(int events) {
    stallAtEachRequest(
        events,
        shop -> {
          Shop.Client other = shop.logger();
          for (int round = 0; round < 3; round++) {
            assertCounted(other, events + round, events);
            sellInCountries(other, 1);
          }
        },
        shop -> assertCounted(shop.client(RARELY), events + 3, events));
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void writerWithoutBatching_atEachRequest_isKept(int events) {
    stallAtEachRequest(
        events,
        shop -> sellInCountries(shop.client(Batching.off()), events),
        shop -> assertCounted(shop.client(RARELY), 2L * events, events));
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void stalledCompactor_doesNotBringBackTotalsThatExpired(int events) {
    stallAtEachRequest(
        events,
        shop -> {
          var later = new ManualEnvironment(2);
          Shop.Client other = shop.client(RARELY, later, TOTALS);
          other.totals().compact();
          later.advance(Duration.ofDays(40));
          // This write prunes them, and the stalled compactor's clock has not moved.
          shop.client(Batching.off(), later, TOTALS)
              .db()
              .useTransaction(tx -> STATES.in(tx, "paid").add("orders", 1));
        },
        shop -> {
          Totals totals = shop.client(RARELY).totals();
          assertThat(totals.range(Selection.of(SALES))).isEmpty();
          assertThat(totals.get(STATES, "open").get("orders")).isEqualTo(events);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void stalledCompactor_doesNotRefillAnEmptiedPartition(int events) {
    stallAtEachRequest(
        events,
        shop -> shop.client(RARELY).db().dangerouslyRemoveAllItems(Database.CONFIRMATION),
        shop -> assertCounted(shop.client(RARELY), 0, 0));
  }

  @ParameterizedTest
  @EnumSource(Fault.class)
  void faults_duringCompaction_loseAndDoubleNothing(Fault fault) {
    var shop = new Shop();
    Shop.Client writer = shop.logger();
    Shop.Client compactor = shop.client(RARELY);
    compactor.faults().atRate(fault, 0.3).deliverLateAtRate(0.2);
    long sold = 0;
    for (int events : new int[] {SMALL, LARGE, SMALL, LARGE, LARGE}) {
      sellInCountries(writer, events);
      sold += events;
      try {
        compactor.totals().compact();
      } catch (DatabaseException e) {
        assertThat(e.reason()).isEqualTo(Reason.UNAVAILABLE);
      }
    }
    assertCounted(writer, sold, LARGE);
    while (compactor.faults().deliverLate()) {
      assertCounted(writer, sold, LARGE);
    }
    assertThat(compactor.faults().struck(fault)).isPositive();
  }

  @Test
  void backlog_ofSeveralRounds_endsThoughEventsKeepComing() {
    Shop shop = backlog(Backend.MEMORY, 0);
    Shop.Client writer = shop.logger();
    IntStream.range(0, 2_100).forEach(i -> writer.sell("ann", 1));
    Shop.Client compactor = shop.client(RARELY);
    var more = new AtomicInteger();
    compactor
        .faults()
        .beforeEachRequest(
            request -> {
              shop.environment.advance(Duration.ofMillis(1));
              writer.sell("ann", 1);
              more.incrementAndGet();
            });

    Compaction done = compactor.totals().compact();

    assertThat(done.rounds()).isEqualTo(2);
    assertThat(done.logItems()).isGreaterThanOrEqualTo(2_100);
    assertCounted(writer, 2_100 + more.get(), 1);
  }

  @Test
  void totalsAheadOfTheLock_asAfterARestore_stillGrow() {
    Shop.Client client = new Shop().logger();
    client.sell("ann", 1);
    client.totals().compact();
    client.db().dangerouslyRemoveAllItems("totals.lock", Database.CONFIRMATION);
    client.sell("ann", 1);

    assertCounted(client, 2, 1);
  }

  @Test
  void fewEvents_compactOnceInTenWindows_acrossProcesses() {
    var shop = new Shop();
    Shop.Client first = shop.client(Batching.log());
    first.sell("ann", 1);
    assertThat(first.rows("totals.log")).isZero();

    shop.environment.advance(Duration.ofSeconds(599));
    Shop.Client second = shop.client(Batching.log());
    first.sell("ann", 1);
    second.sell("ann", 1);
    assertThat(first.rows("totals.log")).isEqualTo(2);

    shop.environment.advance(Duration.ofSeconds(1));
    second.sell("ann", 1);
    first.sell("ann", 1);
    assertThat(first.rows("totals.log")).isEqualTo(1);
  }

  @Test
  void manyEvents_compactOnceAWindow() {
    var shop = new Shop();
    Shop.Client client = shop.client(Batching.log());
    IntStream.range(0, 121).forEach(i -> client.sell("ann", 1));
    assertThat(client.rows("totals.log")).isEqualTo(120);

    shop.environment.advance(Duration.ofSeconds(60));
    client.sell("ann", 1);
    assertThat(client.rows("totals.log")).isZero();

    shop.environment.advance(Duration.ofSeconds(60));
    client.sell("ann", 1);
    assertThat(client.rows("totals.log")).isEqualTo(1);
  }

  @Test
  void compactionAfterAnEvent_isBounded_andNeverFailsIt() {
    Shop shop = backlog(Backend.MEMORY, LARGE);
    shop.environment.advance(Duration.ofMinutes(11));
    Shop.Client slow = shop.client(Batching.log());
    slow.faults().beforeEachRequest(request -> shop.environment.advance(Duration.ofSeconds(1)));
    Instant start = shop.environment.instant();
    slow.sell("c0", 1);
    assertThat(Duration.between(start, shop.environment.instant())).hasSeconds(1 + 3);

    Shop.Client doomed = shop.client(Batching.log());
    doomed.faults().crashAfter(1);
    doomed.sell("c0", 1);
    assertCounted(shop.client(RARELY), LARGE + 2, LARGE);
  }

  @Test
  void compact_withALimit_stopsAndKeepsItsWork() {
    Shop shop = backlog(Backend.MEMORY, LARGE);
    Shop.Client slow = shop.client(RARELY);
    slow.faults().beforeEachRequest(request -> shop.environment.advance(Duration.ofSeconds(1)));

    Compaction first = slow.totals().compact(Duration.ofSeconds(6));
    Compaction rest = slow.totals().compact();

    assertThat(first.finished()).isFalse();
    assertThat(first.totalsWritten()).isEqualTo(99);
    // The first round took only the items that it had time for, so two wrote the shared total.
    assertThat(rest).isEqualTo(new Compaction(2, LARGE, LARGE + 2 - 99, 0, true));
    assertCounted(slow, LARGE, LARGE);
  }

  @Test
  void readAtAnyRequestOfAnErasure_leavesNoTotals() {
    var until = new AtomicInteger(-1);
    for (int at = 0; until.get() < 0; at++) {
      Shop shop = backlog(Backend.MEMORY, SMALL);
      Shop.Client reader = shop.client(RARELY);
      Shop.Client eraser = shop.client(RARELY);
      until.set(at);
      eraser
          .faults()
          .beforeEachRequest(
              request -> {
                if (until.getAndDecrement() == 0) {
                  reader.sales();
                }
              });

      eraser.db().dangerouslyRemoveAllItems(Database.CONFIRMATION);

      assertCounted(reader, 0, 0);
    }
  }
}
