package cosmoskv.outbox;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.Database;
import cosmoskv.StoredRow;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One try at a message, on another thread than the one that waits for it. */
final class Handling {
  /** How long an interrupted handler gets to unwind before it is left to itself. */
  private static final Duration UNWINDING = Duration.ofSeconds(1);

  private static final Duration TICK = Duration.ofMillis(20);

  private final Delivery<?> delivery;
  private final BooleanSupplier closed;
  private final Stopwatch watch = Stopwatch.createStarted();
  private final long start;
  private final CountDownLatch ended = new CountDownLatch(1);
  private final FutureTask<Boolean> task;
  private volatile @Nullable Thread thread;
  private volatile @Nullable Ending ending;
  private volatile boolean cancelled;

  /** {@code closed} tells that the consumer will wait no longer. */
  Handling(
      Delivery<?> delivery, String partition, StoredRow row, int number, BooleanSupplier closed) {
    this.delivery = delivery;
    this.closed = closed;
    start = delivery.environment().nanos();
    Database database =
        Delivery.in(delivery.database(), partition).withTimeout(delivery.policy().handlerTimeout());
    task =
        new FutureTask<>(
            () -> {
              thread = Thread.currentThread();
              Ending result = delivery.attempt(database, row, number, this::isWrittenOff);
              ending = result == Ending.Plain.COMMITTED || !isWrittenOff() ? result : null;
              ended.countDown();
            },
            true);
  }

  void startOn(Executor threads) {
    threads.execute(task);
  }

  /** A handler that returns after its interrupt may well have left its work undone. */
  private boolean isWrittenOff() {
    return cancelled || closed.getAsBoolean();
  }

  /** A clock that stands still must not keep a hang from being noticed. */
  Duration age() {
    return Comparators.max(
        watch.elapsed(), Duration.ofNanos(delivery.environment().nanos() - start));
  }

  /** Whether it is time to {@link #cancel} it. */
  boolean isOverdue() {
    return closed.getAsBoolean() || age().compareTo(delivery.policy().handlerTimeout()) >= 0;
  }

  /** Null if it is still at work at this age, or once it is overdue. */
  @Nullable Ending awaitAge(Duration most) {
    while (!Uninterruptibles.awaitUninterruptibly(ended, TICK)) {
      if (isOverdue() || age().compareTo(most) >= 0) {
        return null;
      }
    }
    return ending;
  }

  /** Interrupts the handler. From now on only a commit counts. */
  Ending cancel() {
    var timeout =
        new TimeoutException(
            "The handler took longer than its timeout, " + delivery.policy().handlerTimeout());
    Thread handler = thread;
    if (handler != null) {
      timeout.setStackTrace(handler.getStackTrace());
    }
    Ending verdict = closed.getAsBoolean() ? Ending.Plain.INTERRUPTED : new Ending.Failed(timeout);
    cancelled = true;
    task.cancel(true);
    return Uninterruptibles.awaitUninterruptibly(ended, UNWINDING)
        ? Objects.requireNonNullElse(ending, verdict)
        : verdict;
  }
}
