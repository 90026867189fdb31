package cosmoskv.schema;

import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaChange.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  public static SchemaDiff between(Schema before, Schema after) {
    List<SchemaChange> changes = new ArrayList<>();
    for (Table table : after.tables()) {
      var found = new Collector(table.name(), changes);
      before
          .table(table.name())
          .ifPresentOrElse(
              old -> found.compare(old, table), () -> found.add(Kind.TABLE_ADDED, null, "add"));
    }
    for (Table table : before.tables()) {
      if (after.table(table.name()).isEmpty()) {
        new Collector(table.name(), changes).add(Kind.TABLE_DROPPED, null, "drop");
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
    return new SchemaDiff(changes);
  }

  /** The gravest impact among the changes. */
  public Impact impact() {
    return changes.stream()
        .map(SchemaChange::impact)
        .max(Comparator.naturalOrder())
        .orElse(Impact.SAFE);
  }

  /** Collects the changes to one table. */
  private record Collector(String table, List<SchemaChange> changes) {
    void add(Kind kind, @Nullable String part, String action) {
      changes.add(new SchemaChange(kind, table, part, action + " table '" + table + "'"));
    }

    /** Names the first of the facts that the other side does not uphold. */
    private void compare(Kind kind, List<Fact> facts, List<Fact> others) {
      List<Fact> only =
          facts.stream().filter(fact -> others.stream().noneMatch(fact::isKeptBy)).toList();
      if (!only.isEmpty()) {
        String first = only.get(0).toString();
        String more = only.size() > 1 ? ", and " + (only.size() - 1) + " more," : "";
        String edit =
            others.stream()
                .filter(only.get(0)::hasPlaceOf)
                .findFirst()
                .map(now -> "change " + first + " to " + now.content())
                .orElse("remove " + first);
        add(kind, null, (kind == Kind.HISTORY_ADDED ? "add " + first : edit) + more + " in");
      }
    }

    /** Compares every part that {@link Table#equals} does. */
    void compare(Table before, Table after) {
      if (!before.key().equals(after.key())) {
        add(
            Kind.KEY_CHANGED,
            null,
            "change the key " + before.key() + " to " + after.key() + " in");
      }
      for (Column column : after.columns()) {
        compare(before.column(column.name()).orElse(null), column);
      }
      for (Column column : before.columns()) {
        if (after.column(column.name()).isEmpty()) {
          add(Kind.COLUMN_DROPPED, column.name(), "drop column '" + column.name() + "' from");
        }
      }
      for (Index index : after.indexes()) {
        if (after.hasEvolved() && usesNewColumn(index, before)) {
          add(Kind.TOO_EARLY, index.name(), "add " + named(index) + " on a new component to");
        } else {
          compare(before.index(index.name()).orElse(null), index, after.keyServes(index));
        }
      }
      for (Index index : before.indexes()) {
        if (after.index(index.name()).isEmpty()) {
          add(Kind.INDEX_DROPPED, index.name(), "drop " + named(index) + " from");
        }
      }
      if (after.hasEvolved()
          && after
              .retention()
              .filter(dated -> before.column(dated.column()).isEmpty())
              .isPresent()) {
        add(Kind.TOO_EARLY, null, "add a retention on a new component to");
      } else if (!before.retention().equals(after.retention())) {
        compare(before.retention().orElse(null), after.retention().orElse(null));
      }
      compare(Kind.HISTORY_ADDED, after.history(), before.history());
      compare(Kind.HISTORY_EDITED, before.history(), after.history());
    }

    private static boolean usesNewColumn(Index index, Table before) {
      return Stream.concat(index.eq().stream(), index.sort().stream())
          .anyMatch(name -> !name.equals(Index.STAMP) && before.column(name).isEmpty());
    }

    private void compare(@Nullable Column before, Column after) {
      String name = after.name();
      String column = "column '" + name + "'";
      if (before == null && after.nullable()) {
        add(Kind.COLUMN_ADDED, name, "add " + column + " to");
      } else if (before == null) {
        add(Kind.REQUIRED_COLUMN_ADDED, name, "add " + column + ", which is not nullable, to");
      } else if (!before.holdsSameAs(after)) {
        add(Kind.COLUMN_RETYPED, name, "change the type of " + column + " in");
      } else if ((before.nullable() && !after.nullable()) || room(after) < room(before)) {
        add(Kind.COLUMN_TIGHTENED, name, "tighten " + column + " of");
      } else if (!before.equals(after)) {
        add(Kind.COLUMN_LOOSENED, name, "loosen " + column + " of");
      }
    }

    private void compare(@Nullable Index before, Index after, boolean keyServes) {
      String name = after.name();
      if (before == null) {
        add(
            keyServes ? Kind.KEY_INDEX_ADDED : Kind.INDEX_ADDED,
            name,
            "add " + named(after) + " to");
      } else if (!before.answersLike(after)) {
        add(
            keyServes ? Kind.KEY_INDEX_ADDED : Kind.INDEX_REDEFINED,
            name,
            "redefine " + named(before) + " of");
      } else if (before.inline() != after.inline() && !keyServes) {
        add(
            Kind.INDEX_MOVED,
            name,
            "make " + named(after) + (after.inline() ? " inline in" : " copied in"));
      }
    }

    private void compare(@Nullable Retention before, @Nullable Retention after) {
      if (after == null) {
        add(Kind.RETENTION_LENGTHENED, null, "remove the retention of");
      } else if (before == null) {
        add(Kind.RETENTION_SHORTENED, null, "add a retention to");
      } else if (!before.column().equals(after.column())) {
        add(Kind.RETENTION_SHORTENED, null, "date the retention by another column in");
      } else if (after.duration().compareTo(before.duration()) < 0) {
        add(Kind.RETENTION_SHORTENED, null, "shorten the retention of");
      } else {
        add(Kind.RETENTION_LENGTHENED, null, "lengthen the retention of");
      }
    }

    private static long room(Column column) {
      return column.maxLength() == 0 ? Long.MAX_VALUE : column.maxLength();
    }

    private static String named(Index index) {
      return (index.unique() ? "unique index '" : "index '") + index.name() + "'";
    }
  }
}
