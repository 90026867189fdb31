package cosmoskv.schema;

import cosmoskv.DatabaseException;
import cosmoskv.schema.SchemaChange.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the changes to one table, in every part that {@link Table#equals} compares. */
record TableDiff(Table before, Table after, List<SchemaChange> changes) {
  static SchemaChange change(
      Kind kind, Table table, @Nullable String part, String action, @Nullable String notice) {
    return new SchemaChange(
        kind, table.name(), part, action + " table '" + table.name() + "'", notice);
  }

  void add(Kind kind, @Nullable String part, String action) {
    add(kind, part, action, null);
  }

  void add(Kind kind, @Nullable String part, String action, @Nullable String notice) {
    changes.add(change(kind, after, part, action, notice));
  }

  void compare() {
    if (!before.key().equals(after.key())) {
      add(Kind.KEY_CHANGED, null, "change the key " + before.key() + " to " + after.key() + " in");
    }
    if (!before.label().equals(after.label())) {
      add(Kind.RENAMED, null, "give the name '" + after.label() + "' to");
    }
    after.columns().forEach(column -> compare(before.column(column.name()).orElse(null), column));
    before.columns().stream()
        .filter(column -> after.column(column.name()).isEmpty())
        .forEach(this::dropped);
    after.indexes().forEach(this::compare);
    before.indexes().forEach(this::dropped);
    if (after.retention().filter(kept -> isDerivedAnew(kept.column())).isPresent()) {
      add(Kind.TOO_EARLY, null, "add a retention on a new component to");
    } else if (!before.retention().equals(after.retention())) {
      compare(before.retention().orElse(null), after.retention().orElse(null));
    }
    new HistoryDiff(this).compare();
  }

  private boolean isDerivedAnew(String column) {
    return after.versions().latest() > before.versions().latest()
        && before.column(column).isEmpty()
        && after.column(column).orElseThrow().fallback() == null;
  }

  private void compare(@Nullable Column old, Column now) {
    String name = now.name();
    String column = "column '" + name + "'";
    boolean entity = after.versions().has(name);
    if (old == null) {
      if (!now.nullable() && now.fallback() == null) {
        add(
            Kind.REQUIRED_COLUMN_ADDED,
            name,
            "add " + column + ", which is not nullable, to",
            "give it a default");
      } else if (!Set.of(Versions.VERSION, Versions.OLDEST, Versions.WAS).contains(name)) {
        String notice =
            "the previous version leaves tombstones too, and cannot insert under their keys; but only if it runs on this release of the library, so deploy that first";
        add(
            Kind.COLUMN_ADDED,
            name,
            "add " + column + " to",
            name.equals(Versions.DELETED) ? notice : null);
      }
    } else if (entity
        && now.counter()
        && old.type() == now.type()
        && !old.counter()
        && (old.fallback() == null || old.fallback().equals(now.fallback()))) {
      add(Kind.COLUMN_LOOSENED, name, "make " + column + " a counter in");
    } else if (!old.holdsSameAs(now)) {
      add(
          Kind.COLUMN_RETYPED,
          name,
          "change the type of " + column + " in",
          !entity
              ? null
              : old.counter()
                  ? "keep its counting line"
                  : "keep the old record, and add a version with evolve");
    } else if (!old.nullable()
        && old.fallback() != null
        && (now.nullable() || !old.fallback().equals(now.fallback()))) {
      add(
          Kind.COLUMN_TIGHTENED,
          name,
          "change the default of " + column + " of",
          "rows from before the column rely on it");
    } else if ((old.nullable() && !now.nullable())
        || room(now) < room(old)
        || (!entity && !now.constants().containsAll(old.constants()))) {
      add(Kind.COLUMN_TIGHTENED, name, "tighten " + column + " of");
    } else if (!entity && !old.equals(now)) {
      add(Kind.COLUMN_LOOSENED, name, "loosen " + column + " of");
    }
    if (old != null && !before.labelOf(name).equals(after.labelOf(name))) {
      add(Kind.RENAMED, name, "give the name '" + after.labelOf(name) + "' to " + column + " of");
    }
  }

  private void dropped(Column column) {
    Versions versions = before.versions();
    String name = column.name();
    if (!versions.has(name)) {
      add(Kind.COLUMN_DROPPED, name, "drop column '" + name + "' from");
    } else if (versions.columnsOf(versions.latest()).contains(name)) {
      Object standIn = after.standInFor(before, column);
      try {
        if (!before.labelOf(name).equals(name)
            && after.standIns().containsKey(before.labelOf(name))) {
          throw Column.fault("it takes the stored name");
        }
        versions.require(versions.latest(), name, standIn);
      } catch (DatabaseException e) {
        String fault =
            "Table '%s', removed(\"%s\", ...): %s".formatted(after.name(), name, e.getMessage());
        throw new DatabaseException(DatabaseException.Reason.INVALID_SCHEMA, fault);
      }
      String notice =
          "the previous release reads %s in new rows. If the component has a new name, write .renamed(\"%s\", ...) instead";
      add(
          Kind.COLUMN_DROPPED,
          name,
          "drop column '" + name + "' from",
          notice.formatted(standIn == null ? "null" : ValueJson.write(standIn), name));
    }
  }

  private void compare(Index index) {
    String name = index.name();
    Index same =
        before
            .index(name)
            .filter(index::answersLike)
            .or(() -> before.indexes().stream().filter(old -> continues(index, old)).findFirst())
            .orElse(null);
    List<String> notices =
        new ArrayList<>(
            index.unique()
                ? List.of("it refuses the previous release's duplicates too")
                : List.of());
    if (before.versions().latest() > before.versions().oldest() && !after.keyServes(index)) {
      notices.add(
          "releases before version "
              + before.versions().latest()
              + " of the entity are refused from then on");
    }
    String notice = notices.isEmpty() ? null : String.join(", and ", notices);
    if (index.columns().stream().anyMatch(this::isDerivedAnew)) {
      add(Kind.TOO_EARLY, name, "add " + named(index) + " on a new component to");
    } else if (same == null && before.index(name).isEmpty()) {
      add(
          after.keyServes(index) ? Kind.KEY_INDEX_ADDED : Kind.INDEX_ADDED,
          name,
          "add " + named(index) + " to",
          notice);
    } else if (same == null) {
      add(
          after.keyServes(index) ? Kind.KEY_INDEX_ADDED : Kind.INDEX_REDEFINED,
          name,
          "redefine " + named(index) + " of",
          notice);
    } else if (same.storage() != index.storage() && !after.keyServes(index)) {
      switch (index.storage()) {
        case AUTOMATIC -> add(Kind.STORAGE_UNSET, name, "keep " + named(index) + " where it is in");
        case INLINE -> add(Kind.INDEX_MOVED, name, "make " + named(index) + " inline in");
        case COPIED -> add(Kind.INDEX_MOVED, name, "make " + named(index) + " copied in");
        case KEY_ONLY -> add(Kind.INDEX_MOVED, name, "make " + named(index) + " key-only in");
      }
    } else if (!same.name().equals(name)) {
      add(Kind.RENAMED, name, "give the name '" + name + "' to " + named(same) + " of");
    }
    if (same != null && same.isGuarded() != index.isGuarded()) {
      add(
          Kind.GUARD_CHANGED,
          name,
          (index.isGuarded() ? "guard " : "stop guarding ") + named(index) + " of");
    }
  }

  /** One that ignores case is new beside its like, which may be stored with other keys. */
  private boolean continues(Index index, Index old) {
    return index.answersLike(old) && !(index.ignoreCase() && after.index(old.name()).isPresent());
  }

  private void dropped(Index index) {
    if (index.unique() && after.indexes().stream().noneMatch(other -> other.implies(index))) {
      String notice =
          "it goes at once, as it would refuse the new release's writes, so the previous release can no longer read by it";
      add(Kind.UNIQUE_DROPPED, index.name(), "drop " + named(index) + " from", notice);
    } else if (after.index(index.name()).isEmpty()
        && after.indexes().stream().noneMatch(index::answersLike)) {
      add(Kind.INDEX_DROPPED, index.name(), "drop " + named(index) + " from");
    }
  }

  private void compare(@Nullable Retention old, @Nullable Retention now) {
    if (now == null) {
      add(Kind.RETENTION_LENGTHENED, null, "remove the retention of");
    } else if (old == null) {
      add(Kind.RETENTION_SHORTENED, null, "add a retention to");
    } else if (!old.column().equals(now.column())) {
      add(Kind.RETENTION_SHORTENED, null, "date the retention by another column in");
    } else if (now.duration().compareTo(old.duration()) < 0) {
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
