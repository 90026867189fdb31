package cosmoskv.outbox;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.spi.Environment;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a topic, with its handler.
 *
 * @param database the default partition
 */
record Delivery<T>(
    Database database, Topic<T> topic, String consumer, Policy policy, Work<T> work) {
  /** Runs the handler on a message. */
  sealed interface Work<T> {
    /** {@code cancelled} tells that the try is written off, whatever the handler does yet. */
    Ending on(Database partition, StoredRow row, Message<T> message, BooleanSupplier cancelled)
        throws Exception;
  }

  record AtLeastOnce<T>(Outbox.Handler<T> handler) implements Work<T> {
    @Override
    public Ending on(
        Database partition, StoredRow row, Message<T> message, BooleanSupplier cancelled)
        throws Exception {
      handler.handle(message);
      return Ending.Plain.HANDLED;
    }
  }

  /** Reads the row after the handler, so that renewing its claim meanwhile is no conflict. */
  record InTransaction<T>(Outbox.TransactionHandler<T> handler) implements Work<T> {
    private static final class Gone extends RuntimeException {
      private static final long serialVersionUID = 1;
    }

    @Override
    public Ending on(
        Database partition, StoredRow row, Message<T> message, BooleanSupplier cancelled) {
      try {
        partition.useTransaction(
            tx -> {
              handler.handle(tx, message);
              if (cancelled.getAsBoolean()) {
                throw new CancellationException();
              } else if (isGone(tx.get(row.table(), row.key()))) {
                throw new Gone();
              }
              tx.delete(row.table(), row.key());
            });
        return Ending.Plain.COMMITTED;
      } catch (RuntimeException e) {
        if (e instanceof Gone || (!isOutage(e) && hasGone(partition, row))) {
          return Ending.Plain.GONE;
        }
        throw e;
      }
    }

    /** A handler may have failed only because another process had just done its work. */
    private static boolean hasGone(Database partition, StoredRow row) {
      try {
        return isGone(partition.get(row.table(), row.key()));
      } catch (DatabaseException e) {
        // The handler's failure stands.
        return false;
      }
    }

    private static boolean isGone(Optional<StoredRow> row) {
      return row.map(Storage::isSetAside).orElse(true);
    }
  }

  Delivery {
    if (!topic.consumers().contains(consumer)) {
      throw topic.fault(
          Reason.INVALID_QUERY,
          "it has no consumer '" + consumer + "'; its consumers are " + topic.consumers());
    }
  }

  /** Whether the database was too busy or too slow. */
  static boolean isOutage(Throwable failure) {
    return failure instanceof DatabaseException known
        && (known.reason().category() == DatabaseException.Category.TRY_LATER
            || known.reason().category() == DatabaseException.Category.IN_DOUBT);
  }

  static Database in(Database root, String partition) {
    return partition.isEmpty() ? root : root.partition(partition);
  }

  boolean isTransactional() {
    return work instanceof InTransaction;
  }

  String table() {
    return Storage.tableOf(topic.name());
  }

  Environment environment() {
    return database.options().environment();
  }

  /** Tries a message on this thread. It throws nothing. */
  Ending attempt(Database partition, StoredRow row, int number, BooleanSupplier cancelled) {
    try {
      var message =
          new Message<>(
              Storage.id(row),
              partition.partitionName(),
              Storage.key(row),
              topic.payload.decode(row),
              Storage.publishedAt(row),
              number);
      return work.on(partition, row, message, cancelled);
    } catch (Throwable e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return new Ending.Failed(e);
    }
  }

  /** Runs one drain on the caller's thread. */
  Drained drain() {
    return begin(null).run();
  }

  /** A drain; {@code threads} is as for a {@link Shift}. */
  Drain begin(@Nullable HandlerThreads threads) {
    topic.requireDeclared(database);
    return new Drain(this, new Shift(database, threads));
  }

  @Override
  public String toString() {
    return "Consumer '" + consumer + "' of topic '" + topic.name() + "'";
  }
}
