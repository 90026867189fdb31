package cosmoskv.entity;

import cosmoskv.schema.Column;
import cosmoskv.schema.Fact;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import java.util.List;

/** Declares the table that holds an entity's rows. */
final class EntityTable {
  private EntityTable() {}

  /** A table with the columns, key and history of all versions so far. */
  static Table.Builder of(Codec<?> codec, List<Index> indexes) {
    RecordVersion<?> version = codec.version();
    Table.Builder table = Table.builder(codec.entity()).indexes(indexes.toArray(Index[]::new));
    List<String> key = codec.key().columns();
    for (Column column : version.columns.values()) {
      table.columns(
          key.contains(column.name())
              ? new Column(
                  column.name(),
                  column.type(),
                  false,
                  false,
                  column.counter(),
                  0,
                  column.constants(),
                  null)
              : column);
    }
    for (Field field : version.fields) {
      boolean free = !version.columns.containsKey(field.name()) || version.has(field.name());
      if (!field.name().equals(field.storedName()) && free) {
        table.label(field.column(), field.name());
      }
    }
    if (version.number > 1) {
      table.columns(
          Column.integer(Versions.VERSION).orNull(),
          Column.integer(Versions.OLDEST).orNull(),
          Column.json(Versions.WAS).orNull());
    }
    List<Fact> history = version.history();
    if (version.number > 1 || history.stream().anyMatch(Fact::isClass)) {
      table.upgrade(new Steps(codec, indexes));
    }
    table.history(history);
    return key.isEmpty()
        ? table.columns(Column.string(Codec.SINGLE)).key(Codec.SINGLE)
        : table.key(key.toArray(String[]::new));
  }
}
