package cosmoskv.schema;

import static java.util.Objects.requireNonNull;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.schema.Index.Casing;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks values against a column, and brings them into the form in which they are stored. */
final class ColumnValues {
  private ColumnValues() {}

  static @Nullable Object accept(Column column, @Nullable Object value) {
    if (value == null) {
      require(column.nullable(), "a value is required");
      return null;
    } else if (!column.multi()) {
      return limited(column, scalar(column, value));
    } else if (value instanceof List<?> list) {
      return list.stream().map(element -> limited(column, scalar(column, element))).toList();
    }
    throw Column.fault("expected a list, but got " + kind(value));
  }

  static Object keyValue(Column column, Object given, Casing casing) {
    if (!(given instanceof Key.Prefix prefix)) {
      return requireNonNull(column.rank(scalar(column, given), casing));
    }
    TextForm<?> form = TextForm.of(column.type());
    boolean string = column.type() == ColumnType.STRING;
    require(
        string || column.type() == ColumnType.ENUM || (form != null && form.order() == null),
        "beginsWith takes no " + column.type() + ", which does not sort as text");
    requireUnicode(prefix.text());
    if (casing == Casing.EXACT || !string) {
      return prefix.toString();
    }
    String end = new Key.Prefix(CaseFolding.fold(prefix.text(), casing), prefix.end()).toString();
    return new Key.Ranked(prefix.text(), end);
  }

  private static Object scalar(Column column, @Nullable Object given) {
    Object value = given instanceof Key.Ranked ranked ? ranked.text() : given;
    ColumnType type = column.type();
    TextForm<?> form = TextForm.of(type);
    if (type == ColumnType.STRING && value instanceof String text) {
      requireUnicode(text);
      return text;
    } else if (type == ColumnType.JSON && value instanceof Json json) {
      requireUnicode(json.text());
      requireUnicode(json.compact().text());
      return json;
    } else if (type == ColumnType.NUMBER && value instanceof Double number) {
      if (!Double.isFinite(number)) {
        throw Column.fault(number + " cannot be stored");
      }
      return number;
    } else if (type == ColumnType.NUMBER && value instanceof Long whole) {
      require(
          new BigDecimal(whole.doubleValue()).compareTo(BigDecimal.valueOf(whole)) == 0,
          "a number column would round this integer");
      return whole.doubleValue();
    } else if ((type == ColumnType.INTEGER && value instanceof Long)
        || (type == ColumnType.BOOLEAN && value instanceof Boolean)) {
      return requireNonNull(value);
    } else if (type == ColumnType.ENUM && (value instanceof String || value instanceof Enum)) {
      String name =
          value instanceof Enum<?> constant ? constant.name() : (String) requireNonNull(value);
      if (!column.constants().contains(name)) {
        throw Column.fault("expected one of " + column.constants());
      }
      return name;
    } else if (form != null && value != null && form.type().isInstance(value)) {
      return form.write(value);
    } else if (form != null && (value instanceof String || value instanceof Number)) {
      // Bytes alone could mistake the digits of a number for their text.
      if (value instanceof String || type != ColumnType.BYTES) {
        return form.write(form.read(requireNonNull(value).toString()));
      }
    }
    throw Column.fault("expected " + type + ", but got " + kind(value));
  }

  private static Object limited(Column column, Object value) {
    if (column.maxLength() > 0) {
      String text = value.toString();
      int length = text.codePointCount(0, text.length());
      if (length > column.maxLength()) {
        throw Column.fault(
            "the value has " + length + " characters, and maxLength is " + column.maxLength());
      }
    } else if (column.counter()
        && value instanceof Long count
        && (count > Column.MAX_COUNTER || count < -Column.MAX_COUNTER)) {
      throw new DatabaseException(
          Reason.COUNTER_OVERFLOW, "a counter must stay within ±" + Column.MAX_COUNTER);
    }
    return value;
  }

  private static void requireUnicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        require(
            StandardCharsets.UTF_8.newEncoder().canEncode(text),
            "the text has a lone surrogate, so it is not Unicode");
        return;
      }
    }
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw Column.fault(fault);
    }
  }

  private static String kind(@Nullable Object value) {
    return value == null
        ? "null"
        : value instanceof List ? "a list" : "a " + value.getClass().getSimpleName();
  }
}
