package cosmoskv.suites.totals;

import static cosmoskv.suites.totals.Shop.RARELY;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Row;
import cosmoskv.admin.Admin;
import cosmoskv.admin.Status;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.kv.KvAdapters;
import cosmoskv.schema.Schema;
import cosmoskv.spi.Call;
import cosmoskv.spi.Environment;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.ItemRange;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upkeep under load, where a read takes 20 ms and a batch 30, and an event adds to 10 totals. */
class BacklogTest {
  private static final int TOTALS = 100_000;
  private static final Total HITS = Total.builder("hits").by("page").counter("n").build();
  private static final Schema SCHEMA = Totals.schema(2, Shop.SALES, Shop.STATES, HITS);

  private final Shop shop = new Shop();
  private final Random random = new Random(1);
  private long events;

  BacklogTest() {
    shop.migrate(SCHEMA);
  }

  /** The events' own batches take no time, as they stand for many threads. */
  private Shop.Client slow(Batching batching) {
    Shop.Client client = shop.client(batching, shop.environment, Shop.ORDERS, SCHEMA);
    client
        .faults()
        .beforeEachRequest(
            request -> {
              boolean event =
                  request.ops().size() == 1 && request.ops().get(0) instanceof ItemOp.Create;
              shop.environment.advance(
                  Duration.ofMillis(event ? 0 : request.ops().isEmpty() ? 20 : 30));
            });
    return client;
  }

  private void event(Database db) {
    int[] pages = random.ints(10, 0, TOTALS).toArray();
    db.useTransaction(
        tx -> Arrays.stream(pages).forEach(page -> HITS.in(tx, "p" + page).add("n", 1)));
    events++;
  }

  private int pending() {
    var all = new ItemRange("totals.log#", ItemRange.BY_KEY, "", "~~", false, Integer.MAX_VALUE);
    return shop.store.scan(Call.start(), "", all).items().size();
  }

  /** Events arrive on time, also while one of them carries a slice. Gives the longest log. */
  private int load(int perSecond, Duration length, Shop.Client upkeeper, Database others) {
    long start = shop.environment.millis();
    int most = 0;
    for (long due = 0; due < length.toMillis(); due += 1000 / perSecond) {
      long early = start + due - shop.environment.millis();
      shop.environment.advance(Duration.ofMillis(Math.max(0, early)));
      event(early < 0 ? others : upkeeper.db());
      most = due % 5000 == 0 ? Math.max(most, pending()) : most;
    }
    return most;
  }

  private Database idle() {
    Database db = shop.client(RARELY, shop.environment, SCHEMA).db();
    event(db);
    return db;
  }

  private void assertExact() {
    Totals totals = shop.client(RARELY, shop.environment, SCHEMA).totals();
    assertThat(totals.merged(Selection.of(HITS)).get("n")).isEqualTo(10 * events);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {20, 100})
  void theLog_levelsOff_andDrains(int perSecond) {
    Database others = idle();
    Shop.Client client = slow(Batching.log());
    long window = Batching.log().window().toSeconds();

    int first = load(perSecond, Duration.ofSeconds(130), client, others);
    int second = load(perSecond, Duration.ofSeconds(130), client, others);
    load(1, Duration.ofMinutes(3), client, others);

    assertThat(List.of(first, second)).allMatch(most -> most <= perSecond * (window + 3));
    assertThat(pending()).isLessThanOrEqualTo((int) window + 1);
    assertExact();
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {1, 200, 3_000})
  void slicesOfAnyLength_finishABacklog_alsoAHugeRoundThatWasBegun(int millis) {
    Database others = idle();
    IntStream.range(0, 700).forEach(i -> event(others));
    Shop.Client doomed = slow(RARELY);
    doomed.faults().afterEachCommit(request -> doomed.faults().crashAfter(0));
    Shop.assertFails(Reason.BACKEND_FAILURE, "crashed", () -> doomed.totals().compact());
    IntStream.range(0, 300).forEach(i -> event(others));
    Totals totals = slow(RARELY).totals();

    int slices = 0;
    for (boolean finished = false; !finished; slices++) {
      long start = shop.environment.millis();
      finished = totals.compact(Duration.ofMillis(millis)).finished();
      assertThat(shop.environment.millis() - start).isLessThan(millis + 300);
      assertThat(slices).isLessThan(3 + 300 / (1 + millis / 100));
    }

    assertThat(pending()).isZero();
    assertExact();
  }

  @Tag("long")
  @Test
  void eventsThatOutrunCompaction_areSlowedToItsPace() {
    Shop.Client client = slow(RARELY);
    int most = 0;

    for (int event = 1; event <= 106_000; event++) {
      client.db().useTransaction(tx -> HITS.in(tx, "p").add("n", 10));
      events++;
      most = event % 1_000 == 0 ? Math.max(most, pending()) : most;
    }

    assertThat(most).isBetween(99_000, 100_200);
    assertExact();
  }

  @Test
  void readsThatTimeOut_leaveProgress_andStatusShowsTheBacklog() {
    Database others = idle();
    IntStream.range(0, 500).forEach(i -> event(others));
    shop.environment.advance(Duration.ofMinutes(3));
    Admin admin =
        Admin.on(
            KvAdapters.createKvAdapter(shop.store, shop.environment),
            DatabaseOptions.defaults().withEnvironment(shop.environment));
    Totals hasty = Totals.of(slow(RARELY).db().withTimeout(Duration.ofMillis(100)));
    assertThat(admin.status().backlogs())
        .containsExactly(
            new Status.Backlog(
                Status.Backlog.Kind.LOG,
                "totals.log",
                Optional.of(""),
                500,
                Duration.ofMinutes(3)));

    int reads = 0;
    for (; pending() > 0; reads++) {
      assertThat(reads).isLessThan(200);
      try {
        hasty.get(HITS, "p1");
      } catch (DatabaseException e) {
        assertThat(e.reason()).isEqualTo(Reason.DEADLINE_EXCEEDED);
      }
    }

    assertThat(reads).isGreaterThan(10);
    assertThat(admin.status().backlogs()).isEmpty();
    assertExact();
  }

  @Test
  void streams_giveWhatListsDo_alsoWhenTheyMergeInSeveralPasses() {
    Shop.Client client = shop.logger();
    for (int from = 0; from < 6_000; from += 250) {
      IntStream countries = IntStream.range(from, from + 250);
      client
          .db()
          .useTransaction(
              tx ->
                  countries.forEach(
                      n ->
                          Shop.sell(
                              tx,
                              Shop.NOW.plus(Shop.DAY.multipliedBy(n % 2)),
                              "c" + n % 3_001,
                              "b" + n,
                              n)));
    }
    Totals totals = client.totals();
    Selection all = Selection.of(Shop.SALES);
    totals.compact();
    Function<Runnable, Long> reads = work -> client.db().costOf(work).itemsRead();

    assertThat(totals.streamBy(all, "country").toList())
        .hasSize(3_001)
        .isEqualTo(totals.mergedBy(all, "country"));
    assertThat(totals.streamByBucket(all, "country").toList())
        .isEqualTo(totals.mergedByBucket(all, "country"));
    assertThat(totals.streamByBucket(all, "country", "channel").collect(Collectors.toSet()))
        .isEqualTo(Set.copyOf(totals.range(all)));
    assertThat(reads.apply(() -> totals.streamBy(all, "country").forEach(tally -> {})))
        .isGreaterThan(11_000);
  }

  @Test
  void memoryMode_recoversAtOnce_fromAnOutageFullOfUnknownOutcomes() {
    Shop.Client client =
        shop.client(Shop.batching(Batching.Mode.MEMORY), shop.environment, Shop.ORDERS, SCHEMA);
    Consumer<Integer> order =
        id ->
            client
                .db()
                .useTransaction(
                    tx -> {
                      tx.insert("orders", Row.of("id", "o" + id));
                      IntStream.range(0, 30).forEach(page -> HITS.in(tx, "p" + page).add("n", 1));
                    });
    client.faults().atRate(Fault.FAIL_BEFORE_COMMIT, 1);
    for (int id = 0; id < 675; id++) {
      int each = id;
      Shop.assertFails(Reason.OUTCOME_UNKNOWN, "may or may not", () -> order.accept(each));
    }
    client.faults().heal();
    List<Request> sent = new ArrayList<>();
    client.faults().beforeEachRequest(sent::add);

    IntStream.range(0, 50).forEach(order::accept);

    assertThat(sent.size()).as("the orders, and one compaction").isLessThan(70);
    assertThat(client.totals().get(HITS, "p0").get("n")).isEqualTo(50);
  }

  @Test
  void memoryMode_countsEveryEventThatItAcknowledges_whileItIsClosed() throws InterruptedException {
    var acknowledged = new AtomicLong();
    for (int round = 0; round < 40; round++) {
      Database db =
          shop.client(Shop.batching(Batching.Mode.MEMORY), Environment.system(), SCHEMA).db();
      var started = new CountDownLatch(round % 4 * 20);
      Runnable recorder =
          () ->
              Shop.assertFails(
                  Reason.CLOSED,
                  "closed",
                  () -> {
                    while (true) {
                      db.useTransaction(tx -> HITS.in(tx, "p").add("n", 1));
                      acknowledged.incrementAndGet();
                      started.countDown();
                    }
                  });
      List<CompletableFuture<Void>> threads =
          Stream.generate(
                  () -> CompletableFuture.runAsync(recorder, task -> new Thread(task).start()))
              .limit(4)
              .toList();
      started.await();
      db.close();
      threads.forEach(CompletableFuture::join);
    }

    assertThat(shop.client(RARELY, shop.environment, SCHEMA).totals().get(HITS, "p").get("n"))
        .isEqualTo(acknowledged.get());
  }
}
