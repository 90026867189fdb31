package cosmoskv.spi;

import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.util.List;

/**
 * A way of grouping a table's rows for which writers keep {@link Heads}. Guarded indexes with the
 * same groups share one, whatever their order and storage.
 *
 * @param eq the columns whose values make a group
 * @param casing how their strings are compared
 * @param since the revision of the table that began it, which tells it from an earlier one
 * @param ready whether every writer keeps it up, so that transactions may rely on it
 */
public record RangeGuard(List<String> eq, Index.Casing casing, int since, boolean ready) {
  /** Copies the list. */
  public RangeGuard {
    eq = List.copyOf(eq);
  }

  /** The guards that a table's definition asks for. */
  public static List<RangeGuard> of(Table table, int since, boolean ready) {
    return table.indexes().stream()
        .filter(Index::isGuarded)
        .map(index -> new RangeGuard(index.eq(), index.casing(), since, ready))
        .distinct()
        .toList();
  }

  /** Whether it has the groups of this index. */
  public boolean covers(Index index) {
    return eq.equals(index.eq()) && casing == index.casing();
  }

  /** Whether both have the same groups. */
  public boolean groupsLike(RangeGuard other) {
    return eq.equals(other.eq) && casing == other.casing;
  }

  /** Whether a guarded index of this definition needs it. */
  public boolean isWantedBy(Table table) {
    return table.indexes().stream().anyMatch(index -> index.isGuarded() && covers(index));
  }

  /** This guard, which transactions may or may not rely on. */
  public RangeGuard ready(boolean isReady) {
    return new RangeGuard(eq, casing, since, isReady);
  }

  /** The groups that a row is in. */
  List<Key> groupsOf(Table table, Row row) {
    return table.groupsOf(
        new Index("", eq, List.of(), false, Index.Storage.AUTOMATIC, null, casing, true), row);
  }
}
