package cosmoskv.bulk;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.Call;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of many rows. Each page is a call of its own, and is sized by the rows of the one
 * before, so that large ones fit the heap. With a limit it asks for exactly that many rows, and for
 * growing runs only if skipped ones took some of the places.
 */
public final class Pager extends AbstractIterator<List<StoredRow>> {
  /** The weight at which an application's page ends early. */
  private static final long PAGE_BYTES = 32 << 20;

  private final Session session;
  private final String name;
  private final BiFunction<Tables, String, TableLayout> layouts;
  private IntConsumer passed = rows -> {};
  private boolean staleWillDo;
  private int given;
  private Query rest;
  private long wanted;
  private int size;

  private Pager(
      Session session,
      String name,
      BiFunction<Tables, String, TableLayout> layouts,
      Query query,
      int first) {
    this.session = session;
    this.name = name;
    this.layouts = layouts;
    rest = query;
    wanted = query.maxRows() == 0 ? Long.MAX_VALUE : query.maxRows();
    size = (int) Math.min(wanted, first);
  }

  /**
   * The pages of a query on any stored table, also one that this code does not know.
   *
   * @param passed hears the size of each page once the caller has done with it
   */
  public static Iterable<List<StoredRow>> walk(
      Session session, String name, Query query, IntConsumer passed) {
    var pager = new Pager(session, name, Tables::stored, query, Range.FIRST_LIMIT);
    pager.passed = passed;
    return () -> pager;
  }

  public static Page page(Session session, Query query, boolean staleWillDo) {
    int size = query.pageSize();
    Iterator<StoredRow> more = stream(session, query.limit(size + 1L), staleWillDo).iterator();
    List<StoredRow> rows = new ArrayList<>();
    for (long weight = 0; rows.size() < size && weight < PAGE_BYTES && more.hasNext(); ) {
      rows.add(more.next());
      weight += Range.weightOf(rows.get(rows.size() - 1).asMap());
    }
    return new Page(
        Collections.unmodifiableList(rows),
        more.hasNext() ? Optional.of(query.after(rows.get(rows.size() - 1))) : Optional.empty());
  }

  public static Stream<StoredRow> stream(Session session, Query query, boolean staleWillDo) {
    // Without a limit, the first page is small because the caller may want only a few.
    int first = query.maxRows() == 0 ? query.pageSize() : Range.MAX_LIMIT;
    var pager = new Pager(session, "query", Tables::layout, query, first);
    pager.staleWillDo = staleWillDo;
    return Streams.stream(Iterators.concat(Iterators.transform(pager, List::iterator)));
  }

  @Override
  protected @Nullable List<StoredRow> computeNext() {
    if (given > 0) {
      passed.accept(given);
    }
    while (wanted > 0) {
      List<StoredRow> rows = session.step(name, rest.table(), this::fetch);
      String unless = rest.unless();
      Predicate<Row> kept = row -> unless == null || !Boolean.TRUE.equals(row.get(unless));
      List<StoredRow> page = rows.stream().filter(kept).limit(wanted).toList();
      wanted = rows.size() < size && !Range.isHeavy(rows) ? 0 : wanted - page.size();
      if (wanted > 0) {
        rest = rest.after(rows.get(rows.size() - 1));
        long run = Math.max(wanted, page.size() < rows.size() ? 2L * size : 0);
        size = (int) Math.min(run, Range.limitAfter(Lists.transform(rows, Row::asMap)));
      }
      given = page.size();
      if (given > 0) {
        return page;
      }
    }
    return endOfData();
  }

  private List<StoredRow> fetch(Call call, Tables tables) {
    TableLayout layout = layouts.apply(tables, rest.table());
    Range range = range(tables, layout.table(), rest, size);
    List<StoredRow> rows =
        Session.read(call, staleWillDo, () -> session.adapter().query(call, layout, range));
    if (range.index() != null && range.index().storage() != IndexLayout.Storage.KEY) {
      session.schemas.confirm(call, tables);
    }
    return rows;
  }

  private static Range range(Tables tables, Table table, Query query, int limit) {
    IndexLayout index = query.index() == null ? null : tables.index(query.table(), query.index());
    List<String> order = index == null ? table.key() : table.orderOf(index.index());
    Key eq = index == null ? Key.of() : tables.eq(query.table(), index, query.eq());
    int blind = index != null && index.index().ignoreCase() ? index.index().sort().size() : 0;
    Range.Bound lower = bound(table, order, blind, query.lower());
    Range.Bound upper = bound(table, order, blind, query.upper());
    var range = new Range(index, eq, lower, upper, query.reversed(), limit);
    String unless = query.unless();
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
        String fault = "the row to go on after has no value in column '" + column + "'";
        throw RowErrors.of(Reason.INVALID_QUERY, table.name(), fault).inColumn(column);
      }
      position.add(value);
    }
    return range.after(
        Values.tuple(table, order, blind, new Key(position), "a position", Reason.INVALID_QUERY));
  }

  private static Range.@Nullable Bound bound(
      Table table, List<String> order, int blind, Range.@Nullable Bound bound) {
    if (bound == null) {
      return null;
    }
    List<String> columns = order.subList(0, Math.min(order.size(), bound.prefix().size()));
    return new Range.Bound(
        Values.tuple(table, columns, blind, bound.prefix(), "a bound", Reason.INVALID_QUERY),
        bound.inclusive());
  }
}
