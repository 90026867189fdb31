package cosmoskv.suites.query;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.query.Keys.key;
import static cosmoskv.suites.query.Keys.keys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.BulkResult;
import cosmoskv.Cost;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.memory.Memory;
import cosmoskv.spi.Environment;
import cosmoskv.suites.backend.Backend;
import cosmoskv.suites.query.Keys.ApiKey;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Bulk writes and guarded ranges on real threads. */
@ParameterizedClass
// Moto serves one request at a time, and copies its table for each batch.
@EnumSource(value = Backend.class, mode = EnumSource.Mode.EXCLUDE, names = "DYNAMODB")
@Timeout(120)
class ThreadsTest {
  private final Keys keys = Keys.guarded();
  private final FaultyStore connection;
  private final Database db;

  ThreadsTest(Backend backend) {
    connection = FaultyStore.wrap(backend.store(Environment.system()), Environment.system());
    db = Memory.open(connection, DatabaseOptions.defaults(), keys.schema(1));
  }

  @AfterEach
  void close() {
    db.close();
  }

  /** Holds the batch with the first key back until so many others have committed. */
  private void delayFirstBatch(int others) {
    var committed = new CountDownLatch(others);
    connection.afterEachCommit(request -> committed.countDown());
    connection.beforeEachRequest(
        request -> {
          if (request.ops().stream().anyMatch(op -> op.key().sk().equals(key(0).id() + "#"))) {
            Uninterruptibles.awaitUninterruptibly(committed);
          }
        });
  }

  @Test
  void ofSixteenRacers_fiveGetAKey() {
    var start = new CyclicBarrier(16);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<CompletableFuture<Boolean>> racers =
        keys(0, 16).stream()
            .map(
                key ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          var first = new AtomicBoolean(true);
                          return db.transaction(
                              tx -> {
                                boolean room = tx.query(keys.byTenant, "t").count() < 5;
                                if (first.getAndSet(false)) {
                                  assertDoesNotThrow(() -> start.await());
                                }
                                if (room) {
                                  tx.insert(keys.entity, key);
                                }
                                return room;
                              });
                        },
                        threads))
            .toList();

    assertThat(racers.stream().filter(CompletableFuture::join)).hasSize(5);
    assertThat(db.query(keys.byTenant, "t").count()).isEqualTo(5);
    threads.shutdown();
  }

  @Test
  @Tag("long")
  void writersWithoutPause_doNotStarveAReaderOfTheirGroup() {
    var next = new AtomicInteger();
    var reading = new AtomicBoolean(true);
    ExecutorService threads = Executors.newCachedThreadPool();
    Runnable writer =
        () -> {
          while (reading.get()) {
            db.insert(keys.entity, key(next.getAndIncrement()));
          }
        };
    var writers =
        Stream.generate(() -> CompletableFuture.runAsync(writer, threads)).limit(4).toList();
    try {
      for (int round = 0; round < 5; round++) {
        db.useTransaction(
            tx -> {
              long count =
                  LongStream.generate(tx.query(keys.byTenant, "t")::count)
                      .limit(20)
                      .max()
                      .orElseThrow();
              tx.put(keys.entity, key(-1).in("summary").ranked(count));
            });
      }
    } finally {
      reading.set(false);
      threads.shutdown();
    }

    writers.forEach(CompletableFuture::join);
    assertThat(db.require(keys.entity, key(-1).id()).rank()).isBetween(0L, next.longValue());
  }

  @Test
  void fourBatchesAreInFlight_andListenersHearOnTheCallersThread_inOrder() {
    delayFirstBatch(3);
    List<ApiKey> heard = new ArrayList<>();
    Set<Thread> threads = new HashSet<>();
    db.onChange(
        keys.entity,
        change -> {
          heard.add(change.stored().value());
          threads.add(Thread.currentThread());
        });

    Cost cost = db.costOf(() -> db.insertAll(keys.entity, keys(0, 300)));

    assertThat(heard).isEqualTo(keys(0, 300));
    assertThat(threads).containsExactly(Thread.currentThread());
    assertThat(cost.itemsWritten()).isGreaterThan(900);
  }

  @Test
  void theInput_isReadOnlyAFewBatchesAhead() {
    var written = new AtomicInteger();
    db.onChange(change -> written.incrementAndGet());

    db.insertAll(
        keys.entity,
        Iterables.transform(
            keys(0, 1000),
            key -> {
              assertThat(key.rank() - written.get()).isLessThanOrEqualTo(5 * 33);
              return key;
            }));

    assertThat(written).hasValue(1000);
  }

  @Test
  void theLastValueOfAKeyWins_andTheFirstOfAUniqueValue() {
    List<ApiKey> values = IntStream.range(0, 400).mapToObj(n -> key(n % 45).ranked(n)).toList();
    db.putAll(keys.entity, values);
    assertThat(db.query(keys.byTenant, "t").stream()).isEqualTo(values.subList(355, 400));

    List<ApiKey> twins = new ArrayList<>(keys(100, 300));
    twins.set(60, key(160).withSecret("s101"));
    DatabaseException e = failure(Reason.UNIQUE_VIOLATION, () -> db.insertAll(keys.entity, twins));
    assertThat(e.operation()).hasValue(60);
    assertThat(e.key()).contains(Key.of(key(160).id()));
    assertThat(db.require(keys.bySecret, "s101")).isEqualTo(key(101));
  }

  @Test
  void aValueThatAnEarlierRowFrees_canBeTaken() {
    db.insert(keys.entity, key(0));
    List<ApiKey> values = new ArrayList<>(keys(0, 200));
    values.set(0, key(0).withSecret("new"));
    values.set(40, key(40).withSecret("s0"));
    delayFirstBatch(3);

    assertThat(db.putAll(keys.entity, values)).isEqualTo(new BulkResult(199, 1, 0, 0));
  }

  @Test
  void anInterrupt_endsTheLoad_whileItIsThrottled() {
    Thread caller = Thread.currentThread();
    db.insert(keys.entity, key(999));
    connection
        .atRate(Fault.THROTTLE, 1)
        .beforeEachRequest(
            request -> {
              if (connection.struck(Fault.THROTTLE) > 8) {
                caller.interrupt();
              }
            });

    failure(Reason.INTERRUPTED, () -> db.insertAll(keys.entity, keys(0, 500)));

    assertThat(Thread.interrupted()).isTrue();
  }
}
