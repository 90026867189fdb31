package cosmoskv.suites.outbox;

import static cosmoskv.suites.outbox.Orders.APP;
import static cosmoskv.suites.outbox.Orders.OUTBOX;
import static cosmoskv.suites.outbox.Orders.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.MoreCollectors;
import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.outbox.Drained;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.SetAside;
import cosmoskv.suites.admin.Lab;
import cosmoskv.suites.outbox.Orders.Placed;
import cosmoskv.testkit.FaultyStore;
import java.io.UncheckedIOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a handler that throws, dawdles or kills its process costs the other messages of a drain. */
@ParameterizedClass
@EnumSource(Form.class)
class BadHandlerTest {
  private static final String TABLE = "outbox.placed";

  private static final class Killed extends Error {
    private static final long serialVersionUID = 1;
  }

  private final Form form;
  private final Lab lab = new Lab(Lab.Kind.LEASED);
  private final Database db = lab.start(APP, OUTBOX);
  private final Outbox outbox = Outbox.of(db);
  private final List<Message<Placed>> good = new ArrayList<>();

  BadHandlerTest(Form form) {
    this.form = form;
  }

  @AfterEach
  void close() {
    lab.close();
  }

  private List<Long> numbers() {
    return Lists.transform(good, message -> message.value().number());
  }

  /** Runs a new process, and says whether the message with this number killed it. */
  private boolean diesOn(long killer, int tries) {
    FaultyStore connection = lab.connect();
    var dead = new AtomicBoolean();
    try {
      var unused =
          form.drain(
              Outbox.of(lab.open(connection, APP, OUTBOX)).withTries(tries),
              message -> {
                if (dead.get() || message.value().number() == killer) {
                  dead.set(true);
                  connection.crashAfter(0);
                  throw new Killed();
                }
                good.add(message);
              });
      return false;
    } catch (Killed e) {
      return true;
    }
  }

  private int deathsOn(long killer, int tries) {
    int deaths = 0;
    for (; deaths < 100 && diesOn(killer, tries); deaths++) {
      lab.clock.advance(Duration.ofSeconds(60));
    }
    return deaths;
  }

  private void assertRepeatedOnceAtMost_asAttemptOne() {
    assertThat(HashMultiset.create(numbers()).entrySet()).allMatch(each -> each.getCount() <= 2);
    assertThat(good).allMatch(message -> message.attempt() == 1);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 16, 17, 40, 100})
  void aKillerInALongQueue_takesOneDeathMoreThanItsTries(long killer) {
    LongStream.rangeClosed(1, 100).forEach(n -> publish(db, "a", n));

    assertThat(deathsOn(killer, 10)).isEqualTo(11);

    assertThat(numbers().stream().distinct()).hasSize(99).isSorted();
    assertRepeatedOnceAtMost_asAttemptOne();
    assertThat(outbox.setAside())
        .extracting(SetAside::tries, SetAside::error)
        .containsExactly(tuple(10, "Its consumer died or stalled"));
  }

  @Test
  void aKillerAmongRandomKeys_isSetAsideAlone_andCostsNoOtherATry() {
    for (int seed = 0; seed < 25; seed++) {
      var random = new Random(seed);
      int tries = List.of(1, 2, 3, 10).get(random.nextInt(4));
      int keys = 1 + random.nextInt(12);
      int count = 1 + random.nextInt(120);
      for (int n = 0; n < count; n++) {
        int key = random.nextInt(keys);
        publish(db.partition("p" + key % 2), "k" + key, n);
      }
      good.clear();

      assertThat(deathsOn(random.nextInt(count), tries))
          .as("seed %d", seed)
          .isBetween(tries, tries + 1);

      assertThat(numbers().stream().distinct()).as("seed %d", seed).hasSize(count - 1);
      for (int key = 0; key < keys; key++) {
        String name = "k" + key;
        assertThat(
                good.stream()
                    .filter(message -> message.key().equals(name))
                    .map(message -> message.value().number())
                    .distinct())
            .isSorted();
      }
      assertRepeatedOnceAtMost_asAttemptOne();
      assertThat(outbox.setAside().toList()).hasSize(1).allMatch(outbox::discard);
    }
  }

  @Test
  void aKnownKiller_goesAfterTheOtherKeys() {
    publish(db, "killer", 0);
    for (long n = 1; n < 10; n++) {
      assertThat(diesOn(0, 10)).isTrue();
      assertThat(good).hasSize((int) n - 1);
      publish(db, "k" + n, n);
      lab.clock.advance(Duration.ofSeconds(60));
    }
  }

  @Test
  void anError_failsItsMessage_andIsPassedOnAfterTheOtherKeys() {
    LongStream.range(0, 10).forEach(n -> publish(db, "k" + n, n));
    var error = new NoClassDefFoundError("Mailer");

    assertThatThrownBy(
            () ->
                form.drain(
                    outbox,
                    message -> {
                      good.add(message);
                      if (message.key().equals("k3")) {
                        throw error;
                      }
                    }))
        .isSameAs(error);

    assertThat(good).hasSize(10).allMatch(message -> message.attempt() == 1);
    good.clear();
    lab.clock.advance(Duration.ofSeconds(1));
    assertThat(form.drain(outbox, good::add)).isEqualTo(new Drained(1, 0, 0, true));
    assertThat(good).extracting(Message::key, Message::attempt).containsExactly(tuple("k3", 2));
  }

  @Test
  void noOtherDrain_entersAKeyThatIsInHand() {
    LongStream.range(0, 150).forEach(n -> publish(db, "a", n));
    Outbox other = Outbox.of(lab.open(APP, OUTBOX));

    Drained drained = form.drain(outbox, message -> form.drain(other, good::add));

    assertThat(good).isEmpty();
    assertThat(drained).isEqualTo(new Drained(150, 0, 0, true));
  }

  @Test
  void ofTwoDrainsThatReadAKeyAtDifferentLengths_oneGetsIt() {
    publish(db, "a", 1, 2);
    FaultyStore connection = lab.connect();
    Outbox late = Outbox.of(lab.open(connection, APP, OUTBOX));
    var overtaken = new AtomicBoolean();
    connection.beforeEachRequest(
        request -> {
          if (!request.ops().isEmpty() && !overtaken.getAndSet(true)) {
            publish(db, "a", 3);
            assertThat(diesOn(1, 10)).isTrue();
          }
        });

    assertThat(form.drain(late, good::add).delivered()).isZero();

    assertThat(overtaken).isTrue();
    assertThat(good).isEmpty();
  }

  @Test
  void aSlowKey_givesWayToTheOthers() {
    publish(db, "slow", LongStream.range(100, 120).toArray());
    for (int drains = 0; drains < 4; drains++) {
      LongStream.range(0, 5).forEach(n -> publish(db, "k" + n, n));
      good.clear();

      Drained drained =
          form.drain(
              outbox,
              message -> {
                good.add(message);
                lab.clock.advance(Duration.ofSeconds(message.key().equals("slow") ? 6 : 0));
              });

      assertThat(numbers().subList(0, 6)).contains(0L, 1L, 2L, 3L, 4L);
      assertThat(drained).isEqualTo(new Drained(9, 0, 0, false));
    }
  }

  @Test
  void aKeyThatGaveWay_isFinishedInTheSameDrain() {
    publish(db, "a", 1, 2, 3);
    publish(db, "b", 4, 5, 6);

    assertThat(form.drain(outbox, message -> lab.clock.advance(Duration.ofMillis(3900))))
        .isEqualTo(new Drained(6, 0, 0, true));
  }

  @Test
  void aSetAsideMessage_hasItsRootCause_howeverLongTheOuterText() {
    publish(db, "a", 1);

    var unused =
        form.drain(
            outbox.withTries(1),
            message -> {
              throw new IllegalStateException(
                  "x".repeat(900), new UncheckedIOException(new UnknownHostException("mail.test")));
            });

    assertThat(outbox.setAside().collect(MoreCollectors.onlyElement()).error())
        .startsWith("java.lang.IllegalStateException: xxx")
        .endsWith("; caused by java.net.UnknownHostException: mail.test")
        .hasSize(500);
  }

  private static final class Endless extends RuntimeException {
    @Override
    public synchronized Throwable getCause() {
      return new Endless();
    }
  }

  @Test
  void causesWithoutEnd_areNoObstacle() {
    publish(db, "a", 1);

    var unused =
        form.drain(
            outbox.withTries(1),
            message -> {
              throw new Endless();
            });

    assertThat(outbox.setAside()).hasSize(1);
  }

  @Test
  void causesThatFormALoop_areNoObstacle() {
    publish(db, "a", 1);
    var outer = new IllegalStateException("outer");
    outer.initCause(new ArithmeticException("inner").initCause(outer));

    var unused =
        form.drain(
            outbox.withTries(1),
            message -> {
              throw outer;
            });

    assertThat(outbox.setAside())
        .map(SetAside::error)
        .containsExactly(
            "java.lang.IllegalStateException: outer; caused by java.lang.ArithmeticException: inner");
  }

  @Test
  void aClaimWithoutACount_asEarlierReleasesWrite_holdsItsKey_andWasATry() {
    publish(db, "a", 1, 2);
    StoredRow first =
        db.stream(Query.of(TABLE).beginsWith("mail "))
            .filter(row -> row.getLong("number") == 1)
            .collect(MoreCollectors.onlyElement());
    Row claim =
        Row.of("@claim", lab.clock.ulid(), "@due", lab.clock.millis() + 60_000, "@tries", 1);
    db.useTransaction(tx -> tx.update(TABLE, first.key(), claim));

    assertThat(form.drain(outbox, good::add).delivered()).isZero();
    lab.clock.advance(Duration.ofSeconds(60));
    assertThat(form.drain(outbox, good::add).delivered()).isEqualTo(2);

    assertThat(numbers()).containsExactly(1L, 2L);
    assertThat(good).map(Message::attempt).containsExactly(2, 1);
  }
}
