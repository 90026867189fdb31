package cosmoskv.schema;

import cosmoskv.Database;
import cosmoskv.Row;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a layer joins migrations, which find it through {@link java.util.ServiceLoader}. Not for
 * applications.
 */
public interface DefinitionKind {
  /** The {@link Definition#kind()} that it knows. */
  String name();

  /** The tables whose rows wait for the layer's upkeep of a definition, or for its readers. */
  List<String> logs(Definition definition);

  /**
   * A row of a log that is a message.
   *
   * @param consumer who it waits for
   * @param since when it was written, in epoch milliseconds
   * @param setAside whether it waits for an operator instead
   */
  record Waiting(String consumer, String id, long since, boolean setAside) {}

  /** Those who take the rows of a definition's logs, each its own; none if the layer does. */
  default List<String> consumers(Definition definition) {
    return List.of();
  }

  /** What a row of a log stands for, if it waits for a consumer. */
  default Optional<Waiting> waiting(Row row) {
    return Optional.empty();
  }

  /** A row of a log as it must stand in a partition that it is restored to under another name. */
  default Row movedTo(String partition, Definition definition, Row row) {
    return row;
  }

  /** What lets a row of this table live as long as a definition says, if it does not yet. */
  default UnaryOperator<Row> extension(Definition definition, String table) {
    return row -> row;
  }

  /** Refuses a definition whose data is not well formed. */
  void check(Definition definition);

  /** The changes between two definitions of one name. */
  List<SchemaChange> compare(Definition before, Definition after);

  /**
   * Brings one partition's rows in line with the definition in force, and removes what only the
   * earlier one had. It may run twice.
   *
   * @param now null if the definition is gone
   */
  void catchUp(Database partition, Definition earlier, @Nullable Definition now);
}
