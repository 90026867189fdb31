package cosmoskv.insights;

import com.google.common.collect.Comparators;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Environment;
import java.time.Duration;

/** One time limit for many calls to a database. */
final class Budget {
  private static final Duration UNLIMITED = Duration.ofDays(36_500);

  private final Environment environment;
  private final long start;
  private final Duration limit;

  Budget(Database database, Duration limit) {
    this.environment = database.options().environment();
    this.start = environment.nanos();
    this.limit = limit;
  }

  /** No limit but that of each call. */
  static Budget unlimited(Database database) {
    return new Budget(database, UNLIMITED);
  }

  /** The limit of one call. */
  static Budget ofOneCall(Database database) {
    return new Budget(database, database.options().timeout());
  }

  private Duration remaining() {
    return limit.minusNanos(environment.nanos() - start);
  }

  boolean isSpent() {
    return remaining().compareTo(Duration.ZERO) <= 0;
  }

  /** Throws once it is spent. */
  void require() {
    if (isSpent()) {
      throw new DatabaseException(
          Reason.DEADLINE_EXCEEDED,
          "Totals were not up to date after "
              + limit.toMillis()
              + " ms. The work done so far is kept; compact() works off a backlog.");
    }
  }

  /** The time limit of the next call. */
  Duration next(Database database) {
    Duration remaining = remaining();
    require();
    return Comparators.min(remaining, database.options().timeout());
  }

  /** The database for the next call. */
  Database spend(Database database) {
    return database.withTimeout(next(database));
  }
}
