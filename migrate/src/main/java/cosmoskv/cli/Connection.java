package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the database is. */
final class Connection {
  private static final String SQLITE = "sqlite:";

  @Option(
      names = "--db",
      paramLabel = "DB",
      order = 100,
      description = "sqlite:FILE, or cosmos (the default).")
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
      description = "The Cosmos DB container (default: hot_updater_v1).")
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
        sqliteFile().map(Sqlite::store).orElseGet(() -> CosmosAccount.store(this, host));
    place = store.id();
    return store;
  }

  private Optional<Path> sqliteFile() {
    if (db.equals("cosmos")) {
      return Optional.empty();
    } else if (!db.startsWith(SQLITE) || db.equals(SQLITE)) {
      throw Failure.wrongCall("--db takes sqlite:FILE or cosmos, not '" + db + "'");
    } else if (database != null || container != null || endpoint != null) {
      throw Failure.wrongCall(
          "--database, --container and --endpoint are for Cosmos DB; a SQLite file is one database");
    }
    String name = db.substring(SQLITE.length());
    if (name.startsWith("~/") || name.equals(":memory:")) {
      throw Failure.wrongCall(
          "--db takes a file's path, and neither ~ nor :memory: means anything in it. For your home directory, write sqlite:$HOME/FILE");
    }
    try {
      return Optional.of(Path.of(name));
    } catch (InvalidPathException e) {
      throw Failure.wrongCall("--db: " + e.getMessage());
    }
  }
}
