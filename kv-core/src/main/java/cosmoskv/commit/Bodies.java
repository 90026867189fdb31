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
  /** How many bodies deep the thread is. Setting and removing a value for each would cost more. */
  @SuppressWarnings("ThreadLocalUsage") // Each database has its own.
  private final ThreadLocal<int[]> depth = ThreadLocal.withInitial(() -> new int[1]);

  Bodies() {}

  /** Whether this thread is in a body. */
  public boolean isRunning() {
    return depth.get()[0] > 0;
  }

  public <T extends @Nullable Object> T run(Supplier<T> body) {
    int[] own = depth.get();
    own[0]++;
    try {
      return body.get();
    } finally {
      own[0]--;
    }
  }

  /** The error for a write beside a transaction. */
  public static DatabaseException refusal() {
    return new DatabaseException(
        Reason.OUTSIDE_TRANSACTION,
        "A transaction's body wrote through the Database. That would commit by itself, and again whenever the body is run again. Write through the transaction; for another partition, use tx.afterCommit, or the outbox if it must not be lost");
  }
}
