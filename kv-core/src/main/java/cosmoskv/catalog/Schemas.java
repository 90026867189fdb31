package cosmoskv.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Call;

/** Where a session gets its tables. A job pins them; an application's follow the migrations. */
public interface Schemas {
  /** The tables, however old. */
  Tables known(Call call);

  /** The tables as they are stored now. */
  @CanIgnoreReturnValue
  default Tables renew(Call call) {
    return known(call);
  }

  /** Throws {@link Reason#SCHEMA_CHANGED} unless {@code used} may still be relied on. */
  default void confirm(Call call, Tables used) {}
}
