package cosmoskv.testkit;

import static cosmoskv.testkit.Client.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Op;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Checks that the indexes of one partition agree with its rows. It asks under every value that a
 * write has named, committed or not, so it finds entries that are left over as well as missing.
 */
final class IndexAudit {
  private final Map<String, TableLayout> tables = new HashMap<>();
  private final Map<String, List<Row>> named = new HashMap<>();

  synchronized void note(Op op) {
    TableLayout table = op.table();
    tables.merge(table.name(), table, (a, b) -> a.revision() > b.revision() ? a : b);
    List<Row> rows = named.computeIfAbsent(table.name(), name -> new ArrayList<>());
    if (op instanceof Op.Insert insert) {
      rows.add(insert.row());
    } else if (op instanceof Op.Patch patch) {
      rows.add(patch.previous().with(patch.set()));
    } else if (op instanceof Op.Increment increment && increment.init() != null) {
      rows.add(increment.init());
    }
  }

  synchronized void check(Supplier<DatabaseAdapter> source) {
    for (TableLayout table : tables.values()) {
      if (table.indexes().isEmpty()) {
        continue;
      }
      DatabaseAdapter adapter = source.get();
      List<StoredRow> rows = whole(adapter, table, Range.all(Range.MAX_LIMIT));
      for (IndexLayout index : table.indexes()) {
        Set<Key> groups = new TreeSet<>();
        for (Row row : named.getOrDefault(table.name(), List.of())) {
          groups.addAll(table.groupsOf(index, row));
        }
        groups.forEach(group -> checkGroup(adapter, table, index, group, rows));
      }
    }
  }

  private static void checkGroup(
      DatabaseAdapter adapter,
      TableLayout table,
      IndexLayout index,
      Key group,
      List<StoredRow> all) {
    List<StoredRow> members =
        all.stream()
            .filter(row -> index.covers(row.revision()))
            .filter(row -> table.groupsOf(index, row).contains(group))
            .toList();
    List<StoredRow> found;
    if (index.index().unique()) {
      Optional<StoredRow> holder = patiently(call -> adapter.lookup(call, table, index, group));
      found = holder.stream().toList();
    } else {
      found = whole(adapter, table, new Range(index, group, null, null, false, Range.MAX_LIMIT));
      members =
          members.stream()
              .filter(row -> table.positionOf(row, index).isPresent())
              .sorted(Comparator.comparing(row -> table.positionOf(row, index).orElseThrow()))
              .toList();
    }
    assertThat(Topic.states(found))
        .as("index %s of %s under %s", index.name(), table.name(), group)
        .isEqualTo(Topic.states(members));
  }

  private static List<StoredRow> whole(DatabaseAdapter adapter, TableLayout table, Range range) {
    List<StoredRow> rows = new ArrayList<>(patiently(call -> adapter.query(call, table, range)));
    if (rows.size() == range.limit()) {
      Key last = table.positionOf(rows.get(rows.size() - 1), range.index()).orElseThrow();
      rows.addAll(whole(adapter, table, range.after(last)));
    }
    return rows;
  }
}
