package cosmoskv.bulk;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.schema.Versions;
import cosmoskv.spi.Range;
import cosmoskv.values.RowErrors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of many rows. Each run is sized by the rows of the one before, so that large ones
 * fit the heap. With a limit it asks for exactly that many rows, and for growing runs only if rows
 * that were left out took some of the places.
 */
public final class Pager extends AbstractIterator<List<StoredRow>> {
  /** The weight at which an application's page ends early. */
  private static final long PAGE_BYTES = 32 << 20;

  /** The scan limit of a filtered page whose query sets none. */
  private static final long PAGE_SCAN = 10_000;

  private final RowSource source;
  private IntConsumer passed = rows -> {};
  private int given;
  private Query rest;
  private long wanted;
  private long mayScan;
  private int size;

  /** The last row that was read, once the scan limit has ended the search. */
  private @Nullable StoredRow stoppedAt;

  /** What the filter threw, which waits until the rows before have been taken. */
  private @Nullable RuntimeException fault;

  private Pager(RowSource source, Query query, int first) {
    this.source = source;
    rest = query;
    wanted = query.maxRows() == 0 ? Long.MAX_VALUE : query.maxRows();
    mayScan = query.maxScanned() == 0 ? Long.MAX_VALUE : query.maxScanned();
    size = (int) Math.min(wanted, first);
  }

  /**
   * The pages of a query on any stored table, also one that this code does not know.
   *
   * @param passed hears the size of each page once the caller has done with it
   */
  public static Iterable<List<StoredRow>> walk(
      Session session, String name, Query query, IntConsumer passed) {
    var pager =
        new Pager(new StoredRows(session, name, Tables::stored, false), query, Range.FIRST_LIMIT);
    pager.passed = passed;
    return () -> pager;
  }

  public static Page page(RowSource source, Query query) {
    int size = query.pageSize();
    Query ahead = query.limit(size + 1L);
    boolean byDefault = query.filter() != null && query.maxScanned() == 0;
    var pager = new Pager(source, byDefault ? ahead.scanLimit(PAGE_SCAN) : ahead, Range.MAX_LIMIT);
    Iterator<StoredRow> more = pager.rows();
    List<StoredRow> rows = new ArrayList<>();
    for (long weight = 0; rows.size() < size && weight < PAGE_BYTES && more.hasNext(); ) {
      rows.add(more.next());
      weight += Range.weightOf(rows.get(rows.size() - 1).asMap());
    }
    List<StoredRow> found = Collections.unmodifiableList(rows);
    if (more.hasNext()) {
      StoredRow last = rows.get(rows.size() - 1);
      return new Page(
          found,
          Optional.of(Ranges.rest(query, last)),
          Optional.of(cursors(source, query).at(last)),
          false);
    } else if (pager.stoppedAt == null) {
      return new Page(found, Optional.empty(), Optional.empty(), false);
    }
    String cursor = cursors(source, query).sealedAt(pager.stoppedAt);
    return new Page(found, Optional.of(query.resume(cursor)), Optional.of(cursor), true);
  }

  private static Cursors cursors(RowSource source, Query query) {
    Session session = source.session();
    return session.step(Session.SCHEMA, "", (call, tables) -> Cursors.of(session, tables, query));
  }

  public static Stream<StoredRow> stream(RowSource source, Query query) {
    // Without a limit, the first run is small because the caller may want only a few.
    var pager = new Pager(source, query, query.maxRows() == 0 ? query.pageSize() : Range.MAX_LIMIT);
    Iterator<StoredRow> rows = pager.rows();
    return Streams.stream(
        new AbstractIterator<>() {
          @Override
          protected @Nullable StoredRow computeNext() {
            if (rows.hasNext()) {
              return rows.next();
            } else if (pager.stoppedAt == null) {
              return endOfData();
            }
            String fault =
                "the query has read its scanLimit of %s rows, and more may follow. Narrow its range, or raise the limit";
            throw RowErrors.of(
                Reason.TOO_LARGE, query.table(), fault.formatted(query.maxScanned()));
          }
        });
  }

  public static long count(RowSource source, Query query) {
    boolean liveOnly = Versions.DELETED.equals(query.unless());
    OptionalLong counted =
        query.filter() == null && (liveOnly || query.unless() == null)
            ? source.count(query, liveOnly)
            : OptionalLong.empty();
    long most = query.maxRows() == 0 ? Long.MAX_VALUE : query.maxRows();
    return Math.min(most, counted.orElseGet(() -> stream(source, query).count()));
  }

  private Iterator<StoredRow> rows() {
    return Iterators.concat(Iterators.transform(this, List::iterator));
  }

  @Override
  protected @Nullable List<StoredRow> computeNext() {
    if (given > 0) {
      passed.accept(given);
    }
    while (wanted > 0 && stoppedAt == null && fault == null) {
      // One row past the scan limit tells whether the range ends there.
      RowSource.Run run = source.read(rest, (int) Math.min(size - 1, mayScan) + 1);
      List<StoredRow> rows = run.rows().subList(0, (int) Math.min(run.rows().size(), mayScan));
      List<StoredRow> page = kept(rows);
      wanted -= page.size();
      mayScan -= rows.size();
      if (rows.size() < run.rows().size()) {
        stoppedAt =
            wanted == 0
                ? null
                : rows.isEmpty() ? (StoredRow) rest.passed().get(0) : rows.get(rows.size() - 1);
      } else if (run.last() == null) {
        wanted = 0;
      } else if (wanted > 0) {
        rest = Ranges.rest(rest, run.last());
        long next = Math.max(wanted, page.size() < rows.size() ? 2L * size : 0);
        size = (int) Math.min(next, Range.limitAfter(Lists.transform(rows, Row::asMap)));
      }
      given = page.size();
      if (given > 0) {
        return page;
      }
    }
    if (fault != null) {
      throw fault;
    }
    return endOfData();
  }

  private List<StoredRow> kept(List<StoredRow> rows) {
    List<StoredRow> kept = new ArrayList<>(rows.size());
    try {
      rows.stream().filter(row -> Ranges.keeps(rest, row)).limit(wanted).forEach(kept::add);
    } catch (RuntimeException e) {
      fault = e;
    }
    return kept;
  }
}
