package cosmoskv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("cosmoskv.cli.Shell#backends")
class OutboxCommandTest {
  record Placed(int number) {}

  private static final Topic<Placed> PLACED =
      Topic.of("placed", Placed.class).consumedBy("mail", "stock");
  private static final Schema SCHEMA = Outbox.schema(1, PLACED);

  @Parameter Shell.Backend backend;
  private Shell shell;
  private Database db;
  private final List<String> ids = new ArrayList<>();

  @BeforeEach
  void publish(@TempDir Path directory) {
    shell = new Shell(backend, directory);
    shell.run("migrate", "--schema", shell.write("outbox.json", SCHEMA.toJson())).succeeds();
    db = shell.open(SCHEMA);
    for (int number = 0; number < 2; number++) {
      var message = new Placed(number);
      db.partition("p").useTransaction(tx -> PLACED.publish(tx, "a", message));
      shell.clock.advance(Duration.ofSeconds(5));
    }
    failAll("mail");
  }

  @AfterEach
  void stop() {
    // Both are null where the backend has no server.
    if (db != null) {
      db.close();
      shell.close();
    }
  }

  private void failAll(String consumer) {
    Outbox.of(db)
        .withTries(1)
        .drain(
            PLACED,
            consumer,
            message -> {
              ids.add(message.id());
              throw new IllegalStateException("down");
            });
  }

  @Test
  void status_showsEachConsumer() {
    assertThat(shell.run("status").lines())
        .contains(
            "Consumer 'mail' of topic 'placed': 0 pending messages; 2 set aside",
            "Consumer 'stock' of topic 'placed': 2 pending messages, the oldest for 10 s: "
                + ids.get(0)
                + " in partition 'p'; 0 set aside");
  }

  @Test
  void messages_areListedRetriedAndDiscarded() {
    assertThat(shell.run("outbox").lines())
        .hasSize(2)
        .first()
        .asString()
        .contains(ids.get(0), "\"tries\":1", "IllegalStateException: down");
    assertThat(shell.run("outbox --partition other").lines()).isEmpty();
    failAll("stock");

    shell.run("outbox --discard " + ids.get(0)).exits(2, "--consumer");
    shell
        .run("outbox --consumer mail --discard " + ids.get(0) + " --retry none")
        .exits(1, "nothing was changed");
    shell.run("outbox --consumer mial").exits(1, "[mail, stock]");
    shell.run("outbox --topic other").exits(1, "[placed]");
    shell
        .run("outbox --consumer mail --discard " + ids.get(0) + " --retry " + ids.get(1))
        .succeeds()
        .says("Retried 1 and discarded 1; 0 messages");
    assertThat(shell.run("outbox --format table").lines()).hasSize(4);
    assertThat(shell.run("outbox --retry-all").lines()).isEmpty();

    List<String> delivered = new ArrayList<>();
    PLACED
        .consumers()
        .forEach(
            consumer ->
                Outbox.of(db)
                    .drain(
                        PLACED,
                        consumer,
                        message -> delivered.add(consumer + message.value().number())));
    assertThat(delivered).containsExactly("mail1", "stock0", "stock1");
  }
}
