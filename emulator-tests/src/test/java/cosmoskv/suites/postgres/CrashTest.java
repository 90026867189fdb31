package cosmoskv.suites.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.admin.Admin;
import cosmoskv.localpostgres.Cluster;
import cosmoskv.localpostgres.LocalPostgres;
import cosmoskv.postgres.Postgres;
import cosmoskv.postgres.PostgresConfig;
import cosmoskv.suites.simulation.Jvm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class CrashTest {
  private static final List<Integer> THREADS = List.of(11, 11, 10);
  private static final int KILLS = Integer.getInteger("kills", 3);
  private static final int TRANSFERS_EACH_BETWEEN = 60;

  private final Map<String, Queue<String>> told = new ConcurrentHashMap<>();

  @Test
  void theBank_holds_withThreeProcesses_whileTheServerIsKilled() throws Exception {
    if (Cluster.programs().isEmpty()) {
      Assumptions.abort(LocalPostgres.excuse("No initdb, to make a server that may be killed"));
    }
    try (Cluster server = Cluster.create(true)) {
      Postgres.migrate(server.url(), Site.BANK);
      try (Database db = Postgres.open(server.url(), Site.BANK)) {
        db.insert("tallies", Row.of("id", "transfers", "count", 0));
        IntStream.range(0, Teller.ACCOUNTS)
            .forEach(n -> db.insert("accounts", Site.account("a" + n, Teller.OPENING)));
      }
      runTellers(server);
      verify(server.url());
    }
  }

  private void runTellers(Cluster server) throws Exception {
    List<Process> tellers = new ArrayList<>();
    List<Semaphore> progress = new ArrayList<>();
    List<Thread> listeners = new ArrayList<>();
    try {
      for (int threads : THREADS) {
        Process teller =
            Jvm.running(Teller.class, server.url(), "p" + tellers.size(), Integer.toString(threads))
                .start();
        var done = new Semaphore(0);
        tellers.add(teller);
        progress.add(done);
        listeners.add(
            new Thread(() -> teller.inputReader().lines().forEach(line -> note(line, done))));
      }
      listeners.forEach(Thread::start);
      for (int kill = 0; kill <= KILLS; kill++) {
        for (Semaphore done : progress) {
          assertThat(done.tryAcquire(TRANSFERS_EACH_BETWEEN, 2, TimeUnit.MINUTES)).isTrue();
        }
        if (kill < KILLS) {
          server.kill();
          progress.forEach(Semaphore::drainPermits);
          server.start();
        }
      }
      for (Process teller : tellers) {
        teller.getOutputStream().close();
      }
      for (int i = 0; i < tellers.size(); i++) {
        listeners.get(i).join();
        assertThat(tellers.get(i).waitFor()).isZero();
      }
    } finally {
      tellers.forEach(Process::destroyForcibly);
    }
  }

  private void note(String line, Semaphore done) {
    String[] words = line.split(" ", 2);
    told(words[0]).add(words[1]);
    done.release(words[0].equals("done") ? 1 : 0);
  }

  private Queue<String> told(String word) {
    return told.computeIfAbsent(word, first -> new ConcurrentLinkedQueue<>());
  }

  private void verify(String url) {
    try (Database db = Postgres.open(url, Site.BANK);
        Admin admin = Postgres.admin(PostgresConfig.ofUrl(url))) {
      Map<String, Long> moved = new HashMap<>();
      Set<String> ledger = new HashSet<>();
      db.stream(Query.of("transfers"))
          .forEach(
              row -> {
                ledger.add(row.getString("id"));
                moved.merge(row.getString("from"), -row.getLong("amount"), Long::sum);
                moved.merge(row.getString("to"), row.getLong("amount"), Long::sum);
              });

      assertThat(Sets.difference(Set.copyOf(told("done")), ledger)).as("lost").isEmpty();
      assertThat(Sets.difference(ledger, Set.copyOf(told("done"))))
          .as("not acknowledged")
          .isSubsetOf(told("unknown"));
      assertThat(db.require("tallies", Key.of("transfers")).getLong("count"))
          .isEqualTo(ledger.size());
      assertThat(db.stream(Query.of("accounts", "byBalance")))
          .hasSize(Teller.ACCOUNTS)
          .allSatisfy(
              row ->
                  assertThat(row.getLong("balance"))
                      .isEqualTo(Teller.OPENING + moved.getOrDefault(row.getString("id"), 0L)));
      assertThat(told("audit"))
          .isNotEmpty()
          .containsOnly(Long.toString(Teller.ACCOUNTS * Teller.OPENING));
      assertThat(admin.check().findings()).isEmpty();
      System.out.println("The bank's calls ended as " + Maps.transformValues(told, Queue::size));
    }
  }
}
