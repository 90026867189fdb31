package cosmoskv.values;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks users' values against columns, and brings them into the form that adapters expect. */
public final class Values {
  private static final Set<ColumnType> PLAIN =
      Set.of(
          ColumnType.STRING,
          ColumnType.INTEGER,
          ColumnType.NUMBER,
          ColumnType.BOOLEAN,
          ColumnType.JSON);

  private static final int MAX_PARTITION_BYTES = 512;

  private Values() {}

  /** The row with every column, in the table's order. */
  public static Row whole(TableLayout layout, Row row) {
    Table table = layout.table();
    row.asMap().keySet().forEach(name -> column(table, name));
    var pairs = new @Nullable Object[2 * table.columns().size()];
    int next = 0;
    for (Column column : table.columns()) {
      Object given = row.get(column.name());
      boolean omitted =
          given == null && column.fallback() != null && !row.asMap().containsKey(column.name());
      pairs[next++] = column.name();
      pairs[next++] = value(table, column, omitted ? column.fallback() : column.orFallback(given));
    }
    Row whole = Row.of(pairs);
    requireShortKeys(layout, whole::get);
    return whole;
  }

  /** Checks a row of a backup. Text that an earlier release let in is left for a check to find. */
  public static void requireStorable(TableLayout layout, Row row) {
    for (Column column : layout.table().columns()) {
      Object value = column.orFallback(row.get(column.name()));
      boolean text = !PLAIN.contains(column.type());
      value(
          layout.table(),
          text
              ? new Column(
                  column.name(), ColumnType.STRING, column.nullable(), column.multi(), false, 0)
              : column,
          value);
    }
    requireShortKeys(layout, row::get);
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

  /** Those of the columns in which a row differs from an earlier one. */
  public static Row differences(Row before, Row now) {
    return Row.from(
        Maps.filterEntries(
            now.asMap(),
            column -> !Objects.equals(column.getValue(), before.get(column.getKey()))));
  }

  /** A row that has only the columns of its key. */
  public static Row row(Table table, Key key) {
    return Row.from(Maps.toMap(table.key(), name -> key.values().get(table.key().indexOf(name))));
  }

  /** A primary key. */
  public static Key key(Table table, Key key) {
    return tuple(table, table.key(), at -> Casing.EXACT, key, "the key", Reason.INVALID_VALUE);
  }

  /**
   * A value for each of these columns, compared as {@code casings} says of its position. A wrong
   * number of values fails for {@code reason}.
   */
  public static Key tuple(
      Table table,
      List<String> columns,
      IntFunction<Casing> casings,
      Key key,
      String role,
      Reason reason) {
    if (key.size() != columns.size()) {
      String fault = role + " takes values for " + columns + ", but got " + key.size();
      throw RowErrors.of(reason, table.name(), fault);
    }
    List<Object> values = new ArrayList<>(key.size());
    for (int i = 0; i < key.size(); i++) {
      String name = columns.get(i);
      Column column = name.equals(Index.STAMP) ? Column.string(name) : column(table, name);
      Object given = key.values().get(i);
      Casing casing = casings.apply(i);
      Object value = requireNonNull(within(table, name, () -> column.keyValue(given, casing)));
      // The end of a beginsWith range can be a byte longer than any stored value.
      requireShort(
          table,
          name,
          column.type() == ColumnType.STRING ? value.toString() : value,
          Table.MAX_KEY_BYTES + 1);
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

  /** Refuses what cannot name a partition beside the default one. */
  public static void requirePartition(String name) {
    requireName("A partition's name", name, MAX_PARTITION_BYTES);
  }

  /** Refuses a name that is empty, too long or not Unicode; {@code role} starts the message. */
  public static void requireName(String role, String name, int maxBytes) {
    if (name.isEmpty()
        || !StandardCharsets.UTF_8.newEncoder().canEncode(name)
        || Utf8.encodedLength(name) > maxBytes) {
      String fault = role + " must be Unicode text of 1 to " + maxBytes + " UTF-8 bytes";
      throw new DatabaseException(Reason.INVALID_VALUE, fault);
    }
  }

  private static Column column(Table table, String name) {
    Column column = table.column(name).orElse(null);
    if (column == null) {
      throw invalid(table, name, "there is no such column in " + table);
    }
    return column;
  }

  @CanIgnoreReturnValue
  private static @Nullable Object value(Table table, Column column, @Nullable Object value) {
    return within(table, column.name(), () -> column.accept(value));
  }

  /** Runs a check of one column, and says where its fault lies. */
  private static @Nullable Object within(
      Table table, String column, Supplier<@Nullable Object> check) {
    try {
      return check.get();
    } catch (DatabaseException e) {
      String fault = String.valueOf(e.getMessage());
      throw e.reason() == Reason.COUNTER_OVERFLOW
          ? RowErrors.overflow(table.name()).inColumn(column)
          : invalid(table, column, fault);
    }
  }

  private static void requireShortKeys(TableLayout layout, Function<String, @Nullable Object> row) {
    requireShortColumns(layout.table(), layout.table().key(), row);
    for (IndexLayout index : layout.indexes()) {
      if (index.covers(layout.revision())) {
        requireShortColumns(layout.table(), index.index().eq(), row);
        requireShortColumns(layout.table(), index.index().sort(), row);
      }
    }
  }

  /** Counts rather than iterates, as this runs for each index of each row written. */
  private static void requireShortColumns(
      Table table, List<String> columns, Function<String, @Nullable Object> row) {
    for (int i = 0; i < columns.size(); i++) {
      requireShort(table, columns.get(i), row.apply(columns.get(i)), Table.MAX_KEY_BYTES);
    }
  }

  private static void requireShort(
      Table table, String column, @Nullable Object value, int maxBytes) {
    if (value instanceof List<?> list) {
      list.forEach(element -> requireShort(table, column, element, maxBytes));
    } else if ((value instanceof String || value instanceof Key.Ranked)
        && value.toString().length() > maxBytes / 4) {
      Object rank = table.rank(column, value, Casing.EXACT);
      int bytes =
          Utf8.encodedLength(rank instanceof Key.Ranked ranked ? ranked.order() : value.toString());
      if (bytes > maxBytes) {
        String fault = "a string in a key or index has at most %s UTF-8 bytes, not %s";
        throw invalid(table, column, fault.formatted(Table.MAX_KEY_BYTES, bytes));
      }
    }
  }

  static DatabaseException invalid(Table table, String column, String fault) {
    String place = "Table '" + table.name() + "', column '" + column + "': ";
    return new DatabaseException(Reason.INVALID_VALUE, place + fault)
        .inTable(table.name())
        .inColumn(column);
  }
}
