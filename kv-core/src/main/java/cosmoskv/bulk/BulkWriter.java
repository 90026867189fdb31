package cosmoskv.bulk;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.job.Job;
import cosmoskv.spi.Batch;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Op;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes many rows of one table in filled batches. When a batch fails, its rows are read again and
 * tried in halves, so a busy or impossible row holds up no others.
 */
public final class BulkWriter {
  private static final int TRIES = 100;
  private static final String ANY_STAMP = "0".repeat(26);

  /** What to do with a row. */
  public interface Rule {
    /** The op for the row as it stands, which is null if absent; empty if there is none to do. */
    Optional<Op> opFor(Key key, @Nullable StoredRow row);
  }

  /**
   * A row that cannot be written.
   *
   * @param index the unique index in which another row has its values, or null
   */
  public record Rejection(Key key, @Nullable String index, String message) {}

  private record Sized(Op op, Fit fit) {}

  private final Job job;
  private final String partition;
  private final DatabaseAdapter adapter;
  private final TableLayout table;
  private final Rule rule;
  private final @Nullable StoredRow fence;
  private final List<Rejection> rejections = new ArrayList<>();

  private BulkWriter(
      Job job, String partition, TableLayout table, Rule rule, @Nullable StoredRow fence) {
    this.job = job;
    this.partition = partition;
    this.adapter = job.adapter(partition);
    this.table = table;
    this.rule = rule;
    this.fence = fence;
  }

  /** Applies the rule to rows that were read, and returns those that it could not write. */
  public static List<Rejection> change(
      Job job, String partition, TableLayout table, List<StoredRow> rows, Rule rule) {
    var writer = new BulkWriter(job, partition, table, rule, null);
    List<Sized> ops = new ArrayList<>();
    rows.forEach(row -> writer.plan(row.key(), row, ops));
    return writer.sendAll(ops);
  }

  /** Inserts those of the rows that are not there yet, and returns those that it could not. */
  public static List<Rejection> insert(
      Job job,
      String partition,
      TableLayout table,
      Map<Key, Op> inserts,
      @Nullable StoredRow fence) {
    Rule rule = (key, row) -> Optional.ofNullable(row == null ? inserts.get(key) : null);
    var writer = new BulkWriter(job, partition, table, rule, fence);
    List<Sized> ops = new ArrayList<>();
    inserts.keySet().forEach(key -> writer.plan(key, null, ops));
    return writer.sendAll(ops);
  }

  /**
   * Moves a row to the table's revision and retention. The stamp stays, so the row does not look
   * changed to a client that syncs by it; the version number grows, so stale guards fail.
   */
  public static Op rewrite(TableLayout table, StoredRow row, Row changes) {
    Row set = Values.changes(table, row, changes);
    var version = new Version(row.version().number() + 1, row.version().stamp());
    return new Op.Patch(table, row, set, new Op.Kept(version, table.expiryOf(row.with(set))));
  }

  /** The room that one op takes. */
  public static Fit fit(DatabaseAdapter adapter, Op op) {
    return adapter.fits(new Batch(List.of(op), ANY_STAMP, null));
  }

  private void plan(Key key, @Nullable StoredRow row, List<Sized> ops) {
    try {
      Optional<Op> op = rule.opFor(key, row);
      if (op.isPresent()) {
        Fit fit = fit(adapter, op.get());
        fit.require();
        ops.add(new Sized(op.get(), fit));
      }
    } catch (DatabaseException e) {
      if (e.reason() != Reason.TOO_LARGE && e.reason() != Reason.INVALID_VALUE) {
        throw e;
      }
      rejections.add(
          new Rejection(
              key,
              null,
              "Row "
                  + key
                  + " of "
                  + RowErrors.place(table.name(), partition)
                  + ": "
                  + e.getMessage()));
    }
  }

  private List<Rejection> sendAll(List<Sized> ops) {
    sendAll(ops, 1);
    return rejections;
  }

  private void sendAll(List<Sized> ops, int attempt) {
    if (!ops.isEmpty()) {
      Function<Sized, Fit.Size> size = each -> each.fit().total();
      for (List<Sized> batch : ops.get(0).fit().limit().split(ops, size)) {
        send(batch.stream().map(Sized::op).toList(), attempt);
      }
    }
  }

  private void send(List<Op> batch, int attempt) {
    WriteResult result = job.write(adapter, batch, fence);
    if (result instanceof WriteResult.Committed) {
      return;
    } else if (batch.size() == 1
        && result instanceof WriteResult.Failed failed
        && failed.index() != null
        && rejectDuplicate(batch.get(0), failed.index())) {
      return;
    } else if (attempt == TRIES) {
      throw new DatabaseException(
              Reason.BUSY,
              "Row "
                  + batch.get(0).key()
                  + " of "
                  + RowErrors.place(table.name(), partition)
                  + " keeps changing; run this again")
          .inTable(table.name());
    }
    List<Key> keys = batch.stream().map(Op::key).toList();
    List<Optional<StoredRow>> rows = job.get(partition, table, keys);
    List<Sized> left = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      plan(keys.get(i), rows.get(i).orElse(null), left);
    }
    int half = left.size() < batch.size() ? 0 : left.size() / 2;
    sendAll(left.subList(0, half), attempt + 1);
    sendAll(left.subList(half, left.size()), attempt + 1);
  }

  /** Says whether another row still has the values. */
  private boolean rejectDuplicate(Op op, String name) {
    Row row = op.outcome(ANY_STAMP).orElseThrow();
    for (IndexLayout index : table.indexes()) {
      if (index.name().equals(name) && index.index().unique() && index.covers(table.revision())) {
        for (Key values : index.index().groupsOf(row)) {
          Optional<StoredRow> other = job.step(call -> adapter.lookup(call, table, index, values));
          if (other.isPresent() && !other.get().key().equals(op.key())) {
            rejections.add(
                new Rejection(
                    op.key(),
                    name,
                    "Rows "
                        + other.get().key()
                        + " and "
                        + op.key()
                        + " of "
                        + RowErrors.place(table.name(), partition)
                        + " have the same values in unique index '"
                        + name
                        + "'"));
            return true;
          }
        }
      }
    }
    return false;
  }
}
