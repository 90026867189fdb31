package cosmoskv.bulk;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.Call;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.PageSize;
import cosmoskv.spi.Range;
import cosmoskv.values.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads queries as ranges, a page at a time. */
public final class Queries {

  private Queries() {}

  public static Page page(Session session, Query query) {
    int size = query.pageSize();
    List<StoredRow> rows = stream(session, query.limit(size + 1L)).toList();
    return rows.size() > size
        ? new Page(rows.subList(0, size), Optional.of(query.after(rows.get(size - 1))))
        : new Page(rows, Optional.empty());
  }

  public static Stream<StoredRow> stream(Session session, Query query) {
    return Streams.stream(
        new AbstractIterator<StoredRow>() {
          private Iterator<StoredRow> fetched = Collections.emptyIterator();
          private Query rest = query;
          private long wanted = query.maxRows() == 0 ? Long.MAX_VALUE : query.maxRows();

          /** Without a limit, the first page is small because the caller may want only a few. */
          private int pageSize = query.maxRows() == 0 ? query.pageSize() : Range.MAX_LIMIT;

          @Override
          protected @Nullable StoredRow computeNext() {
            if (!fetched.hasNext() && wanted > 0) {
              int limit = (int) Math.min(wanted, pageSize);
              List<StoredRow> rows =
                  session.call("query", query::table, call -> fetch(session, call, rest, limit));
              wanted = rows.size() < limit ? 0 : wanted - limit;
              rest = rows.isEmpty() ? rest : query.after(rows.get(rows.size() - 1));
              pageSize = wanted == 0 ? 0 : PageSize.after(rows.stream().map(Row::asMap));
              fetched = rows.iterator();
            }
            return fetched.hasNext() ? fetched.next() : endOfData();
          }
        });
  }

  private static List<StoredRow> fetch(Session session, Call call, Query query, int limit) {
    return session.withTables(
        call,
        tables -> {
          Range range = range(tables, query, limit);
          List<StoredRow> rows = session.adapter().query(call, tables.layout(query.table()), range);
          if (range.index() != null && range.index().storage() != IndexLayout.Storage.KEY) {
            session.engine.schemas().confirm(call, tables);
          }
          return rows;
        });
  }

  private static Range range(Tables tables, Query query, int limit) {
    Table table = tables.layout(query.table()).table();
    IndexLayout index = query.index() == null ? null : tables.index(query.table(), query.index());
    List<String> order = index == null ? table.key() : table.orderOf(index.index());
    Key eq = index == null ? Key.of() : tables.eq(query.table(), index, query.eq());
    var range =
        new Range(
            index,
            eq,
            bound(table, order, query.lower()),
            bound(table, order, query.upper()),
            query.reversed(),
            limit);
    Row last = query.last();
    if (last == null) {
      return range;
    }
    List<Object> position = new ArrayList<>();
    for (String column : order) {
      Object value =
          column.equals(Index.STAMP) && last instanceof StoredRow stored
              ? stored.version().stamp()
              : last.get(column);
      if (value == null) {
        throw new DatabaseException(
                Reason.INVALID_QUERY,
                "The row to go on after has no value in column '" + column + "'")
            .inTable(table.name())
            .inColumn(column);
      }
      position.add(value);
    }
    return range.after(
        Values.tuple(table, order, new Key(position), "a position", Reason.INVALID_QUERY));
  }

  private static Range.@Nullable Bound bound(
      Table table, List<String> order, Range.@Nullable Bound bound) {
    if (bound == null) {
      return null;
    }
    List<String> columns = order.subList(0, Math.min(order.size(), bound.prefix().size()));
    return new Range.Bound(
        Values.tuple(table, columns, bound.prefix(), "a bound", Reason.INVALID_QUERY),
        bound.inclusive());
  }
}
