package cosmoskv.schema;

import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaChange.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What changed between two versions of a schema, whatever the backend. Migration plans from it.
 *
 * @param changes table by table; empty if only the version or the order of the parts differs
 */
public record SchemaDiff(List<SchemaChange> changes) {
  /** Copies the list. */
  public SchemaDiff {
    changes = List.copyOf(changes);
  }

  /** The changes that lead from one schema to the other. */
  public static SchemaDiff between(Schema before, Schema later) {
    Schema after = Inheritance.of(later, before);
    List<SchemaChange> changes = new ArrayList<>();
    for (Table table : after.tables()) {
      Table old = before.table(table.name()).orElse(null);
      if (old == null) {
        changes.add(TableDiff.change(Kind.TABLE_ADDED, table, null, "add", null));
      } else {
        new TableDiff(old, table, changes).compare();
      }
    }
    for (Table table : before.tables()) {
      if (after.table(table.name()).isEmpty()) {
        String advice =
            table.versions().isEmpty()
                ? null
                : "if the entity has a new name, write .renamedFrom(\"" + table.name() + "\")";
        changes.add(TableDiff.change(Kind.TABLE_DROPPED, table, null, "drop", advice));
      }
    }
    for (Definition definition : after.definitions()) {
      if (before.definition(definition.id()).isEmpty()) {
        changes.add(definition.change(Kind.DEFINITION_ADDED, null, "add"));
      }
    }
    for (Definition definition : before.definitions()) {
      changes.addAll(definition.changesTo(after.definition(definition.id()).orElse(null)));
    }
    // One version is one schema, whatever was recorded of it.
    changes.removeIf(
        each -> each.kind() == Kind.CLASS_UNRECORDED && before.version() == after.version());
    return new SchemaDiff(changes);
  }

  /** The gravest impact among the changes. */
  public Impact impact() {
    return changes.stream()
        .map(SchemaChange::impact)
        .max(Comparator.naturalOrder())
        .orElse(Impact.SAFE);
  }
}
