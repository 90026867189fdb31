package cosmoskv.benchmarks;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.stream.Stream;

/** The figures as tables, and last their ratios against the targets. */
final class Report {
  private static final String[] BILLED = {
    ReferenceShop.SYSTEM, PlainShop.SYSTEM, RowShop.DEFAULT, RowShop.RELAXED
  };

  private final Results results;

  Report(Results results) {
    this.results = results;
  }

  static String unit() {
    return Account.isLive() ? "Billed RU" : "Modelled RU";
  }

  String text(Run run) {
    return "\n# %s run, seed %d, Java %s, %d cores\n"
            .formatted(
                run.quick() ? "Quick" : "Full",
                run.seed(),
                Runtime.version(),
                Runtime.getRuntime().availableProcessors())
        + table(unit() + " for one operation", "ru", BILLED)
        + table(
            unit() + " with key-only entries",
            "ru",
            RowShop.KEY_ONLY,
            RowShop.DEFAULT,
            ReferenceShop.SYSTEM,
            PlainShop.SYSTEM)
        + table("Round trips for one operation", "roundTrips", BILLED)
        + table(
            "Client CPU, microseconds for one operation",
            "cpuMicros",
            SdkShop.SYSTEM,
            RowShop.DEFAULT)
        + table(
            "Client allocation, KB for one operation",
            "allocatedKB",
            SdkShop.SYSTEM,
            RowShop.DEFAULT)
        + table("JVM start to first row, ms", "millis", SdkShop.SYSTEM, RowShop.DEFAULT)
        + table(
            "Transactions a second on SQLite",
            "tps",
            JdbcShop.SYSTEM,
            ScalarShop.SYSTEM,
            RowShop.DEFAULT,
            EntityShop.SYSTEM)
        + table(
            "Microseconds for a call or a row, at %,d and %,d rows"
                .formatted(Scale.rows(run, Scale.SMALL), Scale.rows(run, Scale.LARGE)),
            "micros",
            Scale.SMALL,
            Scale.LARGE)
        + table("Live heap, MB", "heapMB", Scale.SMALL, Scale.LARGE)
        + table("The command line, ms", "commandMillis", Scale.TINY, Scale.SMALL, Scale.LARGE)
        + table(
            "A backup during 200 writes a second, seconds",
            "backupSeconds",
            Scale.SMALL,
            Scale.LARGE)
        + table("The slowest write, ms", "slowestMillis", Backups.NONE, Scale.SMALL, Scale.LARGE)
        + Targets.table(results);
  }

  private String table(String title, String measure, String... systems) {
    var grid = new Grid(title, Lists.asList("Workload", systems).toArray(String[]::new));
    for (String workload : results.workloads(systems[0], measure)) {
      Stream<Object> values =
          Arrays.stream(systems).map(system -> results.get(workload, system, measure));
      grid.add(Stream.concat(Stream.of(workload), values).toArray());
    }
    return grid.text();
  }
}
