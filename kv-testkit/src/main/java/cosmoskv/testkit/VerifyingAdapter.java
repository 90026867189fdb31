package cosmoskv.testkit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Op;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Watches both sides of an adapter under development. It makes no request of its own. */
public final class VerifyingAdapter {
  private VerifyingAdapter() {}

  /**
   * The same adapter, but it throws {@link AssertionError} on a read that gives the wrong row or
   * strays from its range, order or limit, on a write that is oversized or repeats a row, and on an
   * answer that does not match its write.
   */
  public static DatabaseAdapter verifyAdapter(DatabaseAdapter adapter) {
    return new Verifier(adapter);
  }

  private static final class Verifier extends ForwardingAdapter {
    Verifier(DatabaseAdapter adapter) {
      super(adapter);
    }

    @Override
    public List<Optional<StoredRow>> get(Call call, TableLayout table, List<Key> keys) {
      List<Optional<StoredRow>> rows = super.get(call, table, keys);
      require(rows.size() == keys.size(), table, "get did not give one answer for each key");
      for (int i = 0; i < keys.size(); i++) {
        Key key = keys.get(i);
        require(
            rows.get(i).map(row -> keyOf(table, row).equals(key)).orElse(true),
            table,
            "get gave another key's row");
      }
      return rows;
    }

    @Override
    public Optional<StoredRow> lookup(Call call, TableLayout table, IndexLayout index, Key values) {
      Optional<StoredRow> found = super.lookup(call, table, index, values);
      if (found.isPresent()) {
        keyOf(table, found.get());
        require(
            table.groupsOf(index, found.get()).contains(values),
            table,
            "lookup gave a row that does not hold the values");
      }
      return found;
    }

    @Override
    public List<StoredRow> query(Call call, TableLayout table, Range range) {
      List<StoredRow> rows = super.query(call, table, range);
      require(rows.size() <= range.limit(), table, "query went past its limit");
      IndexLayout index = range.index();
      Key last = null;
      for (StoredRow row : rows) {
        keyOf(table, row);
        Optional<Key> position = table.positionOf(row, index).filter(range::contains);
        require(
            position.isPresent()
                && (index == null || table.groupsOf(index, row).contains(range.eq())),
            table,
            "query gave a row from outside its range");
        require(
            last == null
                || Integer.signum(position.get().compareTo(last)) == (range.descending() ? -1 : 1),
            table,
            "query gave rows out of order");
        last = position.get();
      }
      return rows;
    }

    @Override
    public WriteResult write(Call call, Batch batch) {
      Set<List<Object>> targets = new HashSet<>();
      for (Op op : batch.ops()) {
        require(
            op instanceof Op.CheckAbsent || targets.add(List.of(op.table().name(), op.key())),
            op.table(),
            "it was given a write that repeats a row");
      }
      require(fits(batch).fits(), "it was given a write that does not fit");
      require(
          batch.fence() == null || schemaLease().isZero(),
          "it leases schemas, and was given a fence");
      WriteResult result = super.write(call, batch);
      if (result instanceof WriteResult.Committed committed) {
        require(committed.rows().size() == batch.ops().size(), "write did not answer each op");
        for (int i = 0; i < batch.ops().size(); i++) {
          verifyAnswer(batch.ops().get(i), committed.rows().get(i));
        }
      } else if (result instanceof WriteResult.Failed failed) {
        require(
            failed.op() >= 0 && failed.op() < batch.ops().size(),
            "write blamed an op that it was not given");
        require(
            (failed.index() != null) == (failed.cause() == WriteResult.Cause.UNIQUE_TAKEN),
            "write must name an index for a taken unique value, and only then");
      }
      return result;
    }

    private void verifyAnswer(Op op, Optional<StoredRow> row) {
      boolean leavesRow =
          op instanceof Op.Insert || op instanceof Op.Patch || op instanceof Op.Increment;
      require(
          row.map(each -> keyOf(op.table(), each))
              .equals(leavesRow ? Optional.of(op.key()) : Optional.empty()),
          op.table(),
          "write gave the wrong row for an op");
    }

    @Override
    public int prune(Call call, TableLayout table, long before, int limit) {
      int removed = super.prune(call, table, before, limit);
      require(removed >= 0 && removed <= limit, table, "prune went past its limit");
      return removed;
    }

    @Override
    public DatabaseAdapter partition(String name) {
      return new Verifier(super.partition(name));
    }

    /** The key of a row that agrees with itself and its table. */
    @CanIgnoreReturnValue
    private Key keyOf(TableLayout table, StoredRow row) {
      require(row.table().equals(table.name()), table, "it gave a row of another table");
      require(
          table.table().columns().stream().allMatch(c -> row.asMap().containsKey(c.name())),
          table,
          "it gave a row without all its columns");
      require(
          table.table().keyOf(row).equals(row.key()),
          table,
          "it gave a row whose key differs from its key columns");
      return row.key();
    }

    private void require(boolean holds, TableLayout table, String fault) {
      if (!holds) {
        require(false, fault + ", in table '" + table.name() + "'");
      }
    }

    private void require(boolean holds, String fault) {
      if (!holds) {
        throw new AssertionError("Adapter " + id() + ": " + fault);
      }
    }
  }
}
