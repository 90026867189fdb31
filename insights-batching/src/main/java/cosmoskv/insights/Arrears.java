package cosmoskv.insights;

import cosmoskv.Database;
import cosmoskv.Key;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many of one process's events wait in one partition's log.
 *
 * <p>It remembers the id of every so many of them. Once it holds too many, the event that adds the
 * next compacts until the oldest has left the log. So events that outrun compaction are slowed to
 * its pace, and where it keeps up, by whichever process, the cost is a point read for each id.
 */
final class Arrears {
  private static final int EVENTS_PER_MARK = 200;
  private static final int MOST_MARKS = 500;

  private final Deque<String> marks = new ArrayDeque<>();
  private final ReentrantLock turn = new ReentrantLock();
  private int events;

  /** The events since this process last saw to compaction. */
  final AtomicInteger recent = new AtomicInteger();

  /** Counts a log item that has committed, and returns an old one that must go now, or null. */
  private synchronized @Nullable String count(String id) {
    events = (events + 1) % EVENTS_PER_MARK;
    if (events == 0) {
      marks.add(id);
    }
    return marks.size() > MOST_MARKS ? marks.remove() : null;
  }

  /**
   * Counts a log item, and holds the caller up if too many wait, for as long as a call may take.
   */
  void logged(Database database, String id) {
    recent.incrementAndGet();
    String overdue = count(id);
    if (overdue == null) {
      return;
    }
    Budget patience = Budget.ofOneCall(database);
    try {
      if (!turn.tryLock(patience.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    try {
      while (!patience.isSpent() && database.get(Storage.LOG, Key.of(overdue)).isPresent()) {
        Batcher.slice(database);
      }
    } finally {
      turn.unlock();
    }
  }
}
