package cosmoskv.bulk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Query;
import cosmoskv.StoredRow;
import cosmoskv.commit.Session;
import cosmoskv.layer.Bulk;
import cosmoskv.spi.Op;
import java.util.List;
import java.util.Optional;

/** Removes many rows of a stored table, in batches that each keep the indexes right. */
public record Eraser(Session session, String table) {
  /** Removes all the rows, and what expired ones have left; counts the live ones. */
  @CanIgnoreReturnValue
  public long all() {
    long removed = 0;
    for (List<StoredRow> page : Pager.walk(session, "remove", Query.of(table))) {
      rows(page);
      removed += page.size();
    }
    purge();
    return removed;
  }

  /** Removes the rows with these keys, as they stand. */
  public void rows(List<StoredRow> rows) {
    var writer =
        new BulkWriter<StoredRow>(
            () -> session,
            table,
            (tables, row) -> new Op.Delete(tables.stored(table), row),
            null,
            false);
    rows.forEach(row -> writer.add(Bulk.task(row.key(), row, Optional::ofNullable)));
    writer.flush();
  }

  /** Removes what expired rows have left. */
  public void purge() {
    Optional<String> position = Optional.empty();
    do {
      String from = position.orElse(null);
      position =
          session.step(
              "remove",
              table,
              (call, tables) ->
                  Optional.ofNullable(session.adapter().purge(call, tables.stored(table), from)));
    } while (position.isPresent());
  }
}
