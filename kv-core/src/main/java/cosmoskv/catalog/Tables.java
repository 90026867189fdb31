package cosmoskv.catalog;

import static java.util.Objects.requireNonNull;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The tables that this process's code may use, matched with how they are stored. */
public final class Tables {
  private final Catalog catalog;
  private final StoredRow engine;
  private final List<Schema> schemas;
  private final Map<String, Table> declared = new TreeMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, TableLayout> layouts = new HashMap<>();

  /** Fails with {@link Reason#MIGRATION_REQUIRED} unless the catalog serves the wanted schemas. */
  Tables(Catalog catalog, List<Schema> wanted) {
    this.catalog = catalog;
    StoredRow engineRow = catalog.engine();
    if (engineRow == null) {
      throw migrationRequired(Catalog.ENGINE, "is missing");
    }
    engine = engineRow;
    schemas =
        wanted.isEmpty()
            ? catalog.schemas().values().stream().map(StoredSchema::schema).toList()
            : wanted;
    for (Schema schema : schemas) {
      String setting = Catalog.setting(schema.id());
      StoredSchema stored = catalog.schemas().get(schema.id());
      Optional<String> objection =
          stored == null
              ? Optional.of("is missing")
              : wanted.isEmpty() ? Optional.empty() : stored.objectionTo(schema);
      if (objection.isPresent()) {
        throw migrationRequired(setting, objection.get());
      }
      for (Table table : schema.tables()) {
        declared.put(table.name(), table);
        settings.put(table.name(), setting);
      }
    }
    catalog.tablesAndReceipts().forEach(layout -> layouts.put(layout.name(), layout));
  }

  private static DatabaseException migrationRequired(String setting, String fault) {
    return new DatabaseException(
            Reason.MIGRATION_REQUIRED, "Migration required: the setting " + setting + " " + fault)
        .inSetting(setting);
  }

  /** All the settings. */
  public Catalog catalog() {
    return catalog;
  }

  public StoredRow engine() {
    return engine;
  }

  public List<Schema> schemas() {
    return schemas;
  }

  /** The table as this code defines it. */
  public Table declared(String name) {
    Table table = declared.get(name);
    if (table == null) {
      throw unknown(name);
    }
    return table;
  }

  /** How a table of this code's is stored. */
  public TableLayout layout(String name) {
    return stored(declared(name).name());
  }

  /** How any table is stored, also one that this code does not know. */
  public TableLayout stored(String name) {
    TableLayout layout = layouts.get(name);
    if (layout == null) {
      throw unknown(name);
    }
    return layout;
  }

  private DatabaseException unknown(String name) {
    return new DatabaseException(
            Reason.UNKNOWN_TABLE,
            "There is no table '" + name + "'; the tables are " + declared.keySet())
        .inTable(name);
  }

  /** The complete index that serves one of this code's. */
  public IndexLayout index(String table, String name) {
    Table definition = declared(table);
    Index index =
        definition
            .index(name)
            .orElseThrow(
                () ->
                    new DatabaseException(
                            Reason.INVALID_QUERY,
                            "Table '"
                                + table
                                + "' has no index '"
                                + name
                                + "'; its indexes are "
                                + definition.indexes().stream().map(Index::name).toList())
                        .inTable(table)
                        .inIndex(name));
    return layout(table)
        .serving(index)
        .orElseThrow(
            () ->
                migrationRequired(
                        requireNonNull(settings.get(table)),
                        "no longer has index '"
                            + name
                            + "' of table '"
                            + table
                            + "' as this code defines it")
                    .inTable(table)
                    .inIndex(name));
  }

  /** Like {@link #index}, for one that must be unique. */
  public IndexLayout unique(String table, String name) {
    IndexLayout index = index(table, name);
    if (!index.index().unique()) {
      throw new DatabaseException(
              Reason.INVALID_QUERY,
              "Index '" + name + "' of table '" + table + "' is not unique, so it takes a query")
          .inTable(table)
          .inIndex(name);
    }
    return index;
  }

  /** Checks the {@code eq} values of an index. */
  public Key eq(String table, IndexLayout index, Key values) {
    return Values.tuple(
        layout(table).table(),
        index.index().eq(),
        values,
        "index '" + index.name() + "'",
        Reason.INVALID_QUERY);
  }
}
