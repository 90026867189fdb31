package cosmoskv.database;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.commit.Engine;
import cosmoskv.schema.Schema;
import cosmoskv.spi.DatabaseAdapter;
import java.util.List;

/** Serves {@link Database#open}. */
public final class Opener implements Database.Factory {
  @Override
  public Database open(DatabaseAdapter adapter, DatabaseOptions options, List<Schema> schemas) {
    var engine = new Engine(adapter, options, schemas);
    return new DefaultDatabase(
        engine.session(DatabaseAdapter.DEFAULT_PARTITION), true, DefaultDatabase.View.APPLICATION);
  }
}
