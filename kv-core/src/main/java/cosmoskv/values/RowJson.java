package cosmoskv.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.Table;
import cosmoskv.schema.ValueJson;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows and keys as JSON, exactly, for backups and cursors. Nulls are left out. */
public final class RowJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private RowJson() {}

  /** The row's values in the table's columns. */
  public static ObjectNode write(Table table, Row row) {
    ObjectNode node = NODES.objectNode();
    for (Column column : table.columns()) {
      Object value = row.get(column.name());
      if (value != null) {
        node.set(column.name(), ValueJson.write(value));
      }
    }
    return node;
  }

  /** A key as an array. */
  public static JsonNode write(Key key) {
    return ValueJson.write(key.values());
  }

  /** The row in an object, with every column of the table. */
  public static Row row(Table table, JsonNode node) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (Column column : table.columns()) {
      values.put(column.name(), ValueJson.read(column, node.path(column.name())));
    }
    return Row.from(values);
  }

  /** The primary key in an array. */
  public static Key key(Table table, JsonNode node) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (String name : table.key()) {
      values.put(name, ValueJson.read(table.column(name).orElseThrow(), node.path(values.size())));
    }
    return table.keyOf(Row.from(values));
  }
}
