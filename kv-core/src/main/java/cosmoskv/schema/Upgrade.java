package cosmoskv.schema;

import cosmoskv.Row;

/**
 * An entity's steps, for migrations and the row API. Rows go no further than the definition in
 * force, because its code is still running and a migration may yet be rolled back. A row that
 * cannot be upgraded fails as an invalid value.
 */
public interface Upgrade {
  /** The columns to set so that the row is as the definition in force would write it. */
  Row changes(Row row, Table inForce);

  /**
   * Throws if a step that is not yet in force would change the row's values in an index, or a class
   * whose fields are not yet recorded cannot read it.
   */
  void rehearse(Row row, Table inForce);
}
