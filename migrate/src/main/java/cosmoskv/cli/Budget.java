package cosmoskv.cli;

import cosmoskv.Cost;
import cosmoskv.spi.Environment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps an import's reads and writes together to a rate, by a pause after each. */
final class Budget {
  private final double unitsPerSecond;
  private final Environment environment;

  /** When the last pause ended. Time that was not used before it is not saved up. */
  private long since;

  /** The limit is in request units a second, or null for none. */
  Budget(@Nullable Double limit, Environment environment) {
    check(limit);
    unitsPerSecond = limit == null ? Double.POSITIVE_INFINITY : limit;
    this.environment = environment;
    since = environment.nanos();
  }

  static void check(@Nullable Double limit) {
    if (limit != null && (limit.isNaN() || limit <= 0)) {
      throw Failure.wrongCall("--budget must be above zero");
    }
  }

  synchronized void spend(Cost cost) {
    long due = (long) (cost.requestUnits() / unitsPerSecond * 1e9);
    pause(Duration.ofNanos(due - (environment.nanos() - since)));
    since = environment.nanos();
  }

  void pause(Duration time) {
    try {
      if (time.compareTo(Duration.ZERO) > 0) {
        environment.sleep(time);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.of("Interrupted");
    }
  }
}
