package cosmoskv.suites.release;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Status.SchemaState;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.ManualEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One database on some backend, under a manual clock. Opening it never migrates it. */
record Site(
    ManualEnvironment clock, Function<Schema[], Database> databases, Supplier<Admin> admins) {
  static Site sqlite(Path file, ManualEnvironment clock) {
    DatabaseOptions options = options(clock);
    return new Site(
        clock, schemas -> Sqlite.open(file, options, schemas), () -> Sqlite.admin(file, options));
  }

  static Site cosmos(CosmosSimulator simulator, ManualEnvironment clock) {
    simulator.clock().follow(clock);
    CosmosConfig config =
        CosmosConfig.ofConnectionString(simulator.connectionString()).withOptions(options(clock));
    return new Site(
        clock, schemas -> Cosmos.cosmosDatabase(config, schemas), () -> Cosmos.admin(config));
  }

  static Site memory(ManualEnvironment clock) {
    var store = Memory.store();
    return new Site(
        clock,
        schemas -> Database.open(KvAdapters.createKvAdapter(store, clock), options(clock), schemas),
        () -> Admin.on(KvAdapters.createKvAdapter(store, clock), options(clock)));
  }

  /** The window is so long that only reads and {@code compact} fold the log in. */
  private static DatabaseOptions options(ManualEnvironment clock) {
    return DatabaseOptions.defaults()
        .withEnvironment(clock)
        .withBatching(Batching.log().every(Duration.ofHours(12)));
  }

  void use(Club club, Schema totals, Consumer<Database> work) {
    use(club.schema, totals, work);
  }

  void use(Schema club, Schema totals, Consumer<Database> work) {
    try (Database db = databases.apply(new Schema[] {club, totals})) {
      work.accept(db);
    }
  }

  void administer(Consumer<Admin> work) {
    try (Admin admin = admins.get()) {
      work.accept(admin);
    }
  }

  void migrate(MigrationOptions options, Schema... schemas) {
    administer(admin -> admin.migrate(options, schemas));
  }

  /** What {@code status} says of the stored schema that has this one's id. */
  SchemaState state(Schema schema) {
    try (Admin admin = admins.get()) {
      return admin.status().schemas().stream()
          .filter(state -> state.schema().id().equals(schema.id()))
          .findFirst()
          .orElseThrow();
    }
  }
}
