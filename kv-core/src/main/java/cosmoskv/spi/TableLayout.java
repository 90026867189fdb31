package cosmoskv.spi;

import com.github.f4b6a3.ulid.Ulid;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table as it is stored now. Every row records the revision that it was written under.
 *
 * @param table the columns, key and retention; storage follows {@code indexes}, not this table's
 * @param revision 1 at first, and higher after each change to what writers must do
 * @param indexes every index that the table has or had
 * @param mayExpire whether the table has or had a retention
 * @param format1 whether the settings are still in format 1, so that its library may read the items
 * @param guards the groupings for which writers keep {@link Heads}
 * @param uncountedBelow items of rows of a lower revision may not show a store's index whether they
 *     expire or are tombstones, so a count must read them; 0 if there are none
 */
public record TableLayout(
    Table table,
    int revision,
    List<IndexLayout> indexes,
    boolean mayExpire,
    boolean format1,
    List<RangeGuard> guards,
    int uncountedBelow) {
  /** Copies the lists. */
  public TableLayout {
    indexes = List.copyOf(indexes);
    guards = List.copyOf(guards);
  }

  /** A layout in the present format, without guards. */
  public TableLayout(Table table, int revision, List<IndexLayout> indexes, boolean mayExpire) {
    this(table, revision, indexes, mayExpire, false, List.of(), 0);
  }

  /** This layout with another definition, revision and indexes, in the present format. */
  public TableLayout with(Table definition, int number, List<IndexLayout> lives) {
    return new TableLayout(
        definition,
        number,
        lives,
        mayExpire || definition.retention().isPresent(),
        false,
        guards,
        uncountedBelow);
  }

  /** This layout with other guards. */
  public TableLayout withGuards(List<RangeGuard> others) {
    return new TableLayout(table, revision, indexes, mayExpire, format1, others, uncountedBelow);
  }

  /** Sets {@link #uncountedBelow()}. */
  public TableLayout withUncountedBelow(int number) {
    return new TableLayout(table, revision, indexes, mayExpire, format1, guards, number);
  }

  /** Whether the table has the column that marks tombstones. */
  public boolean mayHaveTombstones() {
    return table.column(Versions.DELETED).isPresent();
  }

  /** The layout of a new table, in a store with room for all inline indexes. */
  public static TableLayout of(Table table) {
    return of(table, Table.MAX_INLINE);
  }

  /** The layout of a new table. Indexes that ask for no storage get the slots that are left. */
  public static TableLayout of(Table table, int slots) {
    List<IndexLayout> indexes = new ArrayList<>();
    long spare =
        slots
            - table.indexes().stream()
                .filter(index -> index.storage() == Index.Storage.INLINE && !table.keyServes(index))
                .count();
    int next = 0;
    for (Index index : table.indexes()) {
      boolean asks = index.storage() == Index.Storage.INLINE;
      var storage = IndexLayout.Storage.of(table, index, asks ? next < slots : spare > 0);
      boolean inline = storage == IndexLayout.Storage.INLINE;
      spare -= inline && !asks ? 1 : 0;
      indexes.add(
          new IndexLayout(index, storage, inline ? next++ : -1, 1, IndexLayout.CURRENT, true));
    }
    return new TableLayout(table, 1, indexes, table.retention().isPresent())
        .withGuards(RangeGuard.of(table, 1, true));
  }

  /** The table's name. */
  public String name() {
    return table.name();
  }

  /** The indexes that writers keep up. */
  public List<IndexLayout> current() {
    return indexes.stream().filter(index -> index.covers(revision)).toList();
  }

  /** The complete, current index that answers as {@code index} does. */
  public Optional<IndexLayout> serving(Index index) {
    IndexLayout found = null;
    for (IndexLayout life : indexes) {
      boolean better =
          found == null || (life.name().equals(index.name()) && !found.name().equals(index.name()));
      if (better && life.ready() && life.covers(revision) && life.index().answersLike(index)) {
        found = life;
      }
    }
    return Optional.ofNullable(found);
  }

  /** The {@code eq} values that a row stands under in an index. */
  public List<Key> groupsOf(IndexLayout index, Row row) {
    return table.groupsOf(index.index(), row);
  }

  /**
   * A row of this table at its present revision. Values that were read before a column was added
   * get its default.
   */
  public StoredRow row(Row given, Version version, long expiresAt) {
    Row values = given;
    for (Column column : table.columns()) {
      if (column.orFallback(null) != null && values.get(column.name()) == null) {
        values = values.with(column.name(), column.fallback());
      }
    }
    return new StoredRow(name(), table.keyOf(values), values, version, expiresAt, revision, null);
  }

  /** The expiry of a row that is written now. */
  public long expiryOf(Row row) {
    return table.retention().isPresent() ? table.retention().get().expiryOf(row) : StoredRow.NEVER;
  }

  /** The row's values in the columns that rank {@code index}, or the key; empty if one is null. */
  public Optional<Key> positionOf(StoredRow row, @Nullable IndexLayout index) {
    if (index == null) {
      return Optional.of(row.key());
    }
    List<String> order = table.orderOf(index.index());
    List<Object> values = new ArrayList<>(order.size());
    for (String column : order) {
      Index.Casing casing = index.index().casingOfOrder(values.size());
      Object value =
          column.equals(Index.STAMP) ? stampOf(row) : table.rank(column, row.get(column), casing);
      if (value == null) {
        return Optional.empty();
      }
      values.add(value);
    }
    return Optional.of(new Key(values));
  }

  /**
   * The stamp that ranks a row. One that a transaction has changed has none yet, and ranks last.
   */
  public static String stampOf(StoredRow row) {
    return row.version().stamp().isEmpty() ? Ulid.MAX.toString() : row.version().stamp();
  }
}
