package cosmoskv;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Range.Bound;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One range of an index or of the primary key. Start from {@link #of(String)} or {@link #of(String,
 * String, Object...)}.
 *
 * <p>A bound gives values for the first of the columns that rank the rows: the index's {@code sort}
 * columns, then the rest of the key. Bounds mean the same in both directions.
 *
 * <p>Each condition narrows the query, whatever came before it. The limits and the cursor are
 * settings, which may be set again.
 *
 * @param index the index, or null for the primary key
 * @param eq a value for each of the index's {@code eq} columns
 * @param lower the lower bounds, which all hold
 * @param upper the upper bounds
 * @param reversed whether to read from the top
 * @param maxRows the most rows to return; 0 means 100 for a page and all for a stream
 * @param passed the rows to go on after
 * @param unless a boolean column that leaves a row out while it is true, or null
 * @param cursor the {@link Page#cursor()} to go on from, or null
 * @param filter the test that a row must pass, or null
 * @param maxScanned the most rows to read for the answer; 0 leaves that to {@link #scanLimit}'s
 *     default
 */
public record Query(
    String table,
    @Nullable String index,
    Key eq,
    List<Bound> lower,
    List<Bound> upper,
    boolean reversed,
    long maxRows,
    List<Row> passed,
    @Nullable String unless,
    @Nullable String cursor,
    @Nullable Predicate<StoredRow> filter,
    long maxScanned) {

  private static final int DEFAULT_PAGE = 100;
  private static final int MAX_PAGE = 10_000;

  /** Every row of a table, in key order. */
  public static Query of(String table) {
    return new Query(
        table, null, Key.of(), List.of(), List.of(), false, 0, List.of(), null, null, null, 0);
  }

  /** The rows with these values in the index's {@code eq} columns. */
  public static Query of(String table, String index, Object... eq) {
    return new Query(
        table, index, Key.of(eq), List.of(), List.of(), false, 0, List.of(), null, null, null, 0);
  }

  /** Adds an inclusive lower bound. */
  public Query from(Object... values) {
    return bounded(plus(lower, new Bound(Key.of(values), true)), upper);
  }

  /** Adds an exclusive lower bound. */
  public Query above(Object... values) {
    return bounded(plus(lower, new Bound(Key.of(values), false)), upper);
  }

  /** Adds an inclusive upper bound. */
  public Query to(Object... values) {
    return bounded(lower, plus(upper, new Bound(Key.of(values), true)));
  }

  /** Adds an exclusive upper bound. */
  public Query below(Object... values) {
    return bounded(lower, plus(upper, new Bound(Key.of(values), false)));
  }

  /** Adds both bounds: all values but the last are equal, and the last is the start of a string. */
  public Query beginsWith(Object... values) {
    if (values.length == 0 || !(values[values.length - 1] instanceof String prefix)) {
      throw new DatabaseException(
          Reason.INVALID_QUERY, "beginsWith needs a string as its last value");
    }
    Object[] start = values.clone();
    Object[] end = values.clone();
    start[start.length - 1] = new Key.Prefix(prefix, false);
    end[end.length - 1] = new Key.Prefix(prefix, true);
    return prefix.codePoints().allMatch(point -> point == Character.MAX_CODE_POINT)
        ? from(start).to(Arrays.copyOf(values, values.length - 1))
        : from(start).below(end);
  }

  /** Reads from the top. */
  public Query descending() {
    return new Query(
        table, index, eq, lower, upper, true, maxRows, passed, unless, cursor, filter, maxScanned);
  }

  /** Returns at most this many rows: 1 or more, and for a page at most 10,000. */
  public Query limit(long rows) {
    if (rows < 1) {
      throw new DatabaseException(Reason.INVALID_QUERY, "The limit must be 1 or more, not " + rows);
    }
    return new Query(
        table, index, eq, lower, upper, reversed, rows, passed, unless, cursor, filter, maxScanned);
  }

  /**
   * Goes on after a row, which need not exist any more. Only the columns that rank the rows are
   * read from it, and it cannot lead outside the bounds.
   */
  public Query after(Row row) {
    return new Query(
        table,
        index,
        eq,
        lower,
        upper,
        reversed,
        maxRows,
        plus(passed, row),
        unless,
        cursor,
        filter,
        maxScanned);
  }

  /**
   * Goes on from {@link Page#cursor()} in place of any earlier cursor; null is none. Reading fails
   * with {@link Reason#INVALID_QUERY} if the cursor is malformed, or from another index, group,
   * range, direction or partition.
   */
  public Query resume(@Nullable String pageCursor) {
    return new Query(
        table,
        index,
        eq,
        lower,
        upper,
        reversed,
        maxRows,
        passed,
        unless,
        pageCursor,
        filter,
        maxScanned);
  }

  /**
   * Leaves out the rows that fail this test, or an earlier one. They do not count towards the
   * limit, but each is read and paid for.
   */
  public Query where(Predicate<? super StoredRow> test) {
    Predicate<StoredRow> all = filter == null ? test::test : filter.and(test);
    return new Query(
        table, index, eq, lower, upper, reversed, maxRows, passed, unless, cursor, all, maxScanned);
  }

  /**
   * Reads at most this many rows, those that are left out included. A page then {@linkplain
   * Page#stoppedEarly() stops early}, and any other call fails with {@link Reason#TOO_LARGE}. By
   * default only a page with {@link #where} has a limit, of 10,000.
   */
  public Query scanLimit(long rows) {
    if (rows < 1) {
      throw new DatabaseException(
          Reason.INVALID_QUERY, "The scan limit must be 1 or more, not " + rows);
    }
    return new Query(
        table, index, eq, lower, upper, reversed, maxRows, passed, unless, cursor, filter, rows);
  }

  /** Leaves out the rows in which this column is true. They do not count towards the limit. */
  public Query skipping(String booleanColumn) {
    if (unless != null && !unless.equals(booleanColumn)) {
      throw new DatabaseException(Reason.INVALID_QUERY, "A query skips by one column only");
    }
    return new Query(
        table,
        index,
        eq,
        lower,
        upper,
        reversed,
        maxRows,
        passed,
        booleanColumn,
        cursor,
        filter,
        maxScanned);
  }

  /** How many rows a page of this query has at most; fails if the limit is too high for one. */
  public int pageSize() {
    if (maxRows > MAX_PAGE) {
      throw new DatabaseException(
              Reason.INVALID_QUERY,
              "A page has at most " + MAX_PAGE + " rows; stream the query for more")
          .inTable(table);
    }
    return maxRows == 0 ? DEFAULT_PAGE : (int) maxRows;
  }

  /** Which condition is the tightest depends on the table, so it is for a read to drop the rest. */
  private static <T> List<T> plus(List<T> conditions, T more) {
    List<T> all = new CopyOnWriteArrayList<>(conditions);
    all.add(more);
    return all;
  }

  private Query bounded(List<Bound> low, List<Bound> high) {
    return new Query(
        table, index, eq, low, high, reversed, maxRows, passed, unless, cursor, filter, maxScanned);
  }
}
