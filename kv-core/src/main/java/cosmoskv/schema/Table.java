package cosmoskv.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Index.Casing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable, valid table definition. */
public final class Table implements TableSource {
  /** The most inline indexes of a table. */
  public static final int MAX_INLINE = 4;

  /** The most copied and key-only entries of a row, so that any change of the row fits a batch. */
  public static final int MAX_ENTRIES = 48;

  /** The most UTF-8 bytes of a string in a key or an index. */
  public static final int MAX_KEY_BYTES = 2048;

  private final String name;
  private final List<Column> columns;
  private final Map<String, Column> byName = new HashMap<>();
  private final List<String> key;
  private final List<Index> indexes;
  private final @Nullable Retention retention;
  private final List<Fact> history;
  private final @Nullable Upgrade upgrade;
  private final Versions versions;
  private final String label;
  private final Map<String, String> labels;
  private final Map<String, JsonNode> standIns;

  private Table(Builder builder) {
    name = builder.name;
    columns = List.copyOf(builder.columns);
    key = builder.key;
    indexes = List.copyOf(builder.indexes);
    retention = builder.retention;
    history = builder.history;
    upgrade = builder.upgrade;

    columns.forEach(column -> byName.put(column.name(), column));
    versions = new Versions(history, byName.keySet());
    label = builder.label;
    labels = Map.copyOf(builder.labels);
    standIns = Map.copyOf(builder.standIns);
  }

  /** This table with other indexes and facts, of the same columns. */
  Table with(List<Index> otherIndexes, List<Fact> otherHistory) {
    if (indexes.equals(otherIndexes) && history.equals(otherHistory)) {
      return this;
    }
    Builder copy = new Builder(name).label(label).history(otherHistory);
    copy.columns.addAll(columns);
    copy.key = key;
    copy.indexes.addAll(otherIndexes);
    copy.retention = retention;
    copy.upgrade = upgrade;
    copy.labels.putAll(labels);
    copy.standIns.putAll(standIns);
    return new Table(copy);
  }

  /** Starts a table. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** The table's name, which no other table of the database has. */
  public String name() {
    return name;
  }

  /** The columns, in order. */
  public List<Column> columns() {
    return columns;
  }

  /** The column with this name. */
  public Optional<Column> column(String column) {
    return Optional.ofNullable(byName.get(column));
  }

  /** The columns of the primary key. */
  public List<String> key() {
    return key;
  }

  /** The indexes. */
  public List<Index> indexes() {
    return indexes;
  }

  /** The index with this name. */
  public Optional<Index> index(String index) {
    return indexes.stream().filter(each -> each.name().equals(index)).findFirst();
  }

  /** When rows expire. */
  public Optional<Retention> retention() {
    return Optional.ofNullable(retention);
  }

  /** What an entity's rows rely on, in each of its versions. It may grow, but never be edited. */
  public List<Fact> history() {
    return history;
  }

  /** The history, by version and column. */
  public Versions versions() {
    return versions;
  }

  /**
   * What the command line calls the table: the name of an entity that was renamed, or else its own.
   */
  public String label() {
    return label;
  }

  /**
   * What the command line calls a column: the name of a component that was renamed, or else its
   * own.
   */
  public String labelOf(String column) {
    return labels.getOrDefault(column, column);
  }

  /**
   * By column that this table has dropped, the value that the previous release finds in new rows.
   */
  public Map<String, JsonNode> standIns() {
    return standIns;
  }

  /**
   * How a migration brings old rows up to date when it fills an index. It lives only in code:
   * equality and JSON leave it out.
   */
  public Optional<Upgrade> upgrade() {
    return Optional.ofNullable(upgrade);
  }

  /**
   * What new rows get in a column that this has dropped from an earlier table: its stand-in, a
   * primitive's zero, or null.
   */
  public @Nullable Object standInFor(Table earlier, Column dropped) {
    String column = dropped.name();
    if (dropped.fallback() != null) {
      return dropped.fallback();
    } else if (standIns.containsKey(column)) {
      return dropped.withDefault(SchemaJson.literal(dropped, standIns.get(column))).fallback();
    }
    Fact fact =
        earlier.versions.factsOf(earlier.versions.latest()).get(Versions.componentOf(column));
    return ShapeCheck.isPrimitive(fact)
        ? dropped.accept(dropped.type() == ColumnType.BOOLEAN ? (Object) false : (Object) 0L)
        : null;
  }

  /** The primary key of a row of this table. */
  public Key keyOf(Row row) {
    List<Object> values = new ArrayList<>(key.size());
    for (String column : key) {
      Object value = row.get(column);
      Object rank = rank(column, value, Casing.EXACT);
      // A key must be had even for a row that an earlier release let in damaged.
      values.add(rank == null && value instanceof String text ? new Key.Ranked(text, text) : rank);
    }
    return new Key(values);
  }

  /**
   * What a key holds for a column's stored value; null if there is none, or its type cannot hold
   * it.
   */
  public @Nullable Object rank(String column, @Nullable Object value, Casing casing) {
    Column known = byName.get(column);
    return value == null || known == null ? value : known.rank(value, casing);
  }

  /** The {@code eq} values that a row stands under: none, one, or one for each value of a list. */
  public List<Key> groupsOf(Index index, Row row) {
    if (index.unless() != null && Boolean.TRUE.equals(row.get(index.unless()))) {
      return List.of();
    }
    List<List<Object>> choices = new ArrayList<>(index.eq().size());
    for (String column : index.eq()) {
      Object value = row.get(column);
      List<Object> ranks = new ArrayList<>(1);
      for (Object each : value instanceof List<?> list ? list : Collections.singleton(value)) {
        Object rank = rank(column, each, index.casing());
        if (rank != null) {
          ranks.add(rank);
        }
      }
      choices.add(ranks);
    }
    if (choices.size() == 1 && choices.get(0).size() == 1) {
      return List.of(new Key(choices.get(0)));
    }
    return Lists.cartesianProduct(choices).stream().map(Key::new).distinct().toList();
  }

  /**
   * The columns that rank an index's entries: its {@code sort}, then the rest of the key, or all of
   * it if it ignores case.
   */
  public List<String> orderOf(Index index) {
    List<String> order = new ArrayList<>(index.sort());
    for (String column : key) {
      if (index.ignoreCase() || (!index.eq().contains(column) && !order.contains(column))) {
        order.add(column);
      }
    }
    return order;
  }

  /** Whether the primary key already serves the index, which then takes no storage. */
  public boolean keyServes(Index index) {
    return !index.unique()
        && !index.ignoreCase()
        && index.unless() == null
        && Stream.concat(index.eq().stream(), orderOf(index).stream()).toList().equals(key);
  }

  @Override
  public Table table() {
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Table that
        && name.equals(that.name)
        && byName.equals(that.byName)
        && key.equals(that.key)
        && Set.copyOf(indexes).equals(Set.copyOf(that.indexes))
        && Objects.equals(retention, that.retention)
        && Set.copyOf(history).equals(Set.copyOf(that.history))
        && label.equals(that.label)
        && labels.equals(that.labels)
        && standIns.equals(that.standIns);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, byName, key);
  }

  @Override
  public String toString() {
    return name + columns.stream().map(Column::name).toList();
  }

  /** Collects a table's parts. */
  public static final class Builder {
    private final String name;
    private final List<Column> columns = new ArrayList<>();
    private final List<Index> indexes = new ArrayList<>();
    private List<String> key = List.of();
    private @Nullable Retention retention;
    private List<Fact> history = List.of();
    private @Nullable Upgrade upgrade;

    private String label;
    private final Map<String, String> labels = new HashMap<>();
    private final Map<String, JsonNode> standIns = new HashMap<>();

    private Builder(String name) {
      this.name = name;
      label = name;
    }

    /** Sets {@link Table#label()}. */
    @CanIgnoreReturnValue
    public Builder label(String shown) {
      label = shown;
      return this;
    }

    /** Sets {@link Table#labelOf}. */
    @CanIgnoreReturnValue
    public Builder label(String column, String shown) {
      labels.put(column, shown);
      return this;
    }

    /** Adds to {@link Table#standIns()}. */
    @CanIgnoreReturnValue
    public Builder standIn(String column, JsonNode value) {
      standIns.put(column, SchemaJson.tree(value.toString()));
      return this;
    }

    /** Adds columns. */
    @CanIgnoreReturnValue
    public Builder columns(Column... added) {
      Collections.addAll(columns, added);
      return this;
    }

    /** Sets the columns of the primary key. */
    @CanIgnoreReturnValue
    public Builder key(String... keyColumns) {
      key =
          Once.set(
              key.isEmpty() ? null : key,
              List.of(keyColumns),
              "Table '" + name + "'",
              "the key is given twice; name all its columns in one call");
      return this;
    }

    /** Adds indexes. */
    @CanIgnoreReturnValue
    public Builder indexes(Index... added) {
      Collections.addAll(indexes, added);
      return this;
    }

    /**
     * Makes rows expire {@code duration} after the instant or epoch milliseconds in {@code column}.
     */
    @CanIgnoreReturnValue
    public Builder retention(String column, Duration duration) {
      retention =
          Once.set(
              retention,
              new Retention(column, duration),
              "Table '" + name + "'",
              "a table has one retention, and this one is given two");
      return this;
    }

    /** Sets {@link Table#history()}. */
    @CanIgnoreReturnValue
    public Builder history(List<Fact> facts) {
      history = List.copyOf(facts);
      return this;
    }

    /** Sets {@link Table#upgrade()}. */
    @CanIgnoreReturnValue
    public Builder upgrade(Upgrade steps) {
      upgrade = steps;
      return this;
    }

    /**
     * The table.
     *
     * @throws DatabaseException naming the column or index at fault
     */
    public Table build() {
      Json.requireJackson();
      var table = new Table(this);
      new TableRules(table).check();
      return table;
    }
  }
}
