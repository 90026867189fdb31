package cosmoskv.admin;

import cosmoskv.Cost;

/**
 * How far a long call has come. It is reported on the calling thread, about every 500 rows.
 *
 * @param stage what it is doing
 * @param partition where; empty for the default partition, and for a stage that has none
 * @param table in which table; empty for a stage that has none
 * @param rows how many rows the stage has been through, in all tables and partitions
 * @param cost what the call has cost so far
 */
public record Progress(Stage stage, String partition, String table, long rows, Cost cost) {
  /** The stages of long calls. */
  public enum Stage {
    /** Waiting until every running process has seen a change to the schema. */
    WAITING,
    /** Rewriting rows for a new index or retention, or to remove what was dropped. */
    REWRITING,
    /** Removing the rows of a dropped table. */
    ERASING,
    COUNTING,
    CHECKING,
    BACKING_UP,
    /** Reading a backup file through, or trying an entity's steps on its rows. */
    VERIFYING,
    RESTORING,
    PRUNING
  }
}
