package cosmoskv.entity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Row;
import cosmoskv.schema.Fact;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.schema.Upgrade;
import cosmoskv.schema.Versions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An entity's upgrade steps, as migrations and the row API apply them. */
final class Steps implements Upgrade {
  private final Codec<?> latest;
  private final List<Index> indexes;

  /** By definition in force, the codec that its release reads with. */
  private final Map<Table, Codec<?>> running = new MapMaker().weakKeys().makeMap();

  /** Steps for a codec that lets them change any component. */
  Steps(Codec<?> latest, List<Index> indexes) {
    this.latest = latest;
    this.indexes = indexes;
  }

  @Override
  public Row changes(Row row, Table inForce) {
    Codec<?> codec =
        running.computeIfAbsent(inForce, table -> latest.versionIn(table).serving(table));
    Map<String, @Nullable Object> changes = new LinkedHashMap<>(upgrade(codec, row).asMap());
    changes
        .keySet()
        .removeIf(column -> inForce.column(column).isEmpty() || column.equals(Codec.SINGLE));
    if (changes.containsKey(Versions.VERSION)) {
      int oldest = inForce.versions().oldestReaderOf(codec.version().number);
      changes.put(Versions.OLDEST, oldest == 1 ? null : oldest);
    }
    return Row.from(changes);
  }

  @Override
  public void rehearse(Row row, Table inForce) {
    if (inForce.history().stream().anyMatch(Fact::isUnrecorded)) {
      invalidIfUnread(() -> latest.decode(row));
    }
    if (latest.version().number > inForce.versions().latest()) {
      Row stored = row.with(changes(row, inForce));
      Row read = stored.with(upgrade(latest, stored));
      for (Index index : indexes) {
        if (index.columns().stream()
            .anyMatch(
                column ->
                    inForce.column(column).isPresent()
                        && !Objects.equals(stored.get(column), read.get(column)))) {
          String fault =
              "a new version changes its values in access pattern '%s'. That takes two deploys: the version without the pattern, then the pattern";
          throw new DatabaseException(Reason.INVALID_VALUE, fault.formatted(index.name()));
        }
      }
    }
  }

  private static Row upgrade(Codec<?> codec, Row row) {
    return invalidIfUnread(() -> codec.upgrade(row));
  }

  @CanIgnoreReturnValue
  private static <R> R invalidIfUnread(Supplier<R> read) {
    try {
      return read.get();
    } catch (DatabaseException e) {
      throw new DatabaseException(Reason.INVALID_VALUE, requireNonNull(e.getMessage()), e);
    }
  }
}
