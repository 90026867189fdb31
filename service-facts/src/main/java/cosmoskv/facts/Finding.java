package cosmoskv.facts;

/**
 * How a fact fared on an account.
 *
 * @param verdict whether it holds
 * @param reason why it fails or was skipped; empty if it holds
 * @param requestUnits what the account charged for the check's requests for items
 */
public record Finding(Verdict verdict, String reason, double requestUnits) {
  /** A check that met an error, and so could not show its fact, fails too. */
  public enum Verdict {
    HOLDS,
    FAILS,
    SKIPPED
  }
}
