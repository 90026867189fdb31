package cosmoskv.suites.entity;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Snapshot;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaDiff;
import cosmoskv.schema.TableSource;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.ItemRange;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Releases of one application on one memory store, each migrated before it is opened. */
final class Releases {
  final ManualEnvironment clock = new ManualEnvironment(1);
  final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(clock);
  final KeyValueStore store = Memory.store();
  final Admin admin = Admin.on(adapter(connect()), options);
  private final List<Schema> schemas = new ArrayList<>();

  FaultyStore connect() {
    return FaultyStore.wrap(store, clock).likeCosmos(Duration.ofSeconds(15));
  }

  private DatabaseAdapter adapter(KeyValueStore connection) {
    return KvAdapters.createKvAdapter(connection, clock);
  }

  Schema next(TableSource... tables) {
    return Schema.of("app", schemas.size() + 1, tables);
  }

  Schema last() {
    return schemas.get(schemas.size() - 1);
  }

  Database deploy(TableSource... tables) {
    return deploy(List.of(), tables);
  }

  Database deploy(List<String> losses, TableSource... tables) {
    Schema schema = next(tables);
    admin.migrate(new MigrationOptions(Set.copyOf(losses), false), schema);
    schemas.add(schema);
    // Until its lease has run out, a running process may not know of the migration.
    clock.advance(Duration.ofSeconds(15));
    return open(connect(), schema);
  }

  Database open(KeyValueStore connection, Schema... code) {
    return Database.open(adapter(connection), options, code);
  }

  /** The database as the command line has it, without any code. */
  Database tool() {
    return open(connect());
  }

  void finish() {
    admin.migrate(MigrationOptions.defaults().finishing(), last());
  }

  SchemaDiff diff(TableSource... tables) {
    return Snapshot.parse(Snapshot.of(last()).toString()).diff(next(tables));
  }

  /** The values of the rows or entries under a {@code pk}. */
  String items(String pk) {
    return store
        .scan(Call.start(), "", new ItemRange(pk, ItemRange.BY_KEY, "", "~~", false, 100))
        .items()
        .toString();
  }
}
