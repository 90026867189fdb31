package cosmoskv.benchmarks;

import cosmoskv.benchmarks.ScalarShop.Tuning;
import cosmoskv.sqlite.Sqlite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Transactions a second on SQLite. The systems take short turns, so that they share any noise. */
final class Throughput {
  static final List<Integer> THREADS = List.of(1, 8);

  private Throughput() {}

  /** The workload's name in the results. */
  static String label(Workload workload, int threads) {
    return threads == 1 ? workload.label() : workload.label() + "-" + threads + "-threads";
  }

  static Shop rows(Path file) {
    Sqlite.migrate(file, Schemas.shop());
    return new RowShop(RowShop.DEFAULT, Sqlite.open(file, Schemas.shop()));
  }

  static void measure(Run run) {
    Path directory = run.scratch();
    List<Driver> drivers =
        Stream.of(
                rows(directory.resolve("rows.db")),
                new EntityShop(directory.resolve("entities.db")),
                new JdbcShop(directory.resolve("jdbc.db")),
                new ScalarShop(Tuning.SERIAL, directory),
                new ScalarShop(Tuning.PARALLEL, directory))
            .map(shop -> Driver.filling(shop, run.data(), 5 * Driver.ORDERS))
            .toList();
    Duration turn = Duration.ofMillis(run.size(100, 70));
    int warmUps = run.size(6, 2);
    var samples = new Samples();
    for (int round = 0; round < warmUps + run.size(7, 3); round++) {
      for (int threads : THREADS) {
        for (Workload workload : Workload.values()) {
          for (Driver driver : Samples.inTurn(drivers, round)) {
            Shop shop = driver.shop;
            if (shop.runs(workload) && (threads == 1 || !shop.system().equals(EntityShop.SYSTEM))) {
              double rate = driver.rate(workload, threads, turn);
              if (round >= warmUps) {
                samples.add(label(workload, threads), shop.system(), "tps", rate);
              }
            }
          }
        }
      }
    }
    drivers.forEach(Driver::verify);
    drivers.forEach(Driver::close);
    samples.report();
    samples.reportHighest(
        ScalarShop.SYSTEM, List.of(Tuning.SERIAL.system(), Tuning.PARALLEL.system()));
  }
}
