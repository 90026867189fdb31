package cosmoskv.schema;

import com.google.common.math.LongMath;
import cosmoskv.DatabaseException;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When rows expire. A row whose column is null never does.
 *
 * @param column an instant column, or an integer one of epoch milliseconds
 * @param duration how long after that time a row lives; zero makes the column the expiry itself
 */
public record Retention(String column, Duration duration) {
  /** The epoch millisecond from which the row is absent, or {@link StoredRow#NEVER}. */
  public long expiryOf(Row row) {
    Object value = row.get(column);
    return (value instanceof String text ? millis(text) : value) instanceof Long dated
        ? LongMath.saturatedAdd(dated, duration.toMillis())
        : StoredRow.NEVER;
  }

  /** Rounded up, so that nothing expires early. Text that is no instant dates nothing. */
  private static @Nullable Long millis(String text) {
    try {
      Instant time = Row.of("", text).get("", Instant.class);
      return LongMath.saturatedAdd(
          LongMath.saturatedMultiply(time.getEpochSecond(), 1000),
          (time.getNano() + 999_999) / 1_000_000);
    } catch (DatabaseException e) {
      return null;
    }
  }
}
