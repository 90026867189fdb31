package cosmoskv.spi;

import cosmoskv.schema.Index;
import cosmoskv.schema.Table;

/**
 * One life of an index in storage. An index that is dropped and added again, or moved between
 * copied and inline, has a layout for each life, so their entries never mix.
 *
 * @param storage where the entries are
 * @param slot for an inline index, which of the item's slots it has; otherwise -1
 * @param since the first revision of the table whose rows have entries
 * @param until the first later revision whose rows have none, or {@link #CURRENT}
 * @param ready whether every row has its entries, so that it may serve queries
 */
public record IndexLayout(
    Index index, Storage storage, int slot, int since, int until, boolean ready) {
  /** The {@code until} of an index that writers keep up. */
  public static final int CURRENT = Integer.MAX_VALUE;

  /** Where an index's entries are. */
  public enum Storage {
    /** Nowhere: the index follows the primary key. */
    KEY,
    /** In a slot of the row's own item. */
    INLINE,
    /** In items that hold a copy of the row. */
    COPIED;

    /** The storage that a table's index asks for. */
    public static Storage of(Table table, Index index) {
      return table.keyServes(index) ? KEY : index.inline() ? INLINE : COPIED;
    }
  }

  /** This life, with its definition in other words. */
  public IndexLayout of(Index definition) {
    return new IndexLayout(definition, storage, slot, since, until, ready);
  }

  /** The name under which it was built, which its entries keep. */
  public String name() {
    return index.name();
  }

  /** Whether a row written under this revision of the table has entries in the index. */
  public boolean covers(int revision) {
    return since <= revision && revision < until;
  }
}
