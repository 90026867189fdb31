package cosmoskv.suites.outbox;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.outbox.Orders.APP;
import static cosmoskv.suites.outbox.Orders.OUTBOX;
import static cosmoskv.suites.outbox.Orders.PLACED;
import static cosmoskv.suites.outbox.Orders.drain;
import static cosmoskv.suites.outbox.Orders.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.MoreCollectors;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.outbox.Drained;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.SetAside;
import cosmoskv.outbox.Topic;
import cosmoskv.suites.admin.Lab;
import cosmoskv.suites.outbox.Orders.Placed;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("cosmoskv.suites.outbox.Orders#kinds")
class DeliveryTest {
  private final Lab.Kind kind;
  private final Lab lab;
  private final Database db;
  private final Outbox outbox;
  private final List<Long> seen = new ArrayList<>();

  DeliveryTest(Lab.Kind kind) {
    this.kind = kind;
    lab = new Lab(kind);
    db = lab.start(APP, OUTBOX);
    outbox = Outbox.of(db);
  }

  @AfterEach
  void close() {
    lab.close();
  }

  private Outbox.Handler<Placed> failingOn(long bad) {
    return message -> {
      seen.add(message.value().number());
      if (message.value().number() == bad) {
        throw new IOException("No route \uD800");
      }
    };
  }

  @Test
  void eachConsumerGetsWhatCommitted_inEveryPartition_andThenItIsGone() {
    publish(db, "a", 1);
    publish(db.partition("東京"), "a", 2);
    assertThatThrownBy(
        () ->
            db.useTransaction(
                tx -> {
                  PLACED.publish(tx, "a", new Placed(3, ""));
                  throw new IllegalStateException();
                }));
    List<Message<Placed>> mail = new ArrayList<>();

    assertThat(Outbox.of(db.partition("other")).drain(PLACED, "mail", mail::add))
        .isEqualTo(new Drained(2, 0, 0, true));

    assertThat(mail)
        .map(
            message ->
                message.partition() + message.key() + message.value().number() + message.attempt())
        .containsExactlyInAnyOrder("a11", "東京a21");
    assertThat(mail).map(Message::publishedAt).containsOnly(lab.clock.instant());
    assertThat(drain(db, "mail")).isEmpty();
    assertThat(lab.admin().check().findings()).isEmpty();
    assertThat(drain(db, "stock")).containsExactlyInAnyOrder(1L, 2L);
    assertThat(lab.admin().count("outbox.placed")).isZero();
  }

  @Test
  void aKeyComesInTheOrderOfCommits_whateverTheClocks() {
    FaultyStore slow = lab.connect().next(Fault.COMMIT_LATE);
    failure(Reason.OUTCOME_UNKNOWN, () -> publish(lab.open(slow, APP, OUTBOX), "a", 5));
    lab.clock.advance(Duration.ofMinutes(1));
    publish(db, "a", 1, 2, 3);
    lab.clock.setTime(lab.clock.instant().minus(Duration.ofMinutes(10)));
    publish(db, "a", 4);
    assertThat(drain(db, "mail")).containsExactly(1L, 2L, 3L, 4L);

    slow.deliverLate();

    assertThat(drain(db, "mail")).containsExactly(5L);
    assertThat(drain(db, "stock")).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void aBacklogLongerThanAPage_keepsEachKeysOrder() {
    int batches = kind == Lab.Kind.DYNAMODB ? 7 : 30;
    for (int batch = 0; batch < batches; batch++) {
      long first = 40L * batch;
      publish(db, "hot", LongStream.range(first, first + 20).toArray());
      publish(db, "hot", LongStream.range(first + 20, first + 40).toArray());
      publish(db.partition("p" + batch % 7), "k" + batch % 3, -1 - batch);
    }
    Map<String, List<Long>> byKey = new HashMap<>();

    Drained drained =
        outbox.drain(
            PLACED,
            "mail",
            message ->
                byKey
                    .computeIfAbsent(message.partition() + message.key(), key -> new ArrayList<>())
                    .add(Math.abs(message.value().number())));

    assertThat(drained).isEqualTo(new Drained(41L * batches, 0, 0, true));
    assertThat(byKey)
        .hasSize(1 + Math.min(batches, 21))
        .allSatisfy((key, numbers) -> assertThat(numbers).isSorted());
  }

  @ParameterizedTest
  @EnumSource
  void largeMessages_goAFewAtATime(Form form) {
    int length = (int) Math.min(700_000, lab.connect().limits().itemBytes() * 9 / 10);
    for (int n = 0; n < 24; n++) {
      var message = new Placed(n, "x".repeat(length));
      db.useTransaction(
          tx -> PLACED.publish(tx, message.number() < 12 ? 0 : message.number(), message));
    }

    Drained drained = form.drain(outbox, message -> seen.add(message.value().number()));

    assertThat(drained.finished()).isTrue();
    assertThat(seen).hasSize(24).filteredOn(n -> n < 12).isSorted();
  }

  @Test
  void aFailure_holdsBackOnlyItsKey_forAGrowingWait_andIsThenSetAside() {
    publish(db, "a", 1, 2, 3);
    publish(db, "b", 4);
    Outbox thrice = outbox.withTries(3);

    assertThat(thrice.drain(PLACED, "mail", failingOn(2))).isEqualTo(new Drained(2, 1, 0, true));
    assertThat(seen).containsExactlyInAnyOrder(1L, 2L, 4L);
    assertThat(drain(db, "stock")).hasSize(4);
    seen.clear();
    for (int seconds : List.of(1, 3)) {
      lab.clock.advance(Duration.ofSeconds(seconds).minusMillis(1));
      assertThat(thrice.drain(PLACED, "mail", failingOn(2))).isEqualTo(new Drained(0, 0, 0, true));
      lab.clock.advance(Duration.ofMillis(1));
      thrice.drain(PLACED, "mail", failingOn(2));
    }

    assertThat(seen).containsExactly(2L, 2L, 3L);
    SetAside aside = outbox.setAside().collect(MoreCollectors.onlyElement());
    assertThat(List.of(aside.consumer(), aside.key(), aside.tries(), aside.error()))
        .containsExactly("mail", "a", 3, "java.io.IOException: No route ?");
    publish(db, "a", 5);
    assertThat(outbox.retry(aside)).isTrue();
    assertThat(outbox.discard(aside)).isFalse();
    assertThat(drain(db, "mail")).containsExactly(2L, 5L);
  }

  @Test
  void messagesThatAreRetriedTogether_keepTheirOrder() {
    for (long first : List.of(1, 4)) {
      publish(db, "a", first, first + 1, first + 2);
      outbox
          .withTries(1)
          .drain(
              PLACED,
              "mail",
              message -> {
                throw new IOException();
              });
      lab.clock.advance(Duration.ofMillis(1));
    }
    publish(db, "a", 7);

    assertThat(outbox.setAside().filter(outbox::retry)).hasSize(6);

    assertThat(drain(db, "mail")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);
  }

  @Test
  void aDiscardedMessage_staysForTheOtherConsumers() {
    publish(db.partition("p"), "a", 1);
    outbox.withTries(1).drain(PLACED, "mail", failingOn(1));

    assertThat(outbox.setAside().filter(outbox::discard)).hasSize(1);

    assertThat(outbox.setAside()).isEmpty();
    assertThat(drain(db, "mail")).isEmpty();
    assertThat(drain(db, "stock")).containsExactly(1L);
  }

  @Test
  void drainsShareTheWork_andAStalledOneIsTakenOver() {
    LongStream.range(0, 30).forEach(n -> publish(db, "k" + n, n));
    Database other = lab.open(APP, OUTBOX);
    List<Integer> shares = new ArrayList<>();

    Drained stalled =
        outbox.drain(
            PLACED,
            "mail",
            message -> {
              shares.add(drain(other, "mail").size());
              lab.clock.advance(Duration.ofSeconds(60));
              shares.add(drain(other, "mail").size());
            });

    assertThat(shares).containsExactly(14, 16);
    assertThat(stalled).isEqualTo(new Drained(1, 0, 0, false));
    assertThat(drain(db, "mail")).isEmpty();
  }

  @Test
  void aDrainReturnsInTime_andLetsGoOfWhatItDidNotReach() {
    LongStream.range(0, 10).forEach(n -> publish(db, "k" + n, n));

    Drained drained =
        outbox.drain(PLACED, "mail", message -> lab.clock.advance(Duration.ofSeconds(6)));

    assertThat(drained).isEqualTo(new Drained(4, 0, 0, false));
    assertThat(
            outbox
                .drain(PLACED, "mail", message -> assertThat(message.attempt()).isOne())
                .delivered())
        .isEqualTo(6);
  }

  @Test
  void anInterrupt_endsTheDrain_andIsNoTry() {
    publish(db, "a", 1, 2);

    Drained drained =
        outbox
            .withTries(1)
            .drain(
                PLACED,
                "mail",
                message -> {
                  if (message.value().number() == 2) {
                    throw new InterruptedException();
                  }
                });

    assertThat(Thread.interrupted()).isTrue();
    assertThat(drained).isEqualTo(new Drained(1, 0, 0, false));
    assertThat(drain(db, "mail")).containsExactly(2L);
  }

  @Test
  void aTransactionalHandler_appliesOnce_throughLostRepliesAndTakeovers() {
    Database tenant = db.partition("p");
    LongStream.rangeClosed(1, 40).forEach(n -> publish(tenant, "k" + n % 4, n));
    FaultyStore connection =
        lab.connect()
            .atRate(Fault.DROP_REPLY, 0.3)
            .atRate(Fault.COMMIT_LATE, 0.2)
            .deliverLateAtRate(0.3);
    Outbox.TransactionHandler<Placed> add =
        (tx, message) ->
            tx.increment(
                Write.increment("sums", Key.of("all"), "n", message.value().number())
                    .orStartFrom(Row.of("n", 0)));
    var first = new AtomicBoolean(true);

    while (lab.admin().status().messages().get(0).pending() > 0) {
      Outbox.of(lab.open(connection, APP, OUTBOX))
          .withTries(100)
          .drainInTransactions(
              PLACED,
              "mail",
              (tx, message) -> {
                if (first.getAndSet(false)) {
                  lab.clock.advance(Duration.ofSeconds(60));
                  Outbox.of(db.withTimeout(Duration.ofSeconds(1)))
                      .drainInTransactions(
                          PLACED,
                          "mail",
                          (other, same) -> {
                            add.handle(other, same);
                            lab.clock.advance(Duration.ofMillis(100));
                          });
                }
                add.handle(tx, message);
              });
      lab.clock.advance(Duration.ofHours(1));
    }

    assertThat(tenant.require("sums", Key.of("all")).getLong("n")).isEqualTo(820);
  }

  @Test
  void theLargestMessage_canStillFailAndBeSetAside() {
    int fits = 1;
    for (int step = 1 << 21; step > 0; step /= 2) {
      var message = new Placed(1, "x".repeat(fits + step));
      Throwable end =
          catchThrowable(
              () ->
                  db.useTransaction(
                      tx -> {
                        PLACED.publish(tx, "a", message);
                        throw new IllegalStateException();
                      }));
      fits += end instanceof IllegalStateException ? step : 0;
    }
    var largest = new Placed(1, "x".repeat(fits));
    Topic<Placed> single = Topic.of("single", Placed.class).consumedBy("sorts");
    try (var own = new Lab(kind)) {
      Database alone = own.start(Outbox.schema(1, single));
      alone.useTransaction(tx -> single.publish(tx, "a", largest));
      for (int tries = 0; tries < 2; tries++) {
        Outbox.of(alone)
            .withTries(2)
            .drain(
                single,
                "sorts",
                message -> {
                  throw new IOException("\1".repeat(600));
                });
        own.clock.advance(Duration.ofSeconds(1));
      }

      assertThat(Outbox.of(alone).setAside().filter(Outbox.of(alone)::retry)).hasSize(1);
    }
  }

  @Test
  void aWaitThatAFastClockSet_doesNotFreezeTheKey() {
    Instant now = lab.clock.instant();
    publish(db, "a", 1, 2);
    lab.clock.setTime(now.plus(Duration.ofDays(365)));
    outbox.drain(PLACED, "mail", failingOn(1));
    lab.clock.setTime(now);

    assertThat(drain(db, "mail")).containsExactly(1L, 2L);
  }

  @Test
  void busyKeys_starveNoQuietOnes_whenEveryDrainRunsOutOfTime() {
    assumeTrue(kind != Lab.Kind.DYNAMODB, "Moto is too slow with so many items");
    for (int n = 0; n < 10; n++) {
      publish(db.partition("p" + n), "quiet", n);
    }

    for (int drains = 0; drains < 20; drains++) {
      for (int n = 0; n < 3; n++) {
        publish(db.partition("p" + n), "busy", LongStream.range(100, 120).toArray());
        publish(db.partition("p" + n), "busy", LongStream.range(120, 140).toArray());
      }
      Drained drained =
          outbox.drain(
              PLACED,
              "mail",
              message -> {
                seen.add(message.value().number());
                lab.clock.advance(Duration.ofSeconds(1));
              });
      assertThat(drained.finished()).isFalse();
    }

    assertThat(seen).filteredOn(n -> n < 10).hasSize(10);
  }

  @Test
  void aTransactionThatBeginsTooLateToFinish_isNoTry() {
    publish(db, "a", 1, 2);
    Outbox.TransactionHandler<Placed> slow =
        (tx, message) -> {
          lab.clock.advance(Duration.ofSeconds(9));
          if (message.value().number() == 2) {
            throw new DatabaseException(Reason.THROTTLED, "As a read in the handler may");
          }
        };

    assertThat(outbox.withTries(1).drainInTransactions(PLACED, "mail", slow))
        .isEqualTo(new Drained(1, 0, 0, false));
    assertThat(outbox.withTries(1).drainInTransactions(PLACED, "mail", slow))
        .isEqualTo(new Drained(0, 0, 1, true));
  }

  @Test
  void aDrainThatSpendsItsTimeOnWaitingKeys_returnsUnfinished() {
    assumeTrue(kind != Lab.Kind.DYNAMODB, "Moto is too slow with so many items");
    LongStream.range(0, 200).forEach(n -> publish(db, "k" + n, 1));
    outbox.drain(PLACED, "mail", failingOn(1));
    FaultyStore slow = lab.connect();
    Database other = lab.open(slow, APP, OUTBOX).withTimeout(Duration.ofMillis(500));
    slow.beforeEachRequest(request -> lab.clock.advance(Duration.ofMillis(190)));

    assertThat(Outbox.of(other).drain(PLACED, "mail", failingOn(1)))
        .isEqualTo(new Drained(0, 0, 0, false));
  }

  @Test
  void aLaterCall_addsToAnEarlierOne_orIsRefused() {
    Topic<Placed> mailed = Topic.of("placed", Placed.class).consumedBy("mail");

    assertThat(mailed.consumedBy("stock").consumedBy("mail").consumers())
        .containsExactly("mail", "stock");
    assertThat(failure(Reason.INVALID_SCHEMA, () -> Outbox.schema(1, PLACED, mailed)))
        .hasMessageContaining("placed");
    Topic<Placed> other = Topic.of("other", Placed.class).consumedBy("mail");
    assertThat(failure(Reason.INVALID_SCHEMA, () -> lab.open(OUTBOX, Outbox.schema(1, other))))
        .hasMessageContaining("outbox");

    publish(db, "a", 1);
    Duration time = Duration.ofSeconds(1);
    Outbox once = outbox.withTries(5).withTries(1).withHandlerTimeout(time).withCloseTimeout(time);
    assertThat(once.drain(PLACED, "mail", failingOn(1)).setAside()).isOne();
  }

  @Test
  void mistakes_areNamed() {
    for (Duration bad : List.of(Duration.ZERO, Duration.ofSeconds(-1), Duration.ofDays(366))) {
      assertThat(failure(Reason.INVALID_CONFIGURATION, () -> outbox.withHandlerTimeout(bad)))
          .hasMessageContaining("handler timeout");
      failure(Reason.INVALID_CONFIGURATION, () -> outbox.withCloseTimeout(bad));
    }
    assertThat(failure(Reason.INVALID_QUERY, () -> drain(db, "mial")))
        .hasMessageContainingAll("'mial'", "[mail, stock]");
    assertThat(failure(Reason.UNKNOWN_TABLE, () -> publish(lab.open(APP), "a", 1)))
        .hasMessageContaining("Outbox.schema");
    assertThat(failure(Reason.INVALID_SCHEMA, () -> Outbox.schema(1, Topic.of("t", Placed.class))))
        .hasMessageContaining("consumedBy");
    failure(Reason.INVALID_SCHEMA, () -> PLACED.consumedBy("a b"));
    failure(Reason.INVALID_VALUE, () -> publish(db, "k".repeat(2049), 1));
  }
}
