package cosmoskv.schema;

import cosmoskv.DatabaseException;
import cosmoskv.Row;

/**
 * Code that brings a table's old rows up to date, for migrations. Rows go no further than the
 * definition in force, because its code is still running and the migration may yet be rolled back.
 */
public interface Upgrade {

  /** Whether this has steps that the definition in force lacks. */
  boolean isAheadOf(Table inForce);

  /**
   * The columns to set so that the row is as the definition in force would write it.
   *
   * @throws DatabaseException as an invalid value, if the row cannot be upgraded, or if a step that
   *     is not yet in force would leave an index wrong about it
   */
  Row changes(Row row, Table inForce);
}
