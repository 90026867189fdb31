package cosmoskv.values;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Item;
import cosmoskv.spi.TableLayout;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks users' values against columns, and brings them into the form that adapters expect. */
public final class Values {
  private Values() {}

  /** The row with every column, in the table's order. */
  public static Row whole(TableLayout layout, Row row) {
    Table table = layout.table();
    row.asMap().keySet().forEach(name -> column(table, name));
    var pairs = new @Nullable Object[2 * table.columns().size()];
    int next = 0;
    for (Column column : table.columns()) {
      pairs[next++] = column.name();
      pairs[next++] = value(table, column, row.get(column.name()));
    }
    Row whole = Row.of(pairs);
    requireShortKeys(layout, whole::get);
    return whole;
  }

  /** The columns that an update sets. It may repeat the key, but not change it. */
  public static Row changes(TableLayout layout, Row before, Row changes) {
    Table table = layout.table();
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    changes
        .asMap()
        .forEach((name, value) -> values.put(name, value(table, column(table, name), value)));
    Row checked = Row.from(values);
    for (String name : table.key()) {
      if (values.containsKey(name)
          && !table.keyOf(before.with(checked)).equals(table.keyOf(before))) {
        throw RowErrors.of(
            Reason.KEY_CHANGED, table.name(), "an update cannot change the key " + table.key());
      }
    }
    requireShortKeys(
        layout, name -> values.containsKey(name) ? values.get(name) : before.get(name));
    return checked;
  }

  /** A row that has only the columns of its key. */
  public static Row row(Table table, Key key) {
    return Row.from(Maps.toMap(table.key(), name -> key.values().get(table.key().indexOf(name))));
  }

  /** A primary key. */
  public static Key key(Table table, Key key) {
    return tuple(table, table.key(), key, "the key", Reason.INVALID_VALUE);
  }

  /** A value for each of these columns. A wrong number of values fails for {@code reason}. */
  public static Key tuple(Table table, List<String> columns, Key key, String role, Reason reason) {
    if (key.size() != columns.size()) {
      String fault = role + " takes values for " + columns + ", but got " + key.size();
      throw RowErrors.of(reason, table.name(), fault);
    }
    List<Object> values = new ArrayList<>(key.size());
    for (int i = 0; i < key.size(); i++) {
      String name = columns.get(i);
      Column column = name.equals(Index.STAMP) ? Column.string(name) : column(table, name);
      Object value = scalar(table, column, key.values().get(i));
      // The end of a beginsWith range can be a byte longer than any stored value.
      requireShort(table, name, value, Table.MAX_KEY_BYTES + 1);
      values.add(value);
    }
    return new Key(values);
  }

  /** Refuses amounts that are not for counters. */
  public static void requireCounters(Table table, Map<String, Long> by) {
    if (by.isEmpty()) {
      throw RowErrors.of(Reason.INVALID_VALUE, table.name(), "an increment names no counter");
    }
    for (String name : by.keySet()) {
      if (!column(table, name).counter()) {
        throw invalid(table, name, "it is not a counter");
      }
    }
  }

  /** Refuses a name that is empty, too long or not Unicode; {@code role} starts the message. */
  public static void requireName(String role, String name, int maxBytes) {
    if (name.isEmpty() || !isUnicode(name) || Utf8.encodedLength(name) > maxBytes) {
      String fault = role + " must be Unicode text of 1 to " + maxBytes + " UTF-8 bytes";
      throw new DatabaseException(Reason.INVALID_VALUE, fault);
    }
  }

  /** Whether the text has no lone surrogate, which UTF-8 cannot hold. */
  private static boolean isUnicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return StandardCharsets.UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  private static Column column(Table table, String name) {
    Column column = table.column(name).orElse(null);
    if (column == null) {
      throw invalid(table, name, "there is no such column in " + table);
    }
    return column;
  }

  private static @Nullable Object value(Table table, Column column, @Nullable Object value) {
    if (value == null) {
      if (!column.nullable()) {
        throw invalid(table, column.name(), "a value is required");
      }
      return null;
    } else if (!column.multi()) {
      return limited(table, column, scalar(table, column, value));
    } else if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> limited(table, column, scalar(table, column, element)))
          .toList();
    }
    throw invalid(table, column.name(), "expected a list, but got " + kind(value));
  }

  private static Object scalar(Table table, Column column, @Nullable Object value) {
    ColumnType type = column.type();
    if (type == ColumnType.STRING && value instanceof String text) {
      requireUnicode(table, column, text);
      return text;
    } else if (type == ColumnType.JSON && value instanceof Json json) {
      requireUnicode(table, column, json.text());
      requireUnicode(table, column, compact(table, column, json));
      return json;
    } else if (type == ColumnType.NUMBER && value instanceof Double number) {
      if (!Double.isFinite(number)) {
        throw invalid(table, column.name(), number + " cannot be stored");
      }
      return number;
    } else if (type == ColumnType.NUMBER && value instanceof Long whole) {
      if (new BigDecimal(whole.doubleValue()).compareTo(BigDecimal.valueOf(whole)) != 0) {
        throw invalid(table, column.name(), "a number column would round this integer");
      }
      return whole.doubleValue();
    } else if ((type == ColumnType.INTEGER && value instanceof Long)
        || (type == ColumnType.BOOLEAN && value instanceof Boolean)) {
      return requireNonNull(value);
    }
    throw invalid(table, column.name(), "expected " + type + ", but got " + kind(value));
  }

  private static String compact(Table table, Column column, Json json) {
    try {
      return json.compact().text();
    } catch (DatabaseException e) {
      throw invalid(table, column.name(), requireNonNull(e.getMessage()));
    }
  }

  private static Object limited(Table table, Column column, Object value) {
    if (column.maxLength() > 0) {
      String text = value.toString();
      int length = text.codePointCount(0, text.length());
      if (length > column.maxLength()) {
        throw invalid(
            table,
            column.name(),
            "the value has " + length + " characters, and maxLength is " + column.maxLength());
      }
    } else if (column.counter() && value instanceof Long count && !Item.holdsExactly(count)) {
      throw RowErrors.overflow(table.name()).inColumn(column.name());
    }
    return value;
  }

  private static void requireUnicode(Table table, Column column, String text) {
    if (!isUnicode(text)) {
      throw invalid(table, column.name(), "the text has a lone surrogate, so it is not Unicode");
    }
  }

  private static void requireShortKeys(TableLayout layout, Function<String, @Nullable Object> row) {
    Consumer<String> check =
        name -> requireShort(layout.table(), name, row.apply(name), Table.MAX_KEY_BYTES);
    layout.table().key().forEach(check);
    for (IndexLayout index : layout.indexes()) {
      if (index.covers(layout.revision())) {
        index.index().eq().forEach(check);
        index.index().sort().forEach(check);
      }
    }
  }

  private static void requireShort(
      Table table, String column, @Nullable Object value, int maxBytes) {
    if (value instanceof List<?> list) {
      list.forEach(element -> requireShort(table, column, element, maxBytes));
    } else if (value instanceof String text
        && text.length() > maxBytes / 3
        && Utf8.encodedLength(text) > maxBytes) {
      String fault = "a string in a key or index has at most %s UTF-8 bytes, not %s";
      throw invalid(table, column, fault.formatted(Table.MAX_KEY_BYTES, Utf8.encodedLength(text)));
    }
  }

  private static String kind(@Nullable Object value) {
    return value == null
        ? "null"
        : value instanceof List ? "a list" : "a " + value.getClass().getSimpleName();
  }

  private static DatabaseException invalid(Table table, String column, String fault) {
    return new DatabaseException(
            Reason.INVALID_VALUE, "Table '" + table.name() + "', column '" + column + "': " + fault)
        .inTable(table.name())
        .inColumn(column);
  }
}
