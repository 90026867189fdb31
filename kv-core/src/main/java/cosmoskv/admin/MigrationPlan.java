package cosmoskv.admin;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * What a migration would do.
 *
 * @param steps each in a sentence, in order; empty if there is nothing to do
 * @param rows how many rows it would rewrite or remove
 * @param itemWrites how many operations on items that takes, index entries included
 * @param requestUnits a rough estimate of what Cosmos DB would charge for them
 * @param waiting how long it would wait for running processes to see its changes
 */
public record MigrationPlan(
    List<String> steps, long rows, long itemWrites, double requestUnits, Duration waiting) {
  /** Copies the list. */
  public MigrationPlan {
    steps = List.copyOf(steps);
  }

  /** The steps, one a line, and the estimate. */
  @Override
  public String toString() {
    String estimate =
        String.format(
            Locale.ROOT,
            "%,d rows, %,d item writes, about %,.0f RU",
            rows,
            itemWrites,
            requestUnits);
    estimate += " on Cosmos DB, " + waiting.toSeconds() + " s of waiting.";
    return steps.isEmpty()
        ? "Nothing to do."
        : String.join("\n", steps) + "\nEstimate: " + estimate;
  }
}
