package cosmoskv.bulk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.commit.HotRows;
import cosmoskv.commit.Session;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.Op;
import cosmoskv.spi.PageSize;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import cosmoskv.values.RowId;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Removes many rows, in batches that each keep the indexes right. */
public final class Eraser {
  private final Session session;

  /** An eraser for the session's partition. */
  public Eraser(Session session) {
    this.session = session;
  }

  /** Removes a table's rows, and what its expired rows have left; counts the live ones. */
  @CanIgnoreReturnValue
  public long table(String name) {
    long removed = 0;
    for (Range rest = Range.all(PageSize.FIRST); ; ) {
      Range range = rest;
      List<StoredRow> rows =
          step(name, (call, table) -> session.adapter().query(call, table, range));
      removed += rows(name, rows);
      if (rows.size() < range.limit()) {
        break;
      }
      rest =
          range
              .after(rows.get(rows.size() - 1).key())
              .withLimit(PageSize.after(rows.stream().map(StoredRow::asMap)));
    }
    Optional<String> position = Optional.empty();
    do {
      String from = position.orElse(null);
      position =
          step(
              name,
              (call, table) -> Optional.ofNullable(session.adapter().purge(call, table, from)));
    } while (position.isPresent());
    return removed;
  }

  /** Removes the rows with these keys, as they stand. */
  @CanIgnoreReturnValue
  public long rows(String name, List<StoredRow> rows) {
    String stamp = session.engine.newStamp();
    List<List<StoredRow>> batches =
        step(
            name,
            (call, table) -> {
              Function<List<Op>, Fit> fit =
                  ops -> session.adapter().fits(new Batch(ops, stamp, null));
              return fit.apply(List.of())
                  .limit()
                  .split(rows, row -> fit.apply(List.of(new Op.Delete(table, row))).total());
            });
    for (List<StoredRow> batch : batches) {
      if (!session.call("remove", () -> name, call -> delete(call, name, batch))) {
        List<Key> keys = batch.stream().map(StoredRow::key).toList();
        for (var row : step(name, (call, table) -> session.adapter().get(call, table, keys))) {
          row.ifPresent(left -> insist(name, left));
        }
      }
    }
    return rows.size();
  }

  private void insist(String name, StoredRow first) {
    session.call(
        "remove",
        () -> name,
        call -> {
          try (HotRows.Turn turn = session.engine.hotRows.turn(session, call)) {
            Optional<StoredRow> row = Optional.of(first);
            while (row.isPresent() && !delete(call, name, List.of(row.get()))) {
              turn.lost(RowId.of(first));
              row =
                  session
                      .withTables(
                          call,
                          tables ->
                              session
                                  .adapter()
                                  .get(call, tables.stored(name), List.of(first.key())))
                      .get(0);
            }
            return true;
          }
        });
  }

  /** Says whether the rows are surely gone. */
  private boolean delete(Call call, String name, List<StoredRow> rows) {
    try {
      return session
              .commit(
                  call,
                  tables ->
                      rows.stream()
                          .<Op>map(row -> new Op.Delete(tables.stored(name), row))
                          .toList())
              .run()
          instanceof WriteResult.Committed;
    } catch (DatabaseException e) {
      if (e.reason() != Reason.OUTCOME_UNKNOWN) {
        throw e;
      }
      return false;
    }
  }

  private <T> T step(String name, BiFunction<Call, TableLayout, T> work) {
    return session.call(
        "remove",
        () -> name,
        call -> session.withTables(call, tables -> work.apply(call, tables.stored(name))));
  }
}
