package cosmoskv.outbox;

import com.google.common.math.LongMath;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.layer.Bulk;
import cosmoskv.layer.LayerHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What became of some messages of one partition, until it is written to their rows. */
final class Outcomes {
  /** What became of a message. */
  enum Fate {
    DELIVERED,
    FAILED,
    SET_ASIDE,
    GONE,
    /** Its handler is still at work, as a {@link SlowMessage}. */
    RUNNING,
    PUT_OFF,
    INTERRUPTED
  }

  private static final Logger LOGGER = LoggerFactory.getLogger(Outbox.class);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);

  private final Delivery<?> delivery;
  private final List<Bulk.Task<Write>> tasks = new ArrayList<>();

  Outcomes(Delivery<?> delivery) {
    this.delivery = delivery;
  }

  /** Notes the end of a try at a message, which had so many before. */
  @CanIgnoreReturnValue
  Fate add(StoredRow row, int tries, Ending ending) {
    if (ending instanceof Ending.Failed failed) {
      return failed(row, tries + 1, failed.cause());
    }
    return switch ((Ending.Plain) ending) {
      case HANDLED -> {
        tasks.add(Bulk.task(row.key(), row, now -> Optional.ofNullable(now).map(Write::delete)));
        yield Fate.DELIVERED;
      }
      case COMMITTED -> Fate.DELIVERED;
      case GONE -> Fate.GONE;
      case PUT_OFF -> Fate.PUT_OFF;
      case INTERRUPTED -> {
        // It may be why the drain had to be interrupted, so the next one takes it after the others.
        change(row, Storage.shared(tries, delivery.environment().ulid(), 1, null));
        yield Fate.INTERRUPTED;
      }
    };
  }

  private Fate failed(StoredRow row, int tries, Throwable cause) {
    LOGGER.warn(
        "{} failed on message {}, at try {} of {}, with {}",
        delivery,
        Storage.id(row),
        tries,
        delivery.policy().tries(),
        Failures.trace(cause));
    if (tries >= delivery.policy().tries()) {
      return setAside(row, tries, Failures.summary(cause));
    }
    long wait =
        LongMath.saturatedMultiply(FIRST_WAIT.toMillis(), LongMath.saturatedPow(3, tries - 1));
    long due = now() + Math.min(wait, Storage.LONGEST_WAIT.toMillis());
    change(row, Storage.failed(tries, due, Failures.summary(cause)));
    return Fate.FAILED;
  }

  Fate setAside(StoredRow row, int tries, String error) {
    Row changes = Storage.setAside(delivery.topic().name(), row, tries, error, now());
    // The rows behind it go next, so it must leave the queue whoever has claimed it since.
    changeIf(each -> !Storage.isSetAside(each), row, changes);
    return Fate.SET_ASIDE;
  }

  /** Changes a row, unless another process has since. */
  void change(StoredRow row, Row changes) {
    changeIf(each -> each.version().equals(row.version()), row, changes);
  }

  private void changeIf(Predicate<StoredRow> holds, StoredRow row, Row changes) {
    tasks.add(
        Bulk.task(
            row.key(),
            row,
            now ->
                Optional.ofNullable(now).filter(holds).map(each -> Write.update(each, changes))));
  }

  /** Writes them in their order, also for a thread that is interrupted. */
  void write(Database partition) {
    boolean interrupted = Thread.interrupted();
    try {
      Bulk<Write> writer =
          LayerHost.of(partition).bulk(delivery.table(), null, partition.options()::timeout);
      tasks.forEach(writer::add);
      writer.flush();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private long now() {
    return delivery.environment().millis();
  }
}
