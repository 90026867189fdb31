package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the database is. */
final class Connection {
  private static final String SQLITE = "sqlite:";

  @Option(
      names = "--db",
      paramLabel = "DB",
      order = 100,
      description =
          "sqlite:FILE, postgres (at COSMOSKV_POSTGRES_URL), dynamodb, or cosmos (the default).")
  String db = "cosmos";

  @Option(
      names = "--database",
      paramLabel = "ID",
      order = 101,
      description = "The Cosmos DB database (default: the connection string's, or hot-updater).")
  @Nullable String database;

  @Option(
      names = "--container",
      paramLabel = "ID",
      order = 102,
      description =
          "The Cosmos DB container (default: hot_updater_v1), or the PostgreSQL schema or DynamoDB table (default: cosmoskv).")
  @Nullable String container;

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      order = 103,
      description =
          "The account to sign in to with Microsoft Entra, in place of the one in COSMOS_CONNECTION_STRING.")
  @Nullable String endpoint;

  /** Names the database, once it has been opened. */
  String place = "";

  /** The database under its stored schemas, with its costs going to the console. */
  Database open(Console console) {
    DatabaseOptions options = console.host().options();
    Database opened =
        Database.open(
            KvAdapters.createKvAdapter(store(console.host()), options.environment()), options);
    opened.onOperation(operation -> console.charge(operation.cost()));
    return opened;
  }

  /** Its administration, likewise. */
  Admin admin(Console console) {
    DatabaseOptions options = console.host().options();
    Admin admin =
        Admin.on(KvAdapters.createKvAdapter(store(console.host()), options.environment()), options);
    admin.onOperation(operation -> console.charge(operation.cost()));
    return admin;
  }

  private KeyValueStore store(Host host) {
    KeyValueStore store =
        switch (db) {
          case "cosmos" -> CosmosAccount.store(this, host);
          case "postgres" -> PostgresAccount.store(onlyContainer(), host);
          case "dynamodb" -> DynamoAccount.store(onlyContainer(), host);
          default -> Sqlite.store(sqliteFile());
        };
    place = store.id();
    return store;
  }

  private @Nullable String onlyContainer() {
    if (database != null || endpoint != null) {
      throw Failure.wrongCall(
          "--database and --endpoint are for Cosmos DB; --db "
              + db
              + " takes its address from the environment");
    }
    return container;
  }

  /** Returns a name for a SQLite file, which need not exist yet. SQLite follows links itself. */
  static Path regularFile(String option, Path name) {
    if (Files.exists(name) && !Files.isRegularFile(name)) {
      throw Failure.of(
          "%s: %s is a directory, a pipe or a device. Name a regular file".formatted(option, name));
    }
    return name;
  }

  private Path sqliteFile() {
    if (!db.startsWith(SQLITE) || db.equals(SQLITE)) {
      // A URL or a connection string may hold a secret.
      throw Failure.wrongCall(
          "--db takes sqlite:FILE, postgres, dynamodb or cosmos, not "
              + (db.matches("[\\w./:-]*")
                  ? "'" + db + "'"
                  : "an address, which belongs in the environment"));
    } else if (database != null || container != null || endpoint != null) {
      throw Failure.wrongCall(
          "--database, --container and --endpoint are not for a SQLite file, which is one database");
    }
    String name = db.substring(SQLITE.length());
    if (name.startsWith("~/") || name.equals(":memory:")) {
      throw Failure.wrongCall(
          "--db takes a file's path, and neither ~ nor :memory: means anything in it. For your home directory, write sqlite:$HOME/FILE");
    }
    try {
      return regularFile("--db", Path.of(name));
    } catch (InvalidPathException e) {
      throw Failure.wrongCall("--db: " + e.getMessage());
    }
  }
}
