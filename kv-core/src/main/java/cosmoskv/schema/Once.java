package cosmoskv.schema;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import org.jspecify.annotations.Nullable;

/** The parts of a definition that a second call could only overwrite. */
final class Once {
  private Once() {}

  /** Returns {@code given}, unless there is an {@code earlier} value that differs. */
  static <T> T set(@Nullable T earlier, T given, String place, String fault) {
    if (earlier != null && !earlier.equals(given)) {
      throw new DatabaseException(Reason.INVALID_SCHEMA, place + ": " + fault);
    }
    return given;
  }
}
