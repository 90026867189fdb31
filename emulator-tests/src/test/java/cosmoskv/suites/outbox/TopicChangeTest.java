package cosmoskv.suites.outbox;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.outbox.Orders.OUTBOX;
import static cosmoskv.suites.outbox.Orders.PLACED;
import static cosmoskv.suites.outbox.Orders.drain;
import static cosmoskv.suites.outbox.Orders.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Preconditions;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Status;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import cosmoskv.suites.admin.Lab;
import cosmoskv.suites.outbox.Orders.Placed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Pending messages through migrations and backups. */
@ParameterizedClass
@MethodSource("cosmoskv.suites.outbox.Orders#kinds")
class TopicChangeTest {
  record Numbered(long number, String note, String label) {}

  private final Lab lab;
  private final Database db;

  TopicChangeTest(Lab.Kind kind) {
    lab = new Lab(kind);
    db = lab.start(OUTBOX);
  }

  @AfterEach
  void close() {
    lab.close();
  }

  private static <T> List<T> values(Database db, Topic<T> topic, String consumer) {
    List<T> values = new ArrayList<>();
    assertThat(
            Outbox.of(db).drain(topic, consumer, message -> values.add(message.value())).failed())
        .isZero();
    return values;
  }

  @Test
  void aNewConsumer_getsAllThatIsPublishedAfterTheMigration_alsoByThePreviousRelease() {
    publish(db, "a", 1);
    Topic<Placed> next = PLACED.consumedBy("audit");
    Database after = lab.start(Outbox.schema(2, next));
    publish(db, "a", 2);

    assertThat(values(after, next, "audit")).containsExactly(new Placed(2, ""));
    assertThat(drain(after, "mail")).containsExactly(1L, 2L);
  }

  @Test
  void aDroppedConsumer_isALoss_andItsMessagesGoWhenTheMigrationIsFinished() {
    publish(db.partition("p"), "a", 1);
    Schema next = Outbox.schema(2, Topic.of("placed", Placed.class).consumedBy("mail"));
    assertThat(failure(Reason.MIGRATION_REFUSED, () -> lab.admin().migrate(next)))
        .hasMessageContaining("topic:placed.stock");
    var options = MigrationOptions.defaults().allowingLoss("topic:placed.stock");
    lab.admin().migrate(options, next);
    assertThat(lab.admin().status().messages())
        .map(each -> each.consumer() + each.pending())
        .containsExactly("mail1", "stock1");

    lab.admin().migrate(options.finishing(), next);

    assertThat(lab.admin().count("outbox.placed")).isOne();
    assertThat(drain(lab.open(next), "mail")).containsExactly(1L);
  }

  @Test
  void topics_areAddedAndDropped() {
    publish(db, "a", 1);
    Topic<Placed> other = Topic.of("other", Placed.class).consumedBy("mail");
    Schema next = Outbox.schema(2, other);
    lab.admin()
        .migrate(
            MigrationOptions.defaults().allowingLoss("topic:placed", "outbox.placed").finishing(),
            next);
    Database after = lab.open(next);
    after.useTransaction(tx -> other.publish(tx, 7, new Placed(2, "")));

    assertThat(values(after, other, "mail")).containsExactly(new Placed(2, ""));
    assertThat(drain(lab.start(Outbox.schema(3, other, PLACED)), "mail")).isEmpty();
  }

  @Test
  void pendingMessages_evolveAsEntitiesDo_andKeepTheirOrder() {
    publish(db, "a", 1, 2);
    Topic<Numbered> next =
        PLACED.evolve(
            Numbered.class, old -> new Numbered(old.number(), old.note(), "#" + old.number()));
    Database after = lab.start(Outbox.schema(2, next));
    after.useTransaction(tx -> next.publish(tx, "a", new Numbered(3, "", "new")));
    publish(db, "a", 4);
    assertThat(drain(db, "mail")).containsExactly(1L, 2L, 3L, 4L);

    lab.admin().migrate(MigrationOptions.defaults().finishing(), Outbox.schema(2, next));
    Topic<Numbered> trimmed =
        Topic.of("placed", Numbered.class).atVersion(2).consumedBy("mail", "stock");

    assertThat(values(lab.start(Outbox.schema(3, trimmed)), trimmed, "stock"))
        .map(Numbered::label)
        .containsExactly("#1", "#2", "new", "#4");
  }

  @Test
  void anEditedRecord_isRefused() {
    record Edited(String number, String note) {}

    failure(
        Reason.MIGRATION_REFUSED,
        () ->
            lab.admin()
                .migrate(
                    Outbox.schema(
                        2, Topic.of("placed", Edited.class).consumedBy("mail", "stock"))));
  }

  @Test
  void aBackup_keepsPendingMessagesAndTheirOrder_onEveryBackend(@TempDir Path folder) {
    LongStream.rangeClosed(1, 6)
        .forEach(
            n -> {
              publish(db.partition("p"), "a", n);
              lab.clock.setTime(lab.clock.instant().minusSeconds(1));
            });
    Path file = folder.resolve("backup");
    lab.admin().backup(file);

    for (Lab.Kind kind : Lab.Kind.values()) {
      try (var copy = new Lab(kind)) {
        copy.admin().restore(file);
        Database restored = copy.open(OUTBOX);
        publish(restored.partition("p"), "a", 7);
        assertThat(drain(restored, "mail"))
            .as("%s", kind)
            .containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);
      }
    }
  }

  @Test
  void aPartitionRestoredUnderAnotherName_keepsEachKeysOrder(@TempDir Path folder) {
    publish(db.partition("p"), "a", 1, 2, 3);
    Outbox.of(db)
        .withTries(1)
        .drain(
            PLACED,
            "mail",
            message -> {
              Preconditions.checkState(message.value().number() > 1);
              throw new InterruptedException();
            });
    Thread.interrupted();
    Path file = folder.resolve("backup");
    lab.admin().backup(file);
    db.dropPartition("p");

    for (String name : List.of("q", "r", "s", "t")) {
      lab.admin().restorePartition(file, "p", name);
      Database later = lab.open(OUTBOX);
      publish(later.partition(name), "a", 4);
      assertThat(Outbox.of(later).setAside().filter(Outbox.of(later)::retry)).hasSize(1);

      assertThat(drain(later, "mail")).containsExactly(1L, 2L, 3L, 4L);
      assertThat(drain(later, "stock")).containsExactly(1L, 2L, 3L, 4L);
    }
    assertThat(lab.admin().check().findings()).isEmpty();
  }

  @Test
  void aRowWithAnIdOfAnotherForm_isStillCountedAndDelivered() {
    publish(db, "a", 1);
    StoredRow row = db.stream(Query.of("outbox.placed")).findFirst().orElseThrow();
    db.insert("outbox.placed", Row.from(row.asMap()).with("@key", "mail"));

    assertThat(lab.admin().status().messages().get(0).pending()).isEqualTo(2);
    assertThat(drain(db, "mail")).containsExactly(1L, 1L);
  }

  @Test
  void status_showsEachConsumersBacklog() {
    publish(db.partition("p"), "a", 1);
    lab.clock.advance(Duration.ofSeconds(5));
    publish(db, "b", 2);
    Outbox.of(db)
        .withTries(1)
        .drain(PLACED, "stock", message -> Preconditions.checkState(message.key().equals("a")));

    List<Status.Messages> backlogs = lab.admin().status().messages();

    assertThat(backlogs.get(0))
        .extracting(
            Status.Messages::consumer,
            Status.Messages::pending,
            Status.Messages::partition,
            Status.Messages::age)
        .containsExactly("mail", 2L, Optional.of("p"), Duration.ofSeconds(5));
    assertThat(backlogs.get(1))
        .isEqualTo(
            new Status.Messages(
                "placed", "stock", 0, Optional.empty(), Optional.empty(), Duration.ZERO, 1));
  }
}
