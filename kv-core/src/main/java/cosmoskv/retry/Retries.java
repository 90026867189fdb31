package cosmoskv.retry;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Call;
import cosmoskv.spi.Environment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Waiting and trying again, within a call's deadline. */
public final class Retries {
  private static final long FIRST_BACKOFF_NANOS = 2_000_000;
  private static final long MAX_BACKOFF_NANOS = 1_000_000_000;

  /** An account that cannot be reached is reported soon, rather than at the deadline. */
  private static final int UNAVAILABLE_TRIES = 4;

  private static final Duration UNAVAILABLE_PATIENCE = Duration.ofSeconds(3);

  private final Environment environment;

  public Retries(Environment environment) {
    this.environment = environment;
  }

  /** Runs a step that did nothing if it throws, again while the backend is overloaded. */
  public <T> T persist(Call call, Supplier<T> step) {
    Duration start = call.elapsed();
    for (int failures = 0, outages = 0; ; failures++) {
      requireAlive(call);
      try {
        return step.get();
      } catch (DatabaseException e) {
        boolean passing =
            switch (e.reason()) {
              case THROTTLED, BUSY -> true;
              case UNAVAILABLE ->
                  ++outages < UNAVAILABLE_TRIES
                      && call.elapsed().minus(start).compareTo(UNAVAILABLE_PATIENCE) < 0;
              default -> false;
            };
        // The service's own figure needs only enough jitter to keep its clients apart.
        Duration wait =
            e.retryAfter().isZero()
                ? backoff(failures + 3 * outages)
                : e.retryAfter().plus(backoff(Math.min(failures, 4)));
        if (!passing || !call.pause(wait)) {
          throw e;
        }
      }
    }
  }

  /** A random wait whose ceiling doubles with each failure. */
  public Duration backoff(int failures) {
    long ceiling = Math.min(MAX_BACKOFF_NANOS, FIRST_BACKOFF_NANOS << Math.min(failures, 20));
    return Duration.ofNanos(1 + Math.floorMod(environment.random(), ceiling));
  }

  /** Throws if the thread is interrupted or the deadline has passed. */
  static void requireAlive(Call call) {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    } else if (call.remaining().isNegative()) {
      throw deadline(call);
    }
  }

  public static boolean lock(ReentrantLock lock, Duration patience) {
    try {
      return lock.tryLock(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  public static DatabaseException deadline(Call call) {
    return new DatabaseException(
        Reason.DEADLINE_EXCEEDED,
        "The call ran out of time after " + call.elapsed().toMillis() + " ms");
  }

  private static DatabaseException interrupted() {
    Thread.currentThread().interrupt();
    return new DatabaseException(Reason.INTERRUPTED, "The thread was interrupted");
  }

  /** Waits, whatever the deadline. */
  public void sleep(Duration time) {
    try {
      environment.sleep(time);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }
}
