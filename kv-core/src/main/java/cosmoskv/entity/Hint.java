package cosmoskv.entity;

import cosmoskv.mapping.Unfit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a definition says of one component beyond its type.
 *
 * @param column the column that it is stored in, or null for the usual one
 * @param added whether it came after rows of its version were stored
 * @param fallback the value that those rows have
 * @param counter whether it is incremented without a read
 */
record Hint(@Nullable String column, boolean added, @Nullable Object fallback, boolean counter) {
  static final Hint NONE = new Hint(null, false, null, false);

  Hint storedAs(String name) {
    Unfit.require(
        column == null || column.equals(name),
        "a component is renamed twice; give only the name that it was first stored under");
    return new Hint(name, added, fallback, counter);
  }

  Hint addedWith(@Nullable Object value) {
    Unfit.require(
        !added || Objects.deepEquals(fallback, value),
        "a component is added twice, with different defaults");
    return new Hint(column, true, value, counter);
  }

  Hint counting() {
    return new Hint(column, added, fallback, true);
  }
}
