package cosmoskv.suites.outbox;

import static cosmoskv.suites.outbox.Orders.APP;
import static cosmoskv.suites.outbox.Orders.OUTBOX;
import static cosmoskv.suites.outbox.Orders.PLACED;
import static cosmoskv.suites.outbox.Orders.drain;
import static cosmoskv.suites.outbox.Orders.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Subscription;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.SetAside;
import cosmoskv.suites.admin.Lab;
import cosmoskv.suites.outbox.Orders.Placed;
import cosmoskv.testkit.FaultyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Long-lived consumers whose handler throws, dawdles or hangs, on real threads and a manual clock.
 */
@ParameterizedClass
@EnumSource(Form.class)
@Timeout(60)
class SlowHandlerTest {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Form form;
  private final Lab lab = new Lab(Lab.Kind.MEMORY);
  private final Database other = lab.start(APP, OUTBOX);
  private final FaultyStore connection = lab.connect();
  private final Database db = lab.open(connection, APP, OUTBOX);
  private final Outbox outbox = Outbox.of(db);
  private final List<Message<Placed>> begun = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Thread> hanging = new LinkedBlockingQueue<>();
  private final CountDownLatch freed = new CountDownLatch(1);
  private final CountDownLatch interrupted = new CountDownLatch(1);

  SlowHandlerTest(Form form) {
    this.form = form;
  }

  @AfterEach
  void close() {
    freed.countDown();
    db.close();
    lab.close();
  }

  /** Hangs on negative numbers, and returns as if all were well when it is interrupted. */
  private void handle(Message<Placed> message) {
    begun.add(message);
    if (message.value().number() < 0) {
      hanging.add(Thread.currentThread());
      try {
        freed.await();
      } catch (InterruptedException e) {
        interrupted.countDown();
      }
    }
  }

  private List<StoredRow> rows() {
    return other.stream(Query.of("outbox.placed").beginsWith("mail ")).toList();
  }

  private static void until(BooleanSupplier holds) throws InterruptedException {
    while (!holds.getAsBoolean()) {
      Thread.sleep(2);
    }
  }

  /** Waits until the message with this number is claimed for a whole minute from now. */
  private void untilClaimed(long number) throws InterruptedException {
    Long end = lab.clock.millis() + 60_000;
    until(
        () ->
            rows().stream()
                .anyMatch(row -> row.getLong("number") == number && end.equals(row.get("@due"))));
  }

  @Test
  void anError_costsTheOtherKeysNothing() throws InterruptedException {
    LongStream.range(0, 10).forEach(n -> publish(db, "k" + n, n));

    var unused =
        form.consume(
            outbox,
            message -> {
              begun.add(message);
              if (message.key().equals("k3")) {
                throw new NoClassDefFoundError("Mailer");
              }
            });

    until(() -> rows().size() == 1 && rows().get(0).get("@error") != null);
    assertThat(begun).hasSize(10).allMatch(message -> message.attempt() == 1);
    assertThat(rows().get(0).get("@error")).isEqualTo("java.lang.NoClassDefFoundError: Mailer");
  }

  @Test
  void otherKeys_goOnBesideHangs_whoseOwnKeysWait() throws InterruptedException {
    publish(db, "a", -1, 11);
    publish(db, "b", 12, -2, 13);
    LongStream.range(0, 8).forEach(n -> publish(db, "k" + n, n));

    var unused = form.consume(outbox, this::handle);
    for (int hangs = 0; hangs < 2; hangs++) {
      hanging.take();
      lab.clock.advance(PATIENCE);
    }

    until(() -> rows().size() == 4);
    assertThat(begun).hasSize(11);
    assertThat(drain(other, "mail")).isEmpty();
    freed.countDown();
    until(() -> rows().isEmpty());
    assertThat(begun).hasSize(13).allMatch(message -> message.attempt() == 1);
  }

  @Test
  void aLiveConsumer_keepsItsClaim() throws InterruptedException {
    publish(db, "a", 1, -2, 3);
    var unused = form.consume(outbox, this::handle);
    hanging.take();
    lab.clock.advance(PATIENCE);
    untilClaimed(-2);

    for (int renewals = 0; renewals < 10; renewals++) {
      lab.clock.advance(Duration.ofSeconds(30));
      assertThat(drain(other, "mail")).isEmpty();
      untilClaimed(-2);
    }
    freed.countDown();

    until(() -> rows().isEmpty());
    assertThat(begun).map(message -> message.value().number()).containsExactly(1L, -2L, 3L);
  }

  @Test
  void pastItsTimeout_aHandlerIsInterrupted_andHasFailed_evenIfItReturns()
      throws InterruptedException {
    publish(db, "a", -1, 2);
    var unused =
        form.consume(outbox.withTries(1).withHandlerTimeout(Duration.ofSeconds(40)), this::handle);
    hanging.take();

    lab.clock.advance(Duration.ofSeconds(40));

    interrupted.await();
    until(() -> begun.size() == 2);
    assertThat(outbox.setAside())
        .map(SetAside::error)
        .containsExactly(
            "java.util.concurrent.TimeoutException: The handler took longer than its timeout, PT40S");
  }

  @Test
  void closing_waitsForTheMessageInHand() throws InterruptedException {
    publish(db, "a", -1);
    Subscription consumer = form.consume(outbox, this::handle);
    hanging.take();
    var closer = new Thread(consumer::close);
    closer.start();
    until(() -> closer.getState() == Thread.State.WAITING);

    freed.countDown();
    closer.join();

    assertThat(interrupted.getCount()).isOne();
    assertThat(rows()).isEmpty();
  }

  @Test
  void closing_interruptsAHang_andLeavesItsMessageDue_withItsTries() throws InterruptedException {
    publish(db, "a", -1);
    Subscription consumer =
        form.consume(outbox.withCloseTimeout(Duration.ofMillis(1)), this::handle);
    hanging.take();

    consumer.close();

    interrupted.await();
    List<Message<Placed>> again = new ArrayList<>();
    Outbox.of(other).drain(PLACED, "mail", again::add);
    assertThat(again).map(Message::attempt).containsExactly(1);
  }

  @Test
  void aHandlerThatIgnoresItsInterrupt_keepsNoJvm_andCommitsNothing() throws InterruptedException {
    publish(db, "a", 1);
    Subscription consumer =
        outbox
            .withCloseTimeout(Duration.ofMillis(1))
            .consumeInTransactions(
                PLACED,
                "mail",
                (tx, message) -> {
                  hanging.add(Thread.currentThread());
                  Uninterruptibles.awaitUninterruptibly(freed);
                  Thread.interrupted();
                  tx.insert("sums", Row.of("id", "late", "n", 0));
                });
    Thread handler = hanging.take();

    consumer.close();
    freed.countDown();
    handler.join();

    assertThat(handler.isDaemon()).isTrue();
    assertThat(other.count(Query.of("sums"))).isZero();
    assertThat(drain(other, "mail")).containsExactly(1L);
  }

  @Test
  @Tag("long")
  void handlersThatIgnoreTheirInterrupt_takeNoThreadsWithoutEnd() throws InterruptedException {
    LongStream.range(0, 300).forEach(n -> publish(db, "k" + n, n));
    var unused =
        form.consume(
            outbox.withTries(1).withHandlerTimeout(Duration.ofMillis(1)),
            message -> {
              begun.add(message);
              Uninterruptibles.awaitUninterruptibly(freed);
            });

    until(() -> begun.size() >= 256 && outbox.setAside().count() >= begun.size());

    assertThat(begun).hasSize(256);
    freed.countDown();
    until(() -> begun.size() > 256);
  }

  @Test
  void closingTheDatabase_interruptsAHang() throws InterruptedException {
    publish(db, "a", -1);
    var unused = form.consume(outbox, this::handle);
    Thread handler = hanging.take();

    db.close();

    handler.join();
    assertThat(interrupted.getCount()).isZero();
  }

  @Test
  void aHandler_mayCloseItsOwnSubscription() throws InterruptedException {
    var consumer = new CompletableFuture<Subscription>();
    consumer.complete(form.consume(outbox, message -> consumer.join().close()));

    publish(db, "a", 1, 2);

    until(() -> rows().size() == 1);
    consumer.join().close();
    assertThat(drain(other, "mail")).containsExactly(2L);
  }

  /** Both hang, and a process has died on each. */
  private void publishTwoSuspects() {
    publish(other, "a", -1);
    publish(other, "b", -2);
    Row abandoned = Row.of("@claim", lab.clock.ulid(), "@tries", 1);
    rows().forEach(row -> other.useTransaction(tx -> tx.update(row.table(), row.key(), abandoned)));
  }

  @Test
  void twoMessagesThatProcessesDiedOn_neverRunTogether() throws InterruptedException {
    publishTwoSuspects();
    var unused = form.consume(outbox, this::handle);
    hanging.take();
    lab.clock.advance(PATIENCE);

    publish(db, "c", 3);

    until(() -> begun.size() == 2 && rows().size() == 2);
    assertThat(begun.get(1).key()).isEqualTo("c");
    freed.countDown();
    until(() -> rows().isEmpty());
  }

  @Test
  void aSuspectThatHangs_holdsBackAnotherOnlyBriefly() throws InterruptedException {
    publishTwoSuspects();
    var unused = form.consume(outbox, this::handle);
    hanging.take();

    lab.clock.advance(Duration.ofSeconds(8));

    hanging.take();
    assertThat(begun).map(Message::key).containsExactlyInAnyOrder("a", "b");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void aProcessThatDiesBesideASlowMessage_costsItNoTry(int tries) throws InterruptedException {
    publish(db, "a", -1, 2);
    var unused = form.consume(outbox.withTries(tries), this::handle);
    hanging.take();
    lab.clock.advance(PATIENCE);
    until(() -> rows().get(0).get("@claim") instanceof String claim && claim.endsWith(" 1"));

    connection.crashAfter(0);
    lab.clock.advance(Duration.ofSeconds(60));

    List<Message<Placed>> again = new ArrayList<>();
    Outbox.of(other).withTries(tries).drain(PLACED, "mail", again::add);
    assertThat(again)
        .extracting(message -> message.value().number(), Message::attempt)
        .containsExactly(tuple(-1L, 1), tuple(2L, 1));
  }

  @Test
  void aProcessThatDies_costsAMessageThatBeganBesideASlowOneNoTry() throws InterruptedException {
    publish(db, "a", -1);
    var unused = form.consume(outbox.withTries(1), this::handle);
    hanging.take();
    lab.clock.advance(PATIENCE);
    publish(db, "b", -2);
    hanging.take();

    connection.crashAfter(0);
    lab.clock.advance(Duration.ofSeconds(60));

    List<Message<Placed>> again = new ArrayList<>();
    Outbox.of(other).withTries(1).drain(PLACED, "mail", again::add);
    assertThat(again).map(Message::key).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aHealthyHandler_costsTheWritesOfADrain() throws InterruptedException {
    LongStream.range(0, 10).forEach(n -> publish(other, "k" + n % 3, n));
    var writes = new AtomicInteger();
    connection.afterEachCommit(request -> writes.incrementAndGet());

    Subscription consumer = form.consume(outbox, this::handle);
    until(() -> rows().isEmpty());
    consumer.close();

    assertThat(writes).hasValue(form == Form.PLAIN ? 2 : 11);
  }
}
