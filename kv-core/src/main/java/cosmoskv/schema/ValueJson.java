package cosmoskv.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column's values as JSON, exactly. A {@code json} value is a string, which keeps its digits. Not
 * API.
 */
public final class ValueJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private ValueJson() {}

  /** A value, or a list of them. */
  public static JsonNode write(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    } else if (value instanceof List<?> list) {
      return NODES.arrayNode().addAll(list.stream().map(ValueJson::write).toList());
    } else if (value instanceof Long number) {
      return NODES.numberNode(number);
    } else if (value instanceof Double number) {
      return NODES.numberNode(number);
    }
    return value instanceof Boolean flag
        ? NODES.booleanNode(flag)
        : NODES.textNode(value.toString());
  }

  /** The value of a column, or one element of it; null for a missing or null node. */
  public static @Nullable Object read(Column column, JsonNode node) {
    if (node.isMissingNode() || node.isNull()) {
      return null;
    } else if (column.multi() && node.isArray()) {
      return Streams.stream(node).map(element -> scalar(column, element)).toList();
    }
    return scalar(column, node);
  }

  private static Object scalar(Column column, JsonNode node) {
    Object value =
        switch (column.type()) {
          case JSON -> node.isTextual() ? new Json(node.textValue()) : null;
          case INTEGER -> node.isInt() || node.isLong() ? node.longValue() : null;
          case NUMBER -> node.isNumber() ? node.doubleValue() : null;
          case BOOLEAN -> node.isBoolean() ? node.booleanValue() : null;
          default -> node.textValue();
        };
    if (value == null) {
      throw new DatabaseException(
              Reason.CANNOT_DECODE, "Column '" + column.name() + "' holds no " + column.type())
          .inColumn(column.name());
    }
    return value;
  }
}
