package cosmoskv.catalog;

import static java.util.Objects.requireNonNull;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.RangeGuard;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.Admission;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that this process's code may use, matched with how they are stored. */
public final class Tables {
  private final Catalog catalog;

  private final List<Schema> schemas;
  private final Map<String, Table> declared = new TreeMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, TableLayout> layouts = new HashMap<>();
  private final Set<String> ofLayers = new HashSet<>();

  /** Fails with {@link Reason#MIGRATION_REQUIRED} unless the catalog serves the wanted schemas. */
  Tables(Catalog catalog, List<Schema> wanted) {
    this.catalog = catalog;
    if (catalog.engine() == null) {
      throw migrationRequired(Catalog.ENGINE, "is missing");
    }

    schemas =
        wanted.isEmpty()
            ? catalog.schemas().values().stream().map(StoredSchema::schema).toList()
            : wanted.stream().map(this::resolve).toList();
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
    for (StoredSchema stored : catalog.schemas().values()) {
      if (!stored.schema().definitions().isEmpty() || !stored.kept().isEmpty()) {
        stored.tables().forEach(table -> ofLayers.add(table.name()));
      }
    }
  }

  private Schema resolve(Schema code) {
    StoredSchema stored = catalog.schemas().get(code.id());
    return stored == null ? code : stored.resolve(code);
  }

  /**
   * One table in a layout of a job's choosing. Writes are fenced by the catalog, unless it is
   * empty.
   */
  public Tables(Catalog catalog, TableLayout table) {
    this.catalog = catalog;
    schemas = List.of();
    layouts.put(table.name(), table);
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

  /** Whether these were read under this state of the engine's row. */
  public boolean standsFor(@Nullable StoredRow engine) {
    StoredRow own = catalog.engine();
    return own == null || (engine != null && own.version().equals(engine.version()));
  }

  public List<Schema> schemas() {
    return schemas;
  }

  /** The table as this code defines it. */
  public Table declared(String name) {
    Table table = declared.get(name);
    if (table == null) {
      throw RowErrors.unknown(name, declared.keySet());
    }
    return table;
  }

  /** How a table of this code's is stored. */
  public TableLayout layout(String name) {
    return stored(declared(name).name());
  }

  /** Whether a layer keeps the table, and not the application. */
  public boolean belongsToLayer(String name) {
    return ofLayers.contains(name);
  }

  /** Whether deleting an entity leaves a tombstone, by this code or by the version in force. */
  public boolean leavesTombstones(String name) {
    return layout(name).mayHaveTombstones()
        && Stream.concat(
                Stream.of(declared(name)),
                catalog.schemas().values().stream()
                    .flatMap(each -> each.schema().table(name).stream()))
            .anyMatch(table -> table.column(Versions.DELETED).isPresent());
  }

  /** What checks this code's writes to a table. */
  public Admission admission(String name) {
    return new Admission(layout(name), declared(name));
  }

  /** What this code calls the index that was built under a name. */
  public @Nullable String nameOf(String table, @Nullable String built) {
    Table own = declared.get(table);
    Stream<Index> indexes =
        own == null || own.index(String.valueOf(built)).isPresent()
            ? Stream.empty()
            : own.indexes().stream();
    return indexes
        .filter(
            index ->
                layout(table).serving(index).filter(life -> life.name().equals(built)).isPresent())
        .map(Index::name)
        .findFirst()
        .orElse(built);
  }

  /** How any table is stored, also one that this code does not know. */
  public TableLayout stored(String name) {
    TableLayout layout = layouts.get(name);
    if (layout == null) {
      throw RowErrors.unknown(name, declared.keySet());
    }
    return layout;
  }

  /** The complete index that serves one of this code's. */
  public IndexLayout index(String table, String name) {
    Table definition = declared(table);
    Index index = definition.index(name).orElse(null);
    if (index == null) {
      List<String> names = definition.indexes().stream().map(Index::name).toList();
      String fault =
          "Table '%s' has no index '%s'; its indexes are %s".formatted(table, name, names);
      throw new DatabaseException(Reason.INVALID_QUERY, fault).inTable(table).inIndex(name);
    }
    IndexLayout serving = layout(table).serving(index).orElse(null);
    if (serving == null) {
      String fault =
          "no longer has index '%s' of table '%s' as this code defines it".formatted(name, table);
      throw migrationRequired(requireNonNull(settings.get(table)), fault)
          .inTable(table)
          .inIndex(name);
    }
    return serving;
  }

  /** Like {@link #index}, for one that must be unique. */
  public IndexLayout unique(String table, String name) {
    IndexLayout index = index(table, name);
    if (!index.index().unique()) {
      String fault =
          "Index '" + name + "' of table '" + table + "' is not unique, so it takes a query";
      throw new DatabaseException(Reason.INVALID_QUERY, fault).inTable(table).inIndex(name);
    }
    return index;
  }

  /** The guard that lets a transaction query an index of this code's, or with null the key. */
  public RangeGuard guard(String table, @Nullable String name) {
    Index index = name == null ? null : declared(table).index(name).orElse(null);
    if (index == null || !index.isGuarded()) {
      String fault =
          name == null
              ? "a transaction cannot query by the key. For all the rows, define an index without eq columns as guarded()"
              : "a transaction can query index '" + name + "' only if it is defined as guarded()";
      throw RowErrors.of(Reason.INVALID_QUERY, table, fault).inIndex(name);
    }
    String fault = "no longer guards index '%s' of table '%s'";
    return layout(table).guards().stream()
        .filter(guard -> guard.ready() && guard.covers(index))
        .findFirst()
        .orElseThrow(
            () ->
                migrationRequired(requireNonNull(settings.get(table)), fault.formatted(name, table))
                    .inTable(table)
                    .inIndex(name));
  }

  /** Checks the {@code eq} values of an index. */
  public Key eq(String table, IndexLayout index, Key values) {
    String role = "index '" + index.name() + "'";
    return Values.tuple(
        layout(table).table(),
        index.index().eq(),
        at -> index.index().casing(),
        values,
        role,
        Reason.INVALID_QUERY);
  }
}
