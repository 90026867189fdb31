package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.sun.management.ThreadMXBean;
import cosmoskv.benchmarks.Account.Usage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The client's CPU time and allocation for each operation, against the plain SDK sending the same
 * requests. Both are summed over all Java threads, so the SDK's I/O threads count, and the
 * compiler, the collector and the simulator's process do not.
 */
final class Overhead {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Overhead() {}

  static void measure(Run run) throws IOException {
    try (Account account = Account.simulated(run);
        var sdk = Driver.filling(new SdkShop(account), run.data(), Driver.ORDERS);
        var library = Driver.filling(account.shop(), run.data(), Driver.ORDERS)) {
      for (Workload workload : Workload.values()) {
        requireAlike(account, workload, sdk, library);
      }
      int warmUps = run.size(50, 6);
      var samples = new Samples();
      for (int round = 0; round < warmUps + run.size(15, 7); round++) {
        for (Workload workload : Workload.values()) {
          for (Driver driver : Samples.inTurn(List.of(sdk, library), round)) {
            sample(round < warmUps ? new Samples() : samples, driver, workload);
          }
        }
      }
      sdk.verify();
      library.verify();
      samples.report();
    }
  }

  /** The charges tell the consistency of a read, and the trips whether reads go together. */
  private static void requireAlike(Account account, Workload workload, Driver sdk, Driver library) {
    Usage plain = account.usageOf(() -> sdk.repeat(workload, 4));
    Usage ours = account.usageOf(() -> library.repeat(workload, 4));
    checkState(
        plain.isLike(ours)
            && account.roundTripsOf(() -> sdk.repeat(workload, 1))
                == account.roundTripsOf(() -> library.repeat(workload, 1)),
        "The plain SDK no longer sends what the library does for %s: %s, %s",
        workload,
        plain,
        ours);
  }

  private static void sample(Samples samples, Driver driver, Workload workload) {
    int operations = workload == Workload.PAGE ? 20 : 80;
    long[] ids = THREADS.getAllThreadIds();
    long[] nanos = THREADS.getThreadCpuTime(ids);
    long[] bytes = THREADS.getThreadAllocatedBytes(ids);
    driver.repeat(workload, operations);
    String system = driver.shop.system();
    samples.add(
        workload.label(),
        system,
        "cpuMicros",
        growth(nanos, THREADS.getThreadCpuTime(ids)) / 1e3 / operations);
    samples.add(
        workload.label(),
        system,
        "allocatedKB",
        growth(bytes, THREADS.getThreadAllocatedBytes(ids)) / 1024 / operations);
  }

  /** A thread that has ended answers -1. */
  private static double growth(long[] before, long[] after) {
    return IntStream.range(0, before.length)
        .mapToDouble(i -> (double) Math.max(0, after[i] - before[i]))
        .sum();
  }
}
