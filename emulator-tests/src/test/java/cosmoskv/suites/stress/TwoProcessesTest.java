package cosmoskv.suites.stress;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.Database;
import cosmoskv.admin.Admin;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.suites.simulation.Connection;
import cosmoskv.suites.simulation.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class TwoProcessesTest {
  private static final int THREADS_EACH = 4;
  private static final int CALLS_BEFORE_THE_KILL = 200;
  private static final int CALLS_AFTERWARDS = 30;

  @ParameterizedTest(name = "held inside its transaction: {0}")
  @ValueSource(booleans = {true, false})
  void oneSqliteFile_staysStrictlySerializable_whenAProcessIsKilled(
      boolean inMidWrite, @TempDir Path directory) throws Exception {
    Path file = directory.resolve("shared.db");
    var crowd = new Crowd();
    try (KeyValueStore store = Sqlite.store(file)) {
      DatabaseAdapter adapter = KvAdapters.createKvAdapter(store, crowd.options.environment());
      Admin admin = Admin.on(adapter, crowd.options);
      admin.migrate(Crowd.SCHEMAS);
      Database database = Database.open(adapter, crowd.options, Crowd.SCHEMAS);
      var theirs = new CountDownLatch(CALLS_BEFORE_THE_KILL);
      // This process is warm, so it keeps pace with the other rather than crowd it out.
      var turns = new Semaphore(0);

      try (var other = new OtherProcess(file)) {
        Threads.run(
            2 * THREADS_EACH + 1,
            thread -> {
              if (thread < THREADS_EACH) {
                Runnable client = crowd.client(thread, other::perform);
                while (other.isAlive()) {
                  turns.release();
                  client.run();
                  theirs.countDown();
                }
                turns.release(CALLS_AFTERWARDS * THREADS_EACH);
              } else if (thread < 2 * THREADS_EACH) {
                Runnable client = crowd.client(thread, new Connection(database)::perform);
                for (int after = 0; after < CALLS_AFTERWARDS; after += other.isAlive() ? 0 : 1) {
                  turns.acquireUninterruptibly();
                  client.run();
                }
              } else {
                assertThat(Uninterruptibles.awaitUninterruptibly(theirs, 1, TimeUnit.MINUTES))
                    .isTrue();
                if (inMidWrite) {
                  assertThat(other.hangInMidWrite().join()).isEqualTo(true);
                }
                other.close();
              }
            });
      }

      assertThat(theirs.getCount()).isZero();
      assertThat(crowd.count(Outcome.Kind.UNKNOWN)).isGreaterThanOrEqualTo(inMidWrite ? 1 : 0);
      assertThat(store.get(Call.start(), "", List.of(OtherProcess.HALF_WRITTEN))).isEmpty();
      crowd.verify(database);
      assertThat(admin.check().findings()).isEmpty();
    }
  }
}
