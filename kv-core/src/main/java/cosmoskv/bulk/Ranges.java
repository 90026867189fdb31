package cosmoskv.bulk;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Range;
import cosmoskv.values.RowErrors;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks a query against its table, and turns it into what an adapter reads. */
public final class Ranges {
  private Ranges() {}

  /** The first {@code limit} rows that are left of a query. */
  public static Range of(Session session, Tables tables, Table table, Query query, int limit) {
    IndexLayout index = query.index() == null ? null : tables.index(query.table(), query.index());
    var ordering = new Ordering(table, index == null ? null : index.index());
    Key eq = index == null ? Key.of() : tables.eq(query.table(), index, query.eq());
    Range.Bound lower = ordering.tightest(query.lower(), true);
    Range.Bound upper = ordering.tightest(query.upper(), false);
    var range =
        new Range(
            index,
            eq,
            lower == null ? null : ordering.ranked(lower),
            upper == null ? null : ordering.ranked(upper),
            query.reversed(),
            limit);
    requireFlag(table, query.unless());
    if (query.cursor() != null) {
      Row last = Cursors.of(session, tables, query).position(query.cursor());
      range = range.after(ordering.positionOf(last));
    }
    return query.passed().isEmpty()
        ? range
        : range.after(ordering.positionOf(ordering.furthest(query.passed(), query.reversed())));
  }

  /** What is left of a query after one of its own rows, which lies past its earlier positions. */
  static Query rest(Query query, Row last) {
    return changed(query, List.of(last), null, query.filter());
  }

  /** The query with another filter in place of its own. */
  static Query filtered(Query query, Predicate<StoredRow> filter) {
    return changed(query, query.passed(), query.cursor(), filter);
  }

  private static Query changed(
      Query query,
      List<Row> passed,
      @Nullable String cursor,
      @Nullable Predicate<StoredRow> filter) {
    return new Query(
        query.table(),
        query.index(),
        query.eq(),
        query.lower(),
        query.upper(),
        query.reversed(),
        query.maxRows(),
        passed,
        query.unless(),
        cursor,
        filter,
        query.maxScanned());
  }

  /** Whether the query gives a row that stands in its range. */
  public static boolean keeps(Query query, StoredRow row) {
    return (query.unless() == null || !Boolean.TRUE.equals(row.get(query.unless())))
        && (query.filter() == null || query.filter().test(row));
  }

  private static void requireFlag(Table table, @Nullable String unless) {
    // A column of the library's own, whose name starts with @, may come with a later migration.
    if (unless != null
        && !unless.startsWith("@")
        && table
            .column(unless)
            .filter(flag -> flag.type() == ColumnType.BOOLEAN && !flag.multi())
            .isEmpty()) {
      throw RowErrors.of(
          Reason.INVALID_QUERY,
          table.name(),
          "there is no boolean column '" + unless + "' to skip by");
    }
  }
}
