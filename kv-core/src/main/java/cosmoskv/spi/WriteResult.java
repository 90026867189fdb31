package cosmoskv.spi;

import cosmoskv.StoredRow;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How an atomic write ended. Only {@link Committed} changed anything. */
public sealed interface WriteResult {
  /** The position of the op that kept the write from committing; -1 if it committed. */
  default int culprit() {
    return this instanceof Failed failed
        ? failed.op()
        : this instanceof Retry retry ? retry.op() : -1;
  }

  /**
   * Every op took effect.
   *
   * @param rows for each op, the row after it; empty for a delete or a check
   */
  record Committed(List<Optional<StoredRow>> rows) implements WriteResult {}

  /**
   * An op cannot take effect. Where several cannot, any may be named, but a taken key or unique
   * value only if every guard and check before it holds.
   *
   * @param index the unique index, for {@link Cause#UNIQUE_TAKEN}
   */
  record Failed(int op, Cause cause, @Nullable String index) implements WriteResult {}

  /**
   * Another writer got in the way, and the same batch may succeed if it is sent again.
   *
   * @param op the position of the op that met the other writer
   */
  record Retry(int op) implements WriteResult {}

  /** Why an op failed. */
  enum Cause {
    /** A live row has the key. */
    KEY_TAKEN,
    /** A live row has the unique values. */
    UNIQUE_TAKEN,
    /** The row is absent or expired. */
    ABSENT,
    /** The row has another version than the guard. */
    STALE,
    /** A counter would leave its range. */
    OVERFLOW
  }
}
