package cosmoskv.schema;

import cosmoskv.Database;
import java.util.List;

/**
 * How a layer joins migrations, which find it through {@link java.util.ServiceLoader}. Not for
 * applications.
 */
public interface DefinitionKind {
  /** The {@link Definition#kind()} that it knows. */
  String name();

  /** Refuses a definition whose data is not well formed. */
  void check(Definition definition);

  /** The changes between two definitions of one name. */
  List<SchemaChange> compare(Definition before, Definition after);

  /** Brings one partition's rows in line after a change that needs a backfill. It may run twice. */
  void catchUp(Database partition, Definition definition);
}
