package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.admin.Admin;
import cosmoskv.admin.Progress;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.schema.Schema;
import cosmoskv.sqlite.Sqlite;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** A backup's time and the slowest write meanwhile, where 200 updates arrive each second. */
final class Backups {
  /** The name of the same load without a backup. */
  static final String NONE = "no-backup";

  private static final long INTERVAL_NANOS = 5_000_000;

  /** A thread for each waiting write would slow a busy machine until no write ended in time. */
  private static final int THREADS = 32;

  /** Short, so that the run is. The wait for it is left out of the time. */
  private static final Duration LEASE = Duration.ofMillis(200);

  private Backups() {}

  static void measure(Run run) throws IOException {
    Schema schema = Schemas.shop();
    for (String size : List.of(Scale.SMALL, Scale.LARGE)) {
      Path file = run.scratch().resolve(size + ".db");
      Sqlite.migrate(file, schema);
      measure(run, "sqlite", size, Sqlite.open(file, schema), Sqlite.admin(file));
      try (Account account = Account.simulated(run)) {
        CosmosConfig config = account.config(size).withSchemaLease(LEASE);
        measure(run, "simulator", size, account.open(config, schema), Cosmos.admin(config));
      }
    }
  }

  private static void measure(Run run, String store, String size, Database db, Admin admin) {
    try (admin;
        var shop = new RowShop(size, db)) {
      Data data = run.data();
      int rows = Scale.rows(run, size);
      shop.load(Data.rows(rows, data::order));
      IntConsumer update = n -> shop.update(data.id("o", data.pick(n, rows)), data.time(n));
      Runnable idle = () -> LockSupport.parkNanos(Duration.ofSeconds(4).toNanos());
      // The simulator sorts a container on the first query of each shape, and serves nobody
      // meanwhile.
      slowestDuring(update, () -> admin.backup(run.scratch().resolve("backup")));
      slowestDuring(update, idle);
      if (size.equals(Scale.SMALL)) {
        Figure.report(store, NONE, "slowestMillis", slowestDuring(update, idle));
      }

      var waited = new AtomicReference<>(Duration.ZERO);
      Admin watched =
          admin.withProgress(
              progress -> {
                if (progress.stage() == Progress.Stage.WAITING) {
                  waited.updateAndGet(
                      sum -> sum.plus(LEASE).plus(CosmosLimits.writeHorizon(LEASE)));
                }
              });
      Runnable backup =
          () -> {
            long start = System.nanoTime();
            checkState(watched.backup(run.scratch().resolve("backup")).rows() == rows);
            long nanos = System.nanoTime() - start - requireNonNull(waited.get()).toNanos();
            Figure.report(store, size, "backupSeconds", (double) nanos / 1e9);
          };
      Figure.report(store, size, "slowestMillis", slowestDuring(update, backup));
    }
  }

  /** Writes arrive on time however slow the earlier ones are, and are timed from their arrival. */
  @CanIgnoreReturnValue
  private static double slowestDuring(IntConsumer write, Runnable work) {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    var slowest = new LongAccumulator(Math::max, 0);
    List<CompletableFuture<Void>> all = new ArrayList<>();
    long start = System.nanoTime();
    all.add(CompletableFuture.runAsync(work, threads));
    while (!all.get(0).isDone()) {
      int n = all.size();
      long due = start + n * INTERVAL_NANOS;
      LockSupport.parkNanos(due - System.nanoTime());
      all.add(
          CompletableFuture.runAsync(
              () -> {
                write.accept(n);
                slowest.accumulate(System.nanoTime() - due);
              },
              threads));
    }
    all.forEach(CompletableFuture::join);
    threads.shutdown();
    return (double) slowest.get() / 1e6;
  }
}
