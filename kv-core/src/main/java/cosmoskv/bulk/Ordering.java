package cosmoskv.bulk;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Index;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.Table;
import cosmoskv.spi.Range.Bound;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The order of an index or of the key, and where a query's bounds and rows stand in it.
 *
 * @param index null for the key
 * @param columns those that rank the rows
 */
record Ordering(Table table, @Nullable Index index, List<String> columns) {
  /** More conditions of one kind than this come from a loop that adds one for each page. */
  private static final int MAX_KEPT = 32;

  Ordering(Table table, @Nullable Index index) {
    this(table, index, index == null ? table.key() : table.orderOf(index));
  }

  /** The bound, as it was given, that leaves the fewest rows; null if there is none. */
  @Nullable Bound tightest(List<Bound> bounds, boolean lower) {
    if (bounds.size() < 2) {
      return bounds.isEmpty() ? null : bounds.get(0);
    }
    Comparator<Bound> upwards = Comparator.comparing(this::ranked, (a, b) -> compare(a, b, lower));
    return extremes(bounds, upwards).get(lower ? 1 : 0);
  }

  /** The row that a read in this direction meets last. */
  Row furthest(List<Row> rows, boolean descending) {
    return extremes(rows, Comparator.comparing(this::positionOf)).get(descending ? 0 : 1);
  }

  /** The least and the greatest. A long list loses the others, which can never decide. */
  private static <T> List<T> extremes(List<T> all, Comparator<T> order) {
    List<T> ends = List.of(Collections.min(all, order), Collections.max(all, order));
    if (all.size() > MAX_KEPT && all instanceof CopyOnWriteArrayList) {
      all.retainAll(ends);
    }
    return ends;
  }

  /** A bound cuts the order just before or just after all the rows that start with its values. */
  private static int compare(Bound a, Bound b, boolean lower) {
    int order = a.prefix().comparePrefix(b.prefix());
    int shared = Math.min(a.prefix().size(), b.prefix().size());
    return order != 0 ? order : side(a, shared, lower) - side(b, shared, lower);
  }

  /** Whether it cuts before (-1), among (0) or after (1) the rows with its first few values. */
  private static int side(Bound bound, int values, boolean lower) {
    return bound.prefix().size() > values ? 0 : bound.inclusive() == lower ? -1 : 1;
  }

  /** The bound in the form that keys have. */
  Bound ranked(Bound bound) {
    List<String> bounded = columns.subList(0, Math.min(columns.size(), bound.prefix().size()));
    return new Bound(ranked(bounded, bound.prefix(), "a bound"), bound.inclusive());
  }

  private Key ranked(List<String> names, Key values, String role) {
    return Values.tuple(
        table,
        names,
        at -> index == null ? Casing.EXACT : index.casingOfOrder(at),
        values,
        role,
        Reason.INVALID_QUERY);
  }

  Key positionOf(Row row) {
    List<Object> position = new ArrayList<>();
    for (String column : columns) {
      Object value =
          column.equals(Index.STAMP) && row instanceof StoredRow stored
              ? TableLayout.stampOf(stored)
              : row.get(column);
      if (value == null) {
        String fault = "the row to go on after has no value in column '" + column + "'";
        throw RowErrors.of(Reason.INVALID_QUERY, table.name(), fault).inColumn(column);
      }
      position.add(value);
    }
    return ranked(columns, new Key(position), "a position");
  }
}
