package cosmoskv.outbox;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.Change;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Subscription;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A long-lived consumer. The less it finds the longer it waits, and a publisher in its own process
 * wakes it. But it first rests for each waiting row that it has read in vain, which bounds the bill
 * of an outage. Its own thread reads and claims, and never runs the handler.
 */
final class Poller implements Subscription {
  private static final Logger LOGGER = LoggerFactory.getLogger(Outbox.class);
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(100);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

  private static final Duration REST_FOR_A_ROW = Duration.ofMillis(40);
  private static final Duration LONGEST_REST = Duration.ofSeconds(30);

  private final Delivery<?> delivery;
  private final Pollers pollers;
  private final Thread thread;
  private final HandlerThreads handlers;
  private final Semaphore news = new Semaphore(0);

  private Poller(Delivery<?> delivery) {
    this.delivery = delivery;
    pollers = Pollers.of(delivery.database());
    String name = "cosmoskv-outbox-" + delivery.topic() + "-" + delivery.consumer();
    thread = new Thread(this::run, name);
    handlers = new HandlerThreads(delivery, name + "-handler", news::release);
  }

  static Poller start(Delivery<?> delivery) {
    var poller = new Poller(delivery);
    poller.pollers.add(poller);
    poller.thread.start();
    return poller;
  }

  @SuppressWarnings("try")
  private void run() {
    try (Subscription ignored = delivery.database().onChange(this::hear)) {
      poll();
    } finally {
      handlers.finish();
      pollers.remove(this);
    }
  }

  private void poll() {
    for (Duration wait = SHORTEST_WAIT; !handlers.isClosing(); ) {
      Duration rest = Duration.ZERO;
      news.drainPermits();
      wait = Comparators.min(wait.multipliedBy(2), LONGEST_WAIT);
      try {
        if (handlers.canStart()) {
          Drain drain = delivery.begin(handlers);
          Drained drained = drain.run();
          long inVain = Math.max(0, drain.waiting() - drained.delivered());
          rest = Comparators.min(REST_FOR_A_ROW.multipliedBy(inVain), LONGEST_REST);
          wait = drained.delivered() > 0 ? SHORTEST_WAIT : wait;
          if (!drained.finished()) {
            news.release();
          }
        }
      } catch (RuntimeException | Error e) {
        Object cause = e instanceof DatabaseException known ? known.reason() : Failures.trace(e);
        if (cause == Reason.CLOSED) {
          stopWithin(Duration.ZERO);
        } else {
          LOGGER.warn("{} goes on, after it met {}", delivery, cause);
        }
        wait = LONGEST_WAIT;
      }
      // Only closing ends a consumer.
      Thread.interrupted();
      if (!handlers.awaitClosing(rest)) {
        var unused = Uninterruptibles.tryAcquireUninterruptibly(news, wait.minus(rest));
      }
    }
  }

  private void hear(Change change) {
    if (change.row().table().equals(delivery.table())
        && !change.deleted()
        && change.row().version().number() == 0) {
      news.release();
    }
  }

  /** Begins no more messages, and interrupts handlers after this time at the latest. */
  void stopWithin(Duration grace) {
    handlers.closeWithin(grace);
    news.release();
  }

  /** Waits for it to stop, and interrupts what is left then. */
  void awaitEnd(Duration most) {
    if (!isOwnThread()) {
      Uninterruptibles.joinUninterruptibly(thread, most);
      handlers.abandon();
    }
  }

  private boolean isOwnThread() {
    return Thread.currentThread().equals(thread) || handlers.includeCurrent();
  }

  @Override
  public void close() {
    stopWithin(delivery.policy().closeTimeout());
    if (!isOwnThread()) {
      Uninterruptibles.joinUninterruptibly(thread);
    }
  }
}
