package cosmoskv.kv;

import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.KeyValueStore;

/** Makes adapters out of stores. */
public final class KvAdapters {
  private KvAdapters() {}

  /** The adapter for the default partition of {@code store}. Closing it closes the store. */
  public static DatabaseAdapter createKvAdapter(KeyValueStore store, Environment environment) {
    return new KvAdapter(store, environment, DatabaseAdapter.DEFAULT_PARTITION);
  }
}
