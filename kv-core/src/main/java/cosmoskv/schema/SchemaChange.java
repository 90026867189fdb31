package cosmoskv.schema;

import org.jspecify.annotations.Nullable;

/**
 * One difference between two versions of a schema.
 *
 * @param kind what changed
 * @param table the table, or a {@link Definition#id()}
 * @param part the column or index, or null for a change to the table as a whole
 * @param description the change in words, such as {@code add index 'byName' to table 'places'}
 */
public record SchemaChange(Kind kind, String table, @Nullable String part, String description) {
  /** What a change asks of the stored rows. */
  public enum Impact {
    /** Nothing. */
    SAFE,
    /** Migration rewrites each of them. */
    NEEDS_BACKFILL,
    /** It loses data, or cannot be made. */
    BREAKING
  }

  /** The kinds of change. */
  public enum Kind {
    TABLE_ADDED,
    TABLE_DROPPED,
    KEY_CHANGED,
    /** A new nullable column. */
    COLUMN_ADDED,
    /** A new column that is not nullable, for which the stored rows have no value. */
    REQUIRED_COLUMN_ADDED,
    COLUMN_DROPPED,
    /** The column became nullable, or its {@code maxLength} grew or went. */
    COLUMN_LOOSENED,
    /** The column is no longer nullable, or its {@code maxLength} shrank or came. */
    COLUMN_TIGHTENED,
    /** The column's type changed, or whether it is a list or a counter. */
    COLUMN_RETYPED,
    /** A new index that takes storage. */
    INDEX_ADDED,
    /** A new or redefined index that the primary key serves. */
    KEY_INDEX_ADDED,
    /** The index gives other answers under the same name. */
    INDEX_REDEFINED,
    /** The index moved between copied and inline. */
    INDEX_MOVED,
    INDEX_DROPPED,
    /** An index or a retention on a new column, whose values only the new code can derive. */
    TOO_EARLY,
    /** An entity has a new version, enum constant, variant or Optional component. */
    HISTORY_ADDED,
    /** A version of an entity was edited or removed. */
    HISTORY_EDITED,
    /** A definition is new, or has gained a part. */
    DEFINITION_ADDED,
    /** A definition is gone, or has lost a part. */
    DEFINITION_DROPPED,
    /** A definition has changed so that its stored rows would not suit it. */
    DEFINITION_EDITED,
    /** Rows live longer, or for ever. */
    RETENTION_LENGTHENED,
    /** Rows may expire sooner: the retention is new, shorter, or dated by another column. */
    RETENTION_SHORTENED
  }

  /** What the change asks of the stored rows. */
  public Impact impact() {
    return switch (kind) {
      case TABLE_ADDED,
          COLUMN_ADDED,
          COLUMN_LOOSENED,
          KEY_INDEX_ADDED,
          INDEX_DROPPED,
          HISTORY_ADDED,
          DEFINITION_ADDED ->
          Impact.SAFE;
      case INDEX_ADDED, INDEX_REDEFINED, INDEX_MOVED, RETENTION_LENGTHENED -> Impact.NEEDS_BACKFILL;
      case TABLE_DROPPED,
          KEY_CHANGED,
          REQUIRED_COLUMN_ADDED,
          COLUMN_DROPPED,
          COLUMN_TIGHTENED,
          COLUMN_RETYPED,
          TOO_EARLY,
          HISTORY_EDITED,
          DEFINITION_DROPPED,
          DEFINITION_EDITED,
          RETENTION_SHORTENED ->
          Impact.BREAKING;
    };
  }

  /**
   * For a breaking change that can be made at the price of data, the name that allows it: {@code
   * orders}, {@code orders.note} or {@code orders:retention}. Otherwise null.
   */
  public @Nullable String loss() {
    return switch (kind) {
      case TABLE_DROPPED, COLUMN_DROPPED, DEFINITION_DROPPED ->
          part == null ? table : table + "." + part;
      case RETENTION_SHORTENED -> table + ":retention";
      default -> null;
    };
  }

  @Override
  public String toString() {
    return description;
  }
}
