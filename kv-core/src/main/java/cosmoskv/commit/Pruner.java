package cosmoskv.commit;

import cosmoskv.Json;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Catalog;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Op;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Removes expired rows where the backend has no TTL. There is no scheduler: after a commit, the
 * writer that takes the lease row prunes a bounded number of rows from each table.
 */
final class Pruner {
  private static final String LEASE = "prune";
  private static final int ROWS = 500;
  private static final long USUAL_MILLIS = Duration.ofHours(1).toMillis();
  private static final long BACKLOG_MILLIS = Duration.ofMinutes(1).toMillis();

  /** When this process next looks at the lease. */
  private final AtomicLong due = new AtomicLong();

  void afterWrite(Session writer, List<Op> ops) {
    Engine engine = writer.engine;
    if (engine.root().expiresNatively()) {
      return;
    }
    long now = engine.options().environment().millis();
    long next = due.get();
    if (isDue(next, now)
        && ops.stream().anyMatch(op -> op.table().mayExpire())
        && due.compareAndSet(next, now + BACKLOG_MILLIS)) {
      Session session = writer.in(DatabaseAdapter.DEFAULT_PARTITION, engine.options().timeout());
      Listeners.quietly(
          "Pruning",
          () -> due.set(session.call("prune", () -> "", call -> prune(session, call, now))));
    }
  }

  /** A time too far ahead was set by a clock that has since gone back. */
  private static boolean isDue(long next, long now) {
    return next <= now || next > now + 2 * USUAL_MILLIS;
  }

  /** Returns when to look again. */
  private static long prune(Session session, Call call, long now) {
    DatabaseAdapter root = session.adapter();
    StoredRow lease = Catalog.row(root, call, LEASE);
    long next = lease == null ? 0 : Long.parseLong(lease.getJson("value").text());
    if (!isDue(next, now)) {
      return next;
    }
    Optional<StoredRow> taken = extend(session, call, lease, now + BACKLOG_MILLIS);
    if (taken.isEmpty()) {
      return now + BACKLOG_MILLIS;
    }
    boolean backlog = false;
    for (TableLayout table : session.schemas.renew(call).catalog().tablesAndReceipts()) {
      backlog |= table.mayExpire() && root.prune(call, table, now, ROWS) == ROWS;
    }
    return backlog || extend(session, call, taken.get(), now + USUAL_MILLIS).isEmpty()
        ? now + BACKLOG_MILLIS
        : now + USUAL_MILLIS;
  }

  private static Optional<StoredRow> extend(
      Session session, Call call, @Nullable StoredRow lease, long until) {
    List<Op> ops = List.of(Catalog.set(lease, LEASE, new Json(Long.toString(until))));
    return session.commit(call, tables -> ops).repeat() instanceof WriteResult.Committed committed
        ? committed.rows().get(0)
        : Optional.empty();
  }
}
