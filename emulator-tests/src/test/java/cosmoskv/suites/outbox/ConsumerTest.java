package cosmoskv.suites.outbox;

import static cosmoskv.suites.outbox.Orders.OUTBOX;
import static cosmoskv.suites.outbox.Orders.PLACED;
import static cosmoskv.suites.outbox.Orders.drain;
import static cosmoskv.suites.outbox.Orders.publish;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Subscription;
import cosmoskv.outbox.Outbox;
import cosmoskv.suites.backend.Backend;
import cosmoskv.suites.outbox.Orders.Placed;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Long-lived consumers and publishers on real threads. */
@ParameterizedClass
@MethodSource("backends")
@Timeout(120)
class ConsumerTest {
  private final Database db;

  /** For each publisher and key. Moto copies its table for each transaction. */
  private final int messages;

  ConsumerTest(Backend backend) {
    messages = backend == Backend.DYNAMODB ? 3 : 20;
    db = backend.open(DatabaseOptions.defaults(), OUTBOX);
  }

  static List<Backend> backends() {
    return Boolean.getBoolean("cosmoskv.long")
        ? List.of(Backend.values())
        : List.of(Backend.MEMORY, Backend.SQLITE);
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void threeConsumers_takeEachMessageOnce_inItsKeysOrder_whilePublishersNeverConflict()
      throws InterruptedException {
    Map<String, List<Long>> byKey = new ConcurrentHashMap<>();
    var all = new CountDownLatch(20 * messages);
    Outbox.Handler<Placed> handler =
        message -> {
          byKey
              .computeIfAbsent(
                  message.key() + message.value().note(), key -> new CopyOnWriteArrayList<>())
              .add(message.value().number());
          all.countDown();
        };
    List<Subscription> consumers =
        Stream.generate(() -> Outbox.of(db).consume(PLACED, "mail", handler)).limit(3).toList();
    var bodies = new AtomicInteger();
    ExecutorService threads = Executors.newCachedThreadPool();
    for (String writer : List.of("w", "x", "y", "z")) {
      threads.execute(
          () ->
              LongStream.range(0, 5L * messages)
                  .forEach(
                      n ->
                          db.useTransaction(
                              tx -> {
                                bodies.incrementAndGet();
                                PLACED.publish(tx, n % 5, new Placed(n, writer));
                              })));
    }

    all.await();
    consumers.forEach(Subscription::close);
    threads.shutdown();

    assertThat(bodies).hasValue(20 * messages);
    assertThat(byKey)
        .hasSize(20)
        .allSatisfy((key, numbers) -> assertThat(numbers).hasSize(messages).isSorted());
    assertThat(drain(db, "mail")).isEmpty();
  }

  @Test
  void aHandlerThatThrowsAnInterrupt_hasFailed_andHoldsBackNoOtherKey()
      throws InterruptedException {
    publish(db, "a", 1, 2);
    var second = new CountDownLatch(1);
    Subscription consumer =
        Outbox.of(db)
            .withTries(1)
            .consume(
                PLACED,
                "mail",
                message -> {
                  if (message.value().number() == 1) {
                    throw new InterruptedException();
                  }
                  second.countDown();
                });

    second.await();
    consumer.close();

    assertThat(Outbox.of(db).setAside()).hasSize(1);
  }

  @Test
  void aConsumer_endsWithItsDatabase() throws InterruptedException {
    BlockingQueue<Thread> handling = new LinkedBlockingQueue<>();
    var unused =
        Outbox.of(db)
            .consumeInTransactions(
                PLACED, "mail", (tx, message) -> handling.add(Thread.currentThread()));
    publish(db, "a", 1);
    Thread thread = handling.take();

    db.close();
    thread.join();

    assertThat(thread.getName()).contains("placed", "mail");
  }
}
