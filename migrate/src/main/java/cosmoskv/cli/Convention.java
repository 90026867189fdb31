package cosmoskv.cli;

import cosmoskv.cli.Literals.Unfit;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which way of writing one column follows, such as day or month first.
 *
 * <p>The user's word decides, or else the column's cells that cannot be read in every way. A cell
 * with several readings is refused while those leave several, or none.
 */
final class Convention<W extends Enum<W>> {
  private final @Nullable W stated;
  private final String advice;

  /** The ways that suit every cell so far. */
  private final Set<W> possible;

  /** The ways in which every cell so far has the value that it was given. */
  private final Set<W> reliedOn;

  /** {@code advice} names the option that states it. */
  Convention(Class<W> ways, @Nullable W stated, String advice) {
    this.stated = stated;
    this.advice = advice;
    possible = EnumSet.allOf(ways);
    reliedOn = EnumSet.allOf(ways);
  }

  /** Takes note of the ways in which a cell can be read. */
  void learn(Set<W> ways) {
    possible.retainAll(ways);
  }

  /** Chooses among a cell's readings; {@code usual} if the column leaves that and others open. */
  <V> V choose(String cell, Map<W, V> readings, @Nullable W usual) throws Unfit {
    if (stated != null) {
      V value = readings.get(stated);
      if (value == null) {
        throw new Unfit("'%s' is not written as the option says (%s)".formatted(cell, advice));
      }
      return value;
    } else if (Collections.disjoint(reliedOn, readings.keySet())) {
      throw new Unfit(
          "'%s' is written another way than earlier cells were read, so those may be wrong. Run again with --replace, and %s"
              .formatted(cell, advice));
    }
    learn(readings.keySet());
    V only = onlyValue(readings, readings.keySet());
    if (only != null) {
      return only;
    }
    V value =
        usual != null && possible.contains(usual)
            ? readings.get(usual)
            : onlyValue(readings, possible);
    if (value == null) {
      throw new Unfit("'%s' can be read in two ways. Say which with %s".formatted(cell, advice));
    }
    reliedOn.removeIf(way -> !value.equals(readings.get(way)));
    return value;
  }

  /** The value that all these ways give, or null. */
  private <V> @Nullable V onlyValue(Map<W, V> readings, Set<W> ways) {
    V value = null;
    for (W way : ways) {
      if (value != null && !value.equals(readings.get(way))) {
        return null;
      }
      value = readings.get(way);
    }
    return value;
  }
}
