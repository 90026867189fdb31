package cosmoskv.sqlite;

import static cosmoskv.sqlite.Fixtures.assertFails;
import static cosmoskv.sqlite.Fixtures.creating;
import static cosmoskv.sqlite.Fixtures.keysIn;
import static cosmoskv.sqlite.Fixtures.outsider;
import static cosmoskv.sqlite.Fixtures.prepared;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Call;
import cosmoskv.spi.Environment;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.StoreResult;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

@Timeout(60)
class CommitterTest {
  private static final StoreResult COMMITTED = new StoreResult.Committed(Map.of(), Map.of());

  private Path path;
  private KeyValueStore store;
  private Committer committer;

  /** A write on a thread of its own. */
  private record Writer(Thread thread, CompletableFuture<Object> outcome) {}

  @BeforeEach
  void open(@TempDir Path directory) {
    path = directory.resolve("test.db");
    store = prepared(path);
    committer = new Committer(new SqliteFile(path));
  }

  @AfterEach
  void close() {
    committer.close();
    store.close();
  }

  private static Session.Step<Session, StoreResult> writing(ItemOp... ops) {
    return session -> ItemTable.write(session, "", List.of(ops), null);
  }

  @CanIgnoreReturnValue
  private StoreResult write(Session.Step<Session, StoreResult> work) {
    return committer.write(new Deadline(Call.start()), work);
  }

  /** Starts a write, and returns once it is waiting. Its outcome is a result or a reason. */
  private Writer start(Session.Step<Session, StoreResult> work) {
    var outcome = new CompletableFuture<Object>();
    var thread =
        new Thread(
            () -> {
              try {
                outcome.complete(write(work));
              } catch (DatabaseException e) {
                boolean flagLost =
                    e.reason() == Reason.INTERRUPTED && !Thread.currentThread().isInterrupted();
                outcome.complete(flagLost ? "the interrupt flag was cleared" : e.reason());
              }
            });
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING && !outcome.isDone()) {
      Thread.onSpinWait();
    }
    return new Writer(thread, outcome);
  }

  /** The outcomes of writes that wait for another program's lock, and so form one group. */
  private List<Object> together(List<Session.Step<Session, StoreResult>> writes)
      throws SQLException {
    Connection lock = outsider(path, "BEGIN IMMEDIATE");
    List<Writer> writers = writes.stream().map(this::start).toList();
    lock.close();
    return writers.stream().map(writer -> writer.outcome().join()).toList();
  }

  @Test
  void writesThatWaitShareACommitAndFailAlone() throws SQLException {
    List<String> seenByLast = new ArrayList<>();
    List<Object> outcomes =
        together(
            List.of(
                writing(creating("a")),
                writing(creating("b"), creating("a")),
                session -> {
                  writing(creating("c")).apply(session);
                  throw new IllegalStateException();
                },
                session -> {
                  seenByLast.addAll(keysIn(store));
                  return writing(creating("d")).apply(session);
                }));

    assertThat(outcomes)
        .containsExactly(
            COMMITTED, new StoreResult.Failed(1, false), Reason.BACKEND_FAILURE, COMMITTED);
    assertThat(seenByLast).isEmpty();
    assertThat(keysIn(store)).containsExactly("a", "d");
  }

  @Test
  void firstOfAGroupLeavesNothingWhenItFailsAndTheRestGoOn() throws SQLException {
    write(writing(creating("a")));
    List<Object> outcomes =
        together(
            List.of(
                writing(creating("b"), creating("a")),
                session -> {
                  writing(creating("c")).apply(session);
                  throw new IllegalStateException();
                },
                writing(creating("d"))));

    assertThat(outcomes)
        .containsExactly(new StoreResult.Failed(1, false), Reason.BACKEND_FAILURE, COMMITTED);
    assertThat(keysIn(store)).containsExactly("a", "d");
  }

  private Boolean readsOnWriter(String sk) {
    return committer.readIfIdle(session -> ItemTable.get(session, "", creating(sk).key()) != null);
  }

  @Test
  void idleWriterReadsWhatOthersHaveCommittedAndNoMore() throws SQLException {
    assertThat(readsOnWriter("a")).isNull();
    write(writing(creating("a")));
    assertThat(readsOnWriter("b")).isFalse();

    store.write(Call.start(), "", List.of(creating("b")), null);
    assertThat(readsOnWriter("b")).isTrue();
    try (Connection unused = outsider(path, "BEGIN IMMEDIATE", "DELETE FROM items")) {
      assertThat(readsOnWriter("a")).isTrue();
    }
  }

  @Test
  void busyWriterLendsItsConnectionToNoRead() {
    write(writing(creating("a")));
    List<Boolean> seen = new ArrayList<>();
    write(
        session -> {
          StoreResult result = writing(creating("b")).apply(session);
          seen.add(CompletableFuture.supplyAsync(() -> readsOnWriter("b")).join());
          return result;
        });

    assertThat(seen).containsExactly((Boolean) null);
  }

  @Test
  void writerThatMeetsAReadOnItsConnectionGoesOnAfterIt() {
    write(writing(creating("a")));
    Writer writer = committer.readIfIdle(session -> start(writing(creating("b"))));

    assertThat(writer.outcome().join()).isEqualTo(COMMITTED);
  }

  @Test
  void readThatFailsOnTheWriterLeavesNoTransactionOpen() {
    write(writing(creating("a")));
    Object answer =
        committer.readIfIdle(
            session -> {
              session.update("SAVEPOINT together");
              return session.update("SELECT nothing FROM nowhere");
            });

    assertThat(answer).isNull();
    assertThat(write(writing(creating("b")))).isEqualTo(COMMITTED);
    assertThat(keysIn(store)).containsExactly("a", "b");
  }

  @Test
  void lockedFileIsBusyAtTheDeadlineAndStillReadable() throws SQLException {
    try (Connection unused = outsider(path, "BEGIN IMMEDIATE")) {
      var call = new Call(Environment.system(), Duration.ofMillis(30));
      assertFails(Reason.BUSY, () -> store.write(call, "", List.of(creating("a")), null));

      assertThat(call.remaining()).isNegative();
      assertThat(keysIn(store)).isEmpty();
    }
    store.write(Call.start(), "", List.of(creating("b")), null);
    assertThat(keysIn(store)).containsExactly("b");
  }

  @Test
  void interruptedWritersWriteNothingAndTheNextTakesOver() throws SQLException {
    Connection lock = outsider(path, "BEGIN IMMEDIATE");
    Writer leader = start(writing(creating("a")));
    Writer follower = start(writing(creating("b")));
    Writer last = start(writing(creating("c")));
    for (Writer writer : List.of(follower, leader)) {
      writer.thread().interrupt();
      assertThat(writer.outcome().join()).isEqualTo(Reason.INTERRUPTED);
    }
    lock.close();

    assertThat(last.outcome().join()).isEqualTo(COMMITTED);
    assertThat(keysIn(store)).containsExactly("c");
  }

  @Test
  void writerInterruptedInsideTheCommitHearsThatItCommitted() throws SQLException {
    var victim = new AtomicReference<Thread>();
    Connection lock = outsider(path, "BEGIN IMMEDIATE");
    start(writing(creating("a")));
    Writer writer =
        start(
            session -> {
              victim.get().interrupt();
              return writing(creating("b")).apply(session);
            });
    victim.set(writer.thread());
    lock.close();

    assertThat(writer.outcome().join()).isEqualTo(COMMITTED);
  }

  @Test
  void fullDiskFailsTheWholeGroupAndLeavesTheStoreUsable() throws SQLException {
    List<Object> outcomes =
        together(
            List.of(
                writing(creating("a")),
                session -> {
                  session.run("PRAGMA max_page_count = 1");
                  return writing(creating("b", "x".repeat(100_000))).apply(session);
                }));

    assertThat(outcomes).containsOnly(Reason.PARTITION_FULL);
    write(writing(creating("c")));
    assertThat(keysIn(store)).containsExactly("c");
  }

  @Test
  void failedCommitIsUnknownOnlyForWritesThatItHeld() throws SQLException {
    List<Object> outcomes =
        together(
            List.of(
                session -> {
                  // A deferred foreign key is the one way to make SQLite refuse a COMMIT.
                  for (String sql :
                      List.of(
                          "COMMIT",
                          "PRAGMA foreign_keys = ON",
                          "BEGIN IMMEDIATE",
                          "CREATE TABLE t (k PRIMARY KEY, p REFERENCES t DEFERRABLE INITIALLY DEFERRED)",
                          "INSERT INTO t VALUES (1, 2)")) {
                    session.run(sql);
                  }
                  return writing(creating("a")).apply(session);
                },
                writing(creating("a"))));

    assertThat(outcomes).containsExactly(Reason.OUTCOME_UNKNOWN, Reason.BACKEND_FAILURE);
    assertThat(write(writing(creating("a")))).isEqualTo(COMMITTED);
  }

  @Test
  void commitThatMetAFullDiskHasNotHappenedButAFailedSyncMayHave() {
    var file = new SqliteFile(path);

    assertThat(file.commitFailure(new SQLiteException("", SQLiteErrorCode.SQLITE_FULL)).reason())
        .isEqualTo(Reason.PARTITION_FULL);
    assertThat(
            file.commitFailure(new SQLiteException("", SQLiteErrorCode.SQLITE_IOERR_FSYNC))
                .reason())
        .isEqualTo(Reason.OUTCOME_UNKNOWN);
  }

  @Test
  void closedStoreRefusesReadsAndWrites() {
    store.close();

    assertFails(Reason.CLOSED, () -> keysIn(store));
    assertFails(Reason.CLOSED, () -> store.write(Call.start(), "", List.of(creating("a")), null));
  }
}
