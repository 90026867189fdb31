package cosmoskv.layer;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Finds the library's own database or transaction behind any wrappers, which need know nothing of
 * layers. It makes a call that costs nothing, and the object that the call reaches names itself.
 */
public final class LayerProbe {
  private static final ThreadLocal<@Nullable AtomicReference<Object>> REACHED = new ThreadLocal<>();

  private LayerProbe() {}

  static <T> T through(Object wrapper, Class<T> type, Runnable call) {
    var reached = new AtomicReference<>();
    AtomicReference<Object> outer = REACHED.get();
    REACHED.set(reached);
    try {
      call.run();
    } finally {
      REACHED.set(outer);
    }
    Object found = reached.get();
    if (found == null || !type.isInstance(found)) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          wrapper.getClass().getName()
              + " does not pass its calls on to the library's own object, on the caller's thread");
    }
    return type.cast(found);
  }

  /** Answers the probe on this thread, if there is one. */
  public static void reach(Object self) {
    AtomicReference<Object> reached = REACHED.get();
    if (reached != null) {
      reached.set(self);
    }
  }
}
