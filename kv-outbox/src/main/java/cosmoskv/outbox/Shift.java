package cosmoskv.outbox;

import com.google.common.collect.Comparators;
import cosmoskv.Database;
import cosmoskv.StoredRow;
import cosmoskv.spi.Environment;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The time of one drain. Its last fifth is kept for recording what the handler has done. */
final class Shift {
  /** What the other keys of a long-lived consumer's round wait if its process dies. */
  private static final Duration SHARED_TERM = Duration.ofSeconds(15);

  /** What they wait for a slow handler. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Database database;
  private final Environment environment;
  private final Duration limit;
  private final long start;
  private boolean cutShort;
  private @Nullable Error error;

  /** Tells this drain's claims from all others. */
  final String id;

  /** Where a long-lived consumer's handler runs. Without them it runs on the caller's thread. */
  final @Nullable HandlerThreads threads;

  Shift(Database database, @Nullable HandlerThreads threads) {
    this.database = database;
    this.threads = threads;
    environment = database.options().environment();
    limit = database.options().timeout();
    start = environment.nanos();
    id = environment.ulid();
  }

  Duration elapsed() {
    return Duration.ofNanos(environment.nanos() - start);
  }

  private Duration reserve() {
    return limit.dividedBy(5);
  }

  /** Whether it is too late to begin anything. Ask only when there is something to begin. */
  boolean isOver() {
    cutShort |=
        (threads != null && !threads.canStart())
            || isInterrupted()
            || elapsed().plus(reserve()).compareTo(limit) >= 0;
    return cutShort;
  }

  /** Whether a queue's first row must wait for a message that is still being handled. */
  boolean holdsBack(String partition, StoredRow row) {
    return threads != null && threads.holdsBack(partition, row);
  }

  private static boolean isInterrupted() {
    return Thread.currentThread().isInterrupted();
  }

  /** Tries a message on the caller's thread, with the time that is left. */
  Ending attempt(Delivery<?> delivery, String partition, StoredRow row, int number) {
    boolean late = elapsed().compareTo(reserve()) >= 0;
    Ending ending = delivery.attempt(in(partition), row, number, () -> false);
    if (!(ending instanceof Ending.Failed failed)) {
      return ending;
    } else if (failed.cause() instanceof Error thrown) {
      error = error == null ? thrown : error;
    } else if (isInterrupted()) {
      return Ending.Plain.INTERRUPTED;
    } else if (late && delivery.isTransactional() && Delivery.isOutage(failed.cause())) {
      cutShort = true;
      return Ending.Plain.PUT_OFF;
    }
    return ending;
  }

  /** Throws the first {@code Error} that a handler threw on the caller's thread. */
  void passErrorOn() {
    if (error != null) {
      throw error;
    }
  }

  /** Whether work was left for lack of time, or for an interrupt. */
  boolean wasCutShort() {
    return cutShort || isInterrupted();
  }

  /** Tells when an eighth of the time has passed from now. */
  BooleanSupplier turn() {
    return after(limit.dividedBy(8));
  }

  /** Tells when this time has passed from now. */
  BooleanSupplier after(Duration time) {
    Duration end = elapsed().plus(time);
    return () -> elapsed().compareTo(end) >= 0;
  }

  /**
   * A partition, with the time that is left. After a handler has overrun, there is still the
   * reserve.
   */
  Database in(String partition) {
    return Delivery.in(database, partition)
        .withTimeout(Comparators.max(limit.minus(elapsed()), reserve().plusNanos(1)));
  }

  /**
   * How long a claim on so many messages lasts. A handler that begins in time has a whole timeout
   * at least, up to the longest wait. A long-lived consumer's shared claim may be shorter, as it
   * gives a slow message one of its own.
   */
  Duration claimTerm(int messages) {
    return Comparators.min(
        limit.multipliedBy(2),
        threads != null && messages > 1 ? SHARED_TERM : Storage.LONGEST_WAIT);
  }

  /**
   * How long a round waits for a handler on another thread: well within any claim, and less once
   * others have turned out slow, since their waits add up.
   */
  Duration patience() {
    int halvings = threads == null ? 0 : Math.min(threads.slowCount(), 3);
    return Comparators.min(PATIENCE.dividedBy(1L << halvings), limit.dividedBy(2));
  }
}
