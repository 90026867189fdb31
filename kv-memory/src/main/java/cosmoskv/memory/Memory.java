package cosmoskv.memory;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.kv.KvAdapters;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.schema.Schema;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.Limits;

/** Databases on the heap, with the rules and limits of Cosmos DB. */
public final class Memory {
  private Memory() {}

  /** A new, empty database, migrated to these schemas. */
  public static Database open(Schema... schemas) {
    return open(DatabaseOptions.defaults(), schemas);
  }

  /** A new, empty database, migrated to these schemas. */
  public static Database open(DatabaseOptions options, Schema... schemas) {
    return open(store(), options, schemas);
  }

  /**
   * A database on {@code store}, which is first migrated to these schemas. The store may be one
   * that other databases share, or a wrapper that injects faults.
   */
  public static Database open(KeyValueStore store, DatabaseOptions options, Schema... schemas) {
    DatabaseAdapter adapter = KvAdapters.createKvAdapter(store, options.environment());
    Admin.on(adapter, options).migrate(schemas);
    return Database.open(adapter, options, schemas);
  }

  /**
   * A new, empty store. Closing it does nothing, so several databases can share it as several
   * processes share a container.
   */
  public static KeyValueStore store() {
    return store(CosmosLimits.LIMITS);
  }

  /** Like {@link #store()}, with the limits of another backend. */
  public static KeyValueStore store(Limits limits) {
    return new MemoryStore(limits);
  }

  /**
   * A new, empty adapter that follows the contract in the plainest way, to compare others with. Its
   * queries and unique indexes scan the table. Closing it does nothing.
   */
  public static DatabaseAdapter referenceAdapter(Environment environment) {
    return new ReferenceAdapter(environment);
  }
}
