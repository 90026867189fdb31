package cosmoskv.admin;

import cosmoskv.schema.Schema;
import java.util.List;
import java.util.OptionalLong;

/**
 * The state of a database.
 *
 * @param schemas the stored schemas, by id
 * @param partitions the default partition, then the others by name
 * @param restoring whether an unfinished restore keeps applications out
 */
public record Status(List<SchemaState> schemas, List<PartitionSize> partitions, boolean restoring) {
  /**
   * One stored schema.
   *
   * @param schema the version that is in force
   * @param unfinished what a migration that is running, or has stopped, still has to do, in words
   * @param kept the indexes, columns and tables that only the previous version has, in words
   */
  public record SchemaState(Schema schema, List<String> unfinished, List<String> kept) {}

  /**
   * One partition.
   *
   * @param name empty for the default partition
   * @param bytes its size, where the backend tells it
   */
  public record PartitionSize(String name, OptionalLong bytes) {}
}
