package cosmoskv.facts;

import com.azure.cosmos.CosmosException;

/** An account cannot be reached, or a sandbox cannot be made or removed. The message says why. */
public final class SandboxException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SandboxException(String what, Throwable cause) {
    super(what + ": " + describe(cause), cause);
  }

  /** The service's answer if there was one, without the SDK's pages of diagnostics. */
  static String describe(Throwable failure) {
    Throwable cause = failure;
    while (!(cause instanceof CosmosException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause instanceof CosmosException e
        ? e.getStatusCode() + "/" + e.getSubStatusCode() + " " + Expect.shown(e.getShortMessage())
        : Expect.shown(cause.getMessage() == null ? cause : cause.getMessage());
  }
}
