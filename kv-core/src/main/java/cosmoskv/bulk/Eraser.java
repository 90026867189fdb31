package cosmoskv.bulk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Query;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Session;
import cosmoskv.layer.Bulk;
import cosmoskv.spi.Call;
import cosmoskv.spi.Op;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Removes many rows of a stored table, in batches that each keep the indexes right. */
public record Eraser(Session session, String table) {
  /** Removes all the rows, and what expired ones have left; counts the live ones. */
  @CanIgnoreReturnValue
  public long all() {
    long removed = 0;
    for (List<StoredRow> page : Pager.walk(session, "remove", Query.of(table), rows -> {})) {
      rows(page);
      removed += page.size();
    }
    purge();
    return removed;
  }

  /** Removes the rows with these keys, as they stand. */
  public void rows(List<StoredRow> rows) {
    BiFunction<Tables, StoredRow, Op> delete =
        (tables, row) -> new Op.Delete(tables.stored(table), row);
    var writer = new BulkWriter<>(() -> session, "remove", table, delete, null, false);
    rows.forEach(row -> writer.add(Bulk.task(row.key(), row, Optional::ofNullable)));
    writer.flush();
  }

  /** Removes what expired rows have left. */
  public void purge() {
    Optional<String> position = Optional.empty();
    do {
      String from = position.orElse(null);
      position = session.step("remove", table, (call, tables) -> purge(call, tables, from));
    } while (position.isPresent());
  }

  private Optional<String> purge(Call call, Tables tables, @Nullable String from) {
    return Optional.ofNullable(session.adapter().purge(call, tables.stored(table), from));
  }
}
