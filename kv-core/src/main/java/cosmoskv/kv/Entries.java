package cosmoskv.kv;

import com.google.common.collect.Lists;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.TableLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The index entries that a row has, which its revision decides. */
final class Entries {
  private Entries() {}

  /** The items that hold copies of the row, each with its index. */
  static Map<ItemKey, IndexLayout> copied(TableLayout table, StoredRow row) {
    Map<ItemKey, IndexLayout> entries = new LinkedHashMap<>();
    for (IndexLayout index : table.indexes()) {
      if (index.storage() == IndexLayout.Storage.COPIED) {
        for (String sk : positions(table, index, row)) {
          entries.put(new ItemKey(Keys.pk(table, index), sk), index);
        }
      }
    }
    return entries;
  }

  /** The copied indexes that writers keep up. */
  static List<IndexLayout> copying(TableLayout table) {
    return table.current().stream()
        .filter(index -> index.storage() == IndexLayout.Storage.COPIED)
        .toList();
  }

  /** The inline entries, by slot. */
  static Map<Integer, String> slots(TableLayout table, StoredRow row) {
    Map<Integer, String> slots = new TreeMap<>();
    for (IndexLayout index : table.indexes()) {
      if (index.storage() == IndexLayout.Storage.INLINE) {
        for (String position : positions(table, index, row)) {
          slots.put(index.slot(), Keys.pk(table, index) + position);
        }
      }
    }
    return slots;
  }

  /** Whether a change of counters alone touches nothing but the row's own values. */
  static boolean ignoreCounters(TableLayout table) {
    return table.current().stream()
        .noneMatch(
            index ->
                index.storage() == IndexLayout.Storage.COPIED
                    || index.index().sort().contains(Index.STAMP)
                    || usesCounter(table, index));
  }

  /** An index that is kept for the previous version may be on what is now a counter. */
  private static boolean usesCounter(TableLayout table, IndexLayout index) {
    return index.index().columns().stream()
        .anyMatch(name -> table.table().column(name).filter(Column::counter).isPresent());
  }

  private static List<String> positions(TableLayout table, IndexLayout index, StoredRow row) {
    if (!index.covers(row.revision())) {
      return List.of();
    }
    Optional<String> order =
        index.index().unique() ? Optional.of("") : table.positionOf(row, index).map(Keys::encode);
    return order.isEmpty()
        ? List.of()
        : Lists.transform(table.groupsOf(index, row), group -> Keys.encode(group) + order.get());
  }
}
