package cosmoskv.schema;

import org.jspecify.annotations.Nullable;

/**
 * One difference between two versions of a schema.
 *
 * @param table the table, or a {@link Definition#id()}
 * @param part the column or index, or null for a change to the table as a whole
 * @param description the change in words, such as {@code add index 'byName' to table 'places'}
 * @param notice what the previous release will notice, or what to write instead; null if there is
 *     nothing to say
 */
public record SchemaChange(
    Kind kind, String table, @Nullable String part, String description, @Nullable String notice) {
  /** What a change asks of the stored rows. */
  public enum Impact {
    /** Nothing, and the previous release keeps working. */
    SAFE,
    /** Migration goes through each of them, mostly to rewrite it. */
    NEEDS_BACKFILL,
    /** It loses data, fails the previous release, or cannot be made. */
    BREAKING
  }

  /** The kinds of change. */
  public enum Kind {
    TABLE_ADDED(Impact.SAFE),
    TABLE_DROPPED(Impact.BREAKING),
    KEY_CHANGED(Impact.BREAKING),
    /** An entity, a component or an index has another name, and its data stays where it is. */
    RENAMED(Impact.SAFE),
    /** A new column that is nullable or has a default. */
    COLUMN_ADDED(Impact.SAFE),
    /** A new column or component for which the stored rows have no value. */
    REQUIRED_COLUMN_ADDED(Impact.BREAKING),
    COLUMN_DROPPED(Impact.BREAKING),
    /**
     * The column became nullable or a counter, or has more constants or a higher {@code maxLength}.
     */
    COLUMN_LOOSENED(Impact.SAFE),
    /** The column holds less than it did, or the default that rows rely on has changed. */
    COLUMN_TIGHTENED(Impact.BREAKING),
    /** The column's type changed, or whether it is a list or a counter. */
    COLUMN_RETYPED(Impact.BREAKING),
    /**
     * A step, or a class that Jackson maps, no longer writes a component as the previous release
     * reads it.
     */
    COMPONENT_REPLACED(Impact.BREAKING),
    /** A new index that takes storage. */
    INDEX_ADDED(Impact.NEEDS_BACKFILL),
    /** A new or redefined index that the primary key serves. */
    KEY_INDEX_ADDED(Impact.SAFE),
    /** The index gives other answers under the same name. */
    INDEX_REDEFINED(Impact.NEEDS_BACKFILL),
    /** The index asks for another storage, and is rebuilt unless it has that already. */
    INDEX_MOVED(Impact.NEEDS_BACKFILL),
    /** The index no longer asks for a storage, and keeps the one that it has. */
    STORAGE_UNSET(Impact.SAFE),
    INDEX_DROPPED(Impact.SAFE),
    /** The index is guarded, or no longer is. Its entries stay as they are. */
    GUARD_CHANGED(Impact.SAFE),
    /** A unique index is dropped or weakened, and cannot be kept for the previous release. */
    UNIQUE_DROPPED(Impact.BREAKING),
    /** An index or a retention on a component whose values only the new code can derive. */
    TOO_EARLY(Impact.BREAKING),
    /** An entity has a new version, whose rows the previous release can read. */
    HISTORY_ADDED(Impact.SAFE),
    /**
     * A component can hold more, such as a new enum constant or variant, and the previous release
     * fails on a row that uses it. A migration makes the change all the same.
     */
    VALUES_ADDED(Impact.BREAKING),
    /**
     * One of the schemas does not list the fields of a class that Jackson maps, so nobody can tell
     * whether they have changed. A migration from code tries the class on every row.
     */
    CLASS_UNRECORDED(Impact.NEEDS_BACKFILL),
    /** An entity's code no longer has its early versions, so no row may be of one. */
    HISTORY_TRIMMED(Impact.SAFE),
    /** A version of an entity was edited or removed. */
    HISTORY_EDITED(Impact.BREAKING),
    /** A definition is new, or has gained a part. */
    DEFINITION_ADDED(Impact.SAFE),
    /**
     * A definition has gained a part that every writer must heed once the migration has returned.
     */
    DEFINITION_EXTENDED(Impact.NEEDS_BACKFILL),
    /** A definition is gone, or has lost a part. */
    DEFINITION_DROPPED(Impact.BREAKING),
    /** A definition has changed so that its stored rows would not suit it. */
    DEFINITION_EDITED(Impact.BREAKING),
    /** Rows live longer, or for ever. */
    RETENTION_LENGTHENED(Impact.NEEDS_BACKFILL),
    /** Rows may expire sooner: the retention is new, shorter, or dated by another column. */
    RETENTION_SHORTENED(Impact.BREAKING);

    private final Impact impact;

    Kind(Impact impact) {
      this.impact = impact;
    }
  }

  /** A change without a notice. */
  public SchemaChange(Kind kind, String table, @Nullable String part, String description) {
    this(kind, table, part, description, null);
  }

  /** What the change asks of the stored rows. */
  public Impact impact() {
    return kind.impact;
  }

  /**
   * For a breaking change that can be made at a price, the name that allows it: {@code orders},
   * {@code orders.note}, {@code orders:byNumber} or {@code orders:retention}. Otherwise null.
   */
  public @Nullable String loss() {
    return switch (kind) {
      case TABLE_DROPPED, COLUMN_DROPPED, COMPONENT_REPLACED, DEFINITION_DROPPED ->
          part == null ? table : table + "." + part;
      case UNIQUE_DROPPED -> table + ":" + part;
      case RETENTION_SHORTENED -> table + ":retention";
      default -> null;
    };
  }

  @Override
  public String toString() {
    return notice == null ? description : description + " (" + notice + ")";
  }
}
