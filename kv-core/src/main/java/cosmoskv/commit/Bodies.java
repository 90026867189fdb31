package cosmoskv.commit;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows the threads that are running a transaction's body on one database. A write beside that
 * transaction would commit by itself, and again each time that the body runs.
 */
public final class Bodies {
  @SuppressWarnings("ThreadLocalUsage") // Each database has its own, and no value outlasts a body.
  private final ThreadLocal<@Nullable Boolean> running = new ThreadLocal<>();

  Bodies() {}

  /** Whether this thread is in a body. */
  public boolean isRunning() {
    return running.get() != null;
  }

  public <T extends @Nullable Object> T run(Supplier<T> body) {
    if (isRunning()) {
      return body.get();
    }
    running.set(true);
    try {
      return body.get();
    } finally {
      running.remove();
    }
  }

  /** The error for a write beside a transaction. */
  public static DatabaseException refusal() {
    return new DatabaseException(
        Reason.OUTSIDE_TRANSACTION,
        "A transaction's body wrote through the Database. That would commit by itself, and again whenever the body is run again. Write through the transaction; for another partition, use tx.afterCommit, or the outbox if it must not be lost");
  }
}
