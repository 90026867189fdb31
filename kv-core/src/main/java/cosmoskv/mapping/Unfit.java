package cosmoskv.mapping;

import org.jspecify.annotations.Nullable;

/** Why a type or a value cannot be stored or read. Its message quotes no value. */
public final class Unfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unfit(String fault) {
    super(fault);
  }

  /** A fault with the exception that the application's own code threw. */
  public Unfit(String fault, @Nullable Throwable cause) {
    super(fault, cause);
  }

  public static void require(boolean holds, String fault) {
    if (!holds) {
      throw new Unfit(fault);
    }
  }
}
