package cosmoskv.memory;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows as a reader with this layout sees them at one instant. Every index is a scan.
 */
record ReferenceTable(TableLayout layout, Map<Key, StoredRow> rows, long now) {
  Optional<StoredRow> get(Key key) {
    return Optional.ofNullable(rows.get(key)).filter(this::live).map(this::read);
  }

  Optional<StoredRow> holder(IndexLayout index, Key values) {
    return under(index, values).findFirst().map(this::read);
  }

  List<StoredRow> query(Range range) {
    IndexLayout index = range.index();
    Comparator<StoredRow> order =
        Comparator.comparing(row -> layout.positionOf(row, index).orElseThrow());
    return under(index, range.eq())
        .filter(row -> layout.positionOf(row, index).filter(range::contains).isPresent())
        .sorted(range.descending() ? order.reversed() : order)
        .limit(range.limit())
        .map(this::read)
        .toList();
  }

  /** The values of an index that a row stands under, which its own revision decides. */
  List<Key> groupsOf(IndexLayout index, StoredRow row) {
    return index.covers(row.revision()) ? layout.groupsOf(index, row) : List.of();
  }

  private Stream<StoredRow> under(@Nullable IndexLayout index, Key values) {
    return rows.values().stream()
        .filter(row -> live(row) && (index == null || groupsOf(index, row).contains(values)));
  }

  private boolean live(StoredRow row) {
    return row.expiresAt() > now;
  }

  private StoredRow read(StoredRow row) {
    if (row.revision() > layout.revision()) {
      throw new DatabaseException(
              Reason.SCHEMA_CHANGED, "A migration has changed table '" + layout.name() + "'")
          .inTable(layout.name());
    }
    return shaped(row, row.version(), row.expiresAt(), row.revision());
  }

  /** A row with the table's columns, all of them and no others. */
  StoredRow shaped(Row values, Version version, long expiresAt, int revision) {
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    layout
        .table()
        .columns()
        .forEach(
            column -> columns.put(column.name(), column.orFallback(values.get(column.name()))));
    Key key = layout.table().keyOf(values);
    return new StoredRow(layout.name(), key, Row.from(columns), version, expiresAt, revision, null);
  }
}
