package cosmoskv.outbox;

import com.google.common.base.Stopwatch;
import cosmoskv.Database;
import cosmoskv.layer.LayerHost;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The long-lived consumers of one open database, which stop when it is closed. */
final class Pollers implements LayerHost.Resident {
  /** Enough for a handler that is about done. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  /** Enough for the rest to unwind and be recorded, unless the backend is down. */
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

  private final List<Poller> running = new CopyOnWriteArrayList<>();

  static Pollers of(Database database) {
    return LayerHost.of(database).resident(Pollers.class, root -> new Pollers());
  }

  void add(Poller poller) {
    running.add(poller);
  }

  void remove(Poller poller) {
    running.remove(poller);
  }

  @Override
  public void forget(String partition) {}

  @Override
  public void close() {
    Stopwatch watch = Stopwatch.createStarted();
    running.forEach(poller -> poller.stopWithin(GRACE));
    running.forEach(poller -> poller.awaitEnd(LONGEST_CLOSE.minus(watch.elapsed())));
  }
}
