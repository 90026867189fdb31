package cosmoskv.suites.release;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Status.SchemaState;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.dynamodb.DynamoDb;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.postgres.Postgres;
import cosmoskv.postgres.PostgresConfig;
import cosmoskv.schema.Schema;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.ManualEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** One database on some backend, under a manual clock. Opening it never migrates it. */
public record Site(
    ManualEnvironment clock, Function<Schema[], Database> databases, Supplier<Admin> admins) {
  public static Site sqlite(Path file, ManualEnvironment clock) {
    DatabaseOptions options = options(clock);
    return new Site(
        clock, schemas -> Sqlite.open(file, options, schemas), () -> Sqlite.admin(file, options));
  }

  public static Site cosmos(CosmosSimulator simulator, ManualEnvironment clock) {
    simulator.clock().follow(clock);
    CosmosConfig config =
        CosmosConfig.ofConnectionString(simulator.connectionString()).withOptions(options(clock));
    return new Site(
        clock, schemas -> Cosmos.cosmosDatabase(config, schemas), () -> Cosmos.admin(config));
  }

  public static Site postgres(DataSource source, ManualEnvironment clock) {
    PostgresConfig config = PostgresConfig.of(source).withOptions(options(clock));
    return new Site(clock, schemas -> Postgres.open(config, schemas), () -> Postgres.admin(config));
  }

  public static Site dynamoDb(DynamoDbClient client, String table, ManualEnvironment clock) {
    DatabaseOptions options = options(clock);
    return new Site(
        clock,
        schemas -> DynamoDb.open(client, table, options, schemas),
        () -> DynamoDb.admin(client, table, options));
  }

  public static Site memory(ManualEnvironment clock) {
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
    use(new Schema[] {club, totals}, work);
  }

  public void use(Schema[] schemas, Consumer<Database> work) {
    try (Database db = databases.apply(schemas)) {
      work.accept(db);
    }
  }

  public void administer(Consumer<Admin> work) {
    try (Admin admin = admins.get()) {
      work.accept(admin);
    }
  }

  public void migrate(MigrationOptions options, Schema... schemas) {
    administer(admin -> admin.migrate(options, schemas));
  }

  /** What {@code status} says of the stored schema that has this one's id. */
  public SchemaState state(Schema schema) {
    try (Admin admin = admins.get()) {
      return admin.status().schemas().stream()
          .filter(state -> state.schema().id().equals(schema.id()))
          .findFirst()
          .orElseThrow();
    }
  }
}
