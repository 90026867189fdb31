package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Stored;
import cosmoskv.schema.SchemaChange.Impact;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the previous release does and meets, when the next changes how rows are deleted or read. */
class PreviousReleaseTest {
  record Note(String id, String shelf) {}

  private final Group<Note, String, Void> byShelf = Group.on("byShelf", Note::shelf).guarded();
  private final Entity<Note, String> notes = Entity.of("notes", Note.class, Note::id).with(byShelf);
  private final Releases app = new Releases();

  private static Entity<Note, String> softNotes() {
    return Entity.of("notes", Note.class, Note::id)
        .with(Group.on("byShelf", Note::shelf).guarded())
        .softDeleting();
  }

  @Test
  void onceSoftDeletionIsMigrated_everyDeleteOfThePreviousRelease_leavesATombstone() {
    Database old = app.deploy(notes);
    List<String> ids = List.of("a", "b", "c", "d", "e", "f");
    ids.forEach(id -> old.insert(notes, new Note(id, id)));
    var soft = softNotes();

    // The previous release has just renewed its lease, and no time passes but in the migration.
    app.admin.migrate(app.next(soft));
    old.delete(notes, "a");
    old.delete(notes, "b", old.requireStored(notes, "b").stamp());
    old.transact(notes.deleteOp("c"));
    old.useTransaction(tx -> tx.delete(notes, "d"));
    old.useTransaction(tx -> tx.query(byShelf, "e").deleteAll());
    assertThat(old.query(notes).deleteAll()).isEqualTo(1);

    Database next = app.open(app.connect(), app.next(soft));
    assertThat(next.query(soft).stored().stream()).hasSameSizeAs(ids).allMatch(Stored::deleted);
    assertThat(old.query(notes).count()).isZero();
    assertThat(app.admin.check().findings()).isEmpty();
  }

  @Test
  void aDeleteThatTheMigrationOvertakes_leavesATombstoneToo() {
    Database old = app.deploy(notes);
    old.insert(notes, new Note("a", "a"));
    var soft = softNotes();

    old.withTimeout(Duration.ofHours(1))
        .useTransaction(
            tx -> {
              tx.delete(notes, "a");
              app.admin.migrate(app.next(soft));
            });

    assertThat(app.open(app.connect(), app.next(soft)).getStored(soft, "a"))
        .hasValueSatisfying(stored -> assertThat(stored.deleted()).isTrue());
  }

  enum Two {
    OPEN,
    DONE
  }

  enum Three {
    OPEN,
    DONE,
    HELD
  }

  record Task(String id, Two state) {}

  record Wider(String id, Three state) {}

  record Log(String id, List<List<Two>> states) {}

  record WiderLog(String id, List<List<Three>> states) {}

  @Test
  void aNewConstant_isRatedAndPlannedAsWhatThePreviousReleaseFailsOn() {
    var tasks = Entity.of("tasks", Task.class, Task::id);
    var logs = Entity.of("logs", Log.class, Log::id);
    Database old = app.deploy(tasks, logs);
    var wider = Entity.of("tasks", Wider.class, Wider::id);
    var stepped = tasks.evolve(Wider.class, task -> new Wider(task.id(), Three.OPEN));
    var nested = Entity.of("logs", WiderLog.class, WiderLog::id);

    for (var diff :
        List.of(app.diff(wider, logs), app.diff(stepped, logs), app.diff(tasks, nested))) {
      assertThat(diff.impact()).isEqualTo(Impact.BREAKING);
      assertThat(diff.changes().toString()).contains("previous release will fail", "two deploys");
    }
    assertThat(app.admin.plan(app.next(wider, logs)).toString())
        .contains("previous release will fail", "two deploys");

    app.deploy(wider, logs).insert(wider, new Wider("a", Three.HELD));
    fails(Reason.CANNOT_DECODE, () -> old.query(tasks).page());
  }
}
