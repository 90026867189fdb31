package cosmoskv.spring;

import static cosmoskv.spring.App.BARE;
import static cosmoskv.spring.App.IN_MEMORY;
import static cosmoskv.spring.App.NOTES;
import static cosmoskv.spring.App.RUNNER;
import static cosmoskv.spring.App.SCHEMA;
import static cosmoskv.spring.App.WRITTEN;
import static cosmoskv.spring.App.publish;
import static cosmoskv.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.memory.Memory;
import cosmoskv.outbox.Outbox;
import cosmoskv.schema.Schema;
import cosmoskv.spi.KeyValueStore;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Timeout(60)
class ConsumersTest {
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private final OutboxConsumer reader =
      OutboxConsumer.of(WRITTEN, "reader", message -> heard.add(message.value().id()));

  private static boolean aConsumerRuns() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("cosmoskv-outbox-written-reader"));
  }

  @Test
  void aConsumer_startsAndStopsWithTheContext_alsoASecondTime() {
    IN_MEMORY
        .withBean(OutboxConsumer.class, () -> reader)
        .run(
            context -> {
              Database db = context.getBean(Database.class);
              publish(db, "a");
              assertThat(heard.take()).isEqualTo("a");

              context.stop();
              assertThat(aConsumerRuns()).isFalse();
              publish(db, "b");
              context.start();
              assertThat(heard.take()).isEqualTo("b");
            });

    assertThat(aConsumerRuns()).isFalse();
  }

  @Test
  void theMessageInHand_isFinishedBeforeTheDatabaseCloses() {
    KeyValueStore store = Memory.store();
    var inHand = new CountDownLatch(1);
    Thread closer = Thread.currentThread();
    var closing = new AtomicBoolean();
    var slow =
        OutboxConsumer.inTransactions(
            WRITTEN,
            "reader",
            (tx, message) -> {
              inHand.countDown();
              // Goes on only once the closing thread waits for it.
              while (!closing.get()
                  || (closer.getState() != Thread.State.TIMED_WAITING && heard.isEmpty())) {
                Thread.onSpinWait();
              }
              tx.insert(NOTES, message.value());
            });

    RUNNER
        .withBean(KeyValueStore.class, () -> store)
        .withBean(OutboxConsumer.class, () -> slow)
        .withPropertyValues("cosmoskv.migrate=true")
        .run(
            context -> {
              publish(context.getBean(Database.class), "a");
              inHand.await();
              closing.set(true);
            });
    heard.add("closed");

    assertThat(Memory.open(store, DatabaseOptions.defaults(), SCHEMA).get(NOTES, "a")).isPresent();
  }

  @Test
  void aProcessThatDoesNotConsume_leavesTheMessages_andTheTriesAreSet() {
    IN_MEMORY
        .withBean(OutboxConsumer.class, () -> reader)
        .withPropertyValues("cosmoskv.outbox.consume=false", "cosmoskv.outbox.tries=1")
        .run(
            context -> {
              publish(context.getBean(Database.class), "a");
              Outbox outbox = context.getBean(Outbox.class);
              outbox.drain(
                  WRITTEN,
                  "reader",
                  message -> {
                    throw new IOException("down");
                  });

              assertThat(aConsumerRuns()).isFalse();
              assertThat(outbox.setAside()).hasSize(1);
            });
  }

  @Test
  void aConsumerThatWouldMissMessages_stopsTheStart_andTheOthers() {
    var first = IN_MEMORY.withBean("first", OutboxConsumer.class, () -> reader);

    assertThat(
            refusal(
                first.withBean(
                    "second",
                    OutboxConsumer.class,
                    () -> OutboxConsumer.of(WRITTEN, "reader", message -> {}))))
        .contains("Two beans are the consumer 'reader' of topic 'written'");
    assertThat(
            refusal(
                first.withBean(
                    "second",
                    OutboxConsumer.class,
                    () -> OutboxConsumer.of(WRITTEN, "raeder", message -> {}))))
        .contains("no consumer 'raeder'");
    assertThat(
            refusal(
                BARE.withPropertyValues("cosmoskv.backend=memory")
                    .withBean(Schema.class, () -> SCHEMA)
                    .withBean(OutboxConsumer.class, () -> reader)))
        .contains("Outbox.schema with that topic");
    assertThat(aConsumerRuns()).isFalse();
  }

  @Test
  void aHandlerThatIsStuck_isInterruptedWhenTheShutdownPhaseEnds() {
    var inHand = new CountDownLatch(1);
    var handler = new AtomicReference<Thread>();
    var stuck =
        OutboxConsumer.of(
            WRITTEN,
            "reader",
            message -> {
              handler.set(Thread.currentThread());
              inHand.countDown();
              new CountDownLatch(1).await();
            });

    IN_MEMORY
        .withConfiguration(AutoConfigurations.of(LifecycleAutoConfiguration.class))
        .withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=10ms")
        .withBean(OutboxConsumer.class, () -> stuck)
        .run(
            context -> {
              publish(context.getBean(Database.class), "a");
              inHand.await();
            });

    Uninterruptibles.joinUninterruptibly(handler.get());
    assertThat(aConsumerRuns()).isFalse();
  }

  @Test
  void aHandlerThatOutlastsItsTimeout_fails() {
    var stuck = OutboxConsumer.of(WRITTEN, "reader", message -> new CountDownLatch(1).await());

    IN_MEMORY
        .withPropertyValues("cosmoskv.outbox.handler-timeout=50ms", "cosmoskv.outbox.tries=1")
        .withBean(OutboxConsumer.class, () -> stuck)
        .run(
            context -> {
              publish(context.getBean(Database.class), "a");
              Outbox outbox = context.getBean(Outbox.class);
              while (outbox.setAside().findAny().isEmpty()) {
                Thread.sleep(5);
              }

              assertThat(outbox.setAside()).allMatch(each -> each.error().endsWith("PT0.05S"));
            });
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void theLog_hasTheClassesAndFramesOfAllCauses_andNoneOfTheirText(CapturedOutput log) {
    IN_MEMORY.run(
        context -> {
          publish(context.getBean(Database.class), "a");
          context
              .getBean(Outbox.class)
              .drain(
                  WRITTEN,
                  "reader",
                  message -> {
                    throw new IllegalStateException("secret", new UnknownHostException("secret"));
                  });
        });

    assertThat(log.getAll())
        .containsSubsequence(
            "java.lang.IllegalStateException",
            "\tat ",
            "ConsumersTest.java",
            "Caused by: java.net.UnknownHostException",
            "ConsumersTest.java")
        .doesNotContain("secret");
  }
}
