package cosmoskv.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows and keys as JSON, exactly, for backups and cursors. A {@code json} value is a string, which
 * keeps its white space and digits. Nulls are left out.
 */
public final class RowJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private RowJson() {}

  /** The row's values in the table's columns. */
  public static ObjectNode write(Table table, Row row) {
    ObjectNode node = NODES.objectNode();
    for (Column column : table.columns()) {
      Object value = row.get(column.name());
      if (value != null) {
        node.set(column.name(), node(value));
      }
    }
    return node;
  }

  /** A key as an array. */
  public static JsonNode write(Key key) {
    return node(key.values());
  }

  /** The row in an object, with every column of the table. */
  public static Row row(Table table, JsonNode node) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (Column column : table.columns()) {
      JsonNode value = node.get(column.name());
      values.put(
          column.name(),
          value == null
              ? null
              : column.multi() && value.isArray()
                  ? Streams.stream(value).map(element -> scalar(column, element)).toList()
                  : scalar(column, value));
    }
    return Row.from(values);
  }

  /** The primary key in an array. */
  public static Key key(Table table, JsonNode node) {
    List<Object> values = new ArrayList<>();
    for (String name : table.key()) {
      values.add(scalar(table.column(name).orElseThrow(), node.path(values.size())));
    }
    return new Key(values);
  }

  private static JsonNode node(Object value) {
    if (value instanceof List<?> list) {
      return NODES.arrayNode().addAll(list.stream().map(RowJson::node).toList());
    } else if (value instanceof Long number) {
      return NODES.numberNode(number);
    } else if (value instanceof Double number) {
      return NODES.numberNode(number);
    }
    return value instanceof Boolean flag
        ? NODES.booleanNode(flag)
        : NODES.textNode(value.toString());
  }

  private static Object scalar(Column column, JsonNode node) {
    Object value =
        switch (column.type()) {
          case STRING -> node.textValue();
          case JSON -> node.isTextual() ? new Json(node.textValue()) : null;
          case INTEGER -> node.isInt() || node.isLong() ? node.longValue() : null;
          case NUMBER -> node.isNumber() ? node.doubleValue() : null;
          case BOOLEAN -> node.isBoolean() ? node.booleanValue() : null;
        };
    if (value == null) {
      throw new DatabaseException(
              Reason.CANNOT_DECODE, "Column '" + column.name() + "' holds no " + column.type())
          .inColumn(column.name());
    }
    return value;
  }
}
