package cosmoskv.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Json;
import cosmoskv.Row;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What older releases have changed in a row of a newer version: by the writer's version, the value
 * that each changed column had before. A release that has the step from that version upgrades the
 * row with and without those values, and takes each component in which the results differ. The
 * changes then count as the next version's. Not API.
 */
public final class Pending {
  private static final Pattern LEVEL = Pattern.compile("[1-9]\\d{0,8}");

  private final NavigableMap<Integer, ObjectNode> levels = new TreeMap<>();

  private Pending() {}

  /** Reads a row's {@link Versions#WAS}. */
  @CanIgnoreReturnValue
  public static Pending of(Row row) {
    var pending = new Pending();
    if (row.get(Versions.WAS) instanceof Json json) {
      for (var level : SchemaJson.tree(json.text()).properties()) {
        if (!LEVEL.matcher(level.getKey()).matches()
            || !(level.getValue() instanceof ObjectNode values)) {
          throw Column.fault("'" + Versions.WAS + "' is not as the library wrote it");
        }
        pending.levels.put(Integer.valueOf(level.getKey()), values);
      }
    }
    return pending;
  }

  /** The oldest version that has changed the row, or {@code otherwise} if that is older. */
  public int oldest(int otherwise) {
    return levels.isEmpty() ? otherwise : Math.min(otherwise, levels.firstKey());
  }

  /**
   * Whether an older writer has changed the column, so that its value has yet to go through the
   * steps.
   */
  public boolean has(String column) {
    return levels.values().stream().anyMatch(values -> values.has(column));
  }

  /** Throws unless each value suits its column. */
  public void require(Table table) {
    for (ObjectNode values : levels.values()) {
      table.columns().stream()
          .filter(column -> values.has(column.name()))
          .forEach(
              column -> column.orNull().accept(ValueJson.read(column, values.path(column.name()))));
    }
  }

  /** Notes the value that a writer replaces, unless an earlier one is noted. */
  public void note(int version, String column, @Nullable Object value) {
    level(version).putIfAbsent(column, ValueJson.write(value));
  }

  private ObjectNode level(int version) {
    return levels.computeIfAbsent(version, first -> SchemaJson.object());
  }

  /** The row as it stood before a version's changes to these columns. */
  public Row before(int version, Row row, Collection<Column> columns) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Column column : columns) {
      if (level(version).has(column.name())) {
        values.put(column.name(), ValueJson.read(column, level(version).path(column.name())));
      }
    }
    return row.with(Row.from(values));
  }

  /** Makes a version's changes the next one's. */
  public void lift(int version) {
    level(version)
        .properties()
        .forEach(was -> level(version + 1).putIfAbsent(was.getKey(), was.getValue()));
    levels.remove(version);
  }

  /** Forgets the values of columns that a table no longer has. */
  public void retain(Table table) {
    levels
        .values()
        .forEach(values -> values.retain(Lists.transform(table.columns(), Column::name)));
  }

  /** The value to store in a row of a version, which its own changes leave nothing to do for. */
  public @Nullable Json toJson(int rowVersion) {
    ObjectNode node = SchemaJson.object();
    Maps.filterValues(levels.headMap(rowVersion), values -> !values.isEmpty())
        .forEach((version, values) -> node.set(version.toString(), values));
    return node.isEmpty() ? null : new Json(node.toString());
  }
}
