package cosmoskv.outbox;

import com.google.common.util.concurrent.Uninterruptibles;
import cosmoskv.StoredRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * The threads on which a long-lived consumer's handler runs, so that the consumer's own can go on
 * without it. They are daemons: a handler that ignores its interrupt does not keep the JVM.
 */
final class HandlerThreads {
  /** With so many slow messages the fault is hardly theirs, and no more are begun. */
  private static final int MOST_SLOW = 64;

  /** A handler that ignores its interrupt keeps its thread, and there must be an end to those. */
  private static final int MOST_RUNNING = 256;

  private final AtomicInteger running = new AtomicInteger();
  private final Delivery<?> delivery;
  private final Runnable onRoom;
  private final ExecutorService pool;

  /** The partition and key of each slow message, and whether suspects must now wait for it. */
  private final Map<List<String>, BooleanSupplier> slowKeys = new ConcurrentHashMap<>();

  private final Semaphore room = new Semaphore(MOST_SLOW);
  private final CountDownLatch closing = new CountDownLatch(1);
  private final long origin = System.nanoTime();

  /** When handlers are interrupted, in nanoseconds from the origin. */
  private final AtomicLong closeAt = new AtomicLong(Long.MAX_VALUE);

  /** {@code onRoom} hears that a slow message has ended. */
  HandlerThreads(Delivery<?> delivery, String name, Runnable onRoom) {
    this.delivery = delivery;
    this.onRoom = onRoom;
    pool = Executors.newCachedThreadPool(work -> new Member(this, work, name));
  }

  private static final class Member extends Thread {
    final HandlerThreads owner;

    Member(HandlerThreads owner, Runnable work, String name) {
      super(work, name);
      this.owner = owner;
      setDaemon(true);
    }
  }

  boolean includeCurrent() {
    return Thread.currentThread() instanceof Member member && member.owner.equals(this);
  }

  boolean canStart() {
    return !isClosing() && room.availablePermits() > 0 && running.get() < MOST_RUNNING;
  }

  Handling start(String partition, StoredRow row, int number) {
    var handling =
        new Handling(
            delivery, partition, row, number, () -> System.nanoTime() - origin >= closeAt.get());
    handling.startOn(this::runCounted);
    return handling;
  }

  private void runCounted(Runnable handler) {
    running.incrementAndGet();
    pool.execute(
        () -> {
          try {
            handler.run();
          } finally {
            running.decrementAndGet();
          }
        });
  }

  /** Gives a slow message, which was {@code read} so, a thread that sees it to its end. */
  void keep(String partition, StoredRow read, Handling handling, SlowMessage slow) {
    List<String> key = List.of(partition, Storage.key(read));
    Runnable end =
        () -> {
          slowKeys.remove(key);
          room.release();
          onRoom.run();
        };
    room.acquireUninterruptibly();
    slowKeys.put(key, () -> Storage.isClaimed(read) && isShielded(read, handling));
    try {
      pool.execute(
          () -> {
            try {
              slow.run();
            } finally {
              end.run();
            }
          });
    } catch (RuntimeException | Error e) {
      end.run();
      throw e;
    }
  }

  /**
   * Whether a queue's first row must wait for a slow message here. One of its own key may have been
   * refused a claim. And of two that processes died on, the harmless one would lose a try with each
   * of the other's.
   */
  boolean holdsBack(String partition, StoredRow row) {
    return slowKeys.containsKey(List.of(partition, Storage.key(row)))
        || (Storage.isClaimed(row)
            && slowKeys.values().stream().anyMatch(BooleanSupplier::getAsBoolean));
  }

  /** A slow suspect may just hang, so the others wait for it only as it runs short of tries. */
  private boolean isShielded(StoredRow read, Handling handling) {
    int tries = Storage.tries(read);
    return tries + 1 >= delivery.policy().tries()
        || handling.age().toSeconds() < 2 * Math.pow(4, tries);
  }

  int slowCount() {
    return slowKeys.size();
  }

  /** Begins no more messages, and interrupts handlers after this time at the latest. */
  void closeWithin(Duration grace) {
    closeAt.accumulateAndGet(System.nanoTime() - origin + grace.toNanos(), Math::min);
    closing.countDown();
  }

  boolean isClosing() {
    return closing.getCount() == 0;
  }

  /** Says whether closing began within this time. */
  boolean awaitClosing(Duration most) {
    return Uninterruptibles.awaitUninterruptibly(closing, most);
  }

  /** Waits until the slow messages are recorded, and ends the threads. */
  void finish() {
    room.acquireUninterruptibly(MOST_SLOW);
    abandon();
  }

  /** Interrupts whatever still runs. */
  void abandon() {
    pool.shutdownNow();
  }
}
