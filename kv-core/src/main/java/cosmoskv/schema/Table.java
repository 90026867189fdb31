package cosmoskv.schema;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.Key;
import cosmoskv.Row;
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

  /** The most copied index entries of a row, so that any change of the row fits a batch. */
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

  private Table(Builder builder) {
    name = builder.name;
    columns = List.copyOf(builder.columns);
    key = builder.key;
    indexes = List.copyOf(builder.indexes);
    retention = builder.retention;
    history = builder.history;
    upgrade = builder.upgrade;

    columns.forEach(column -> byName.put(column.name(), column));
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

  /** Whether rows may be of earlier versions, which only the application's code can upgrade. */
  public boolean hasEvolved() {
    return history.stream().anyMatch(fact -> fact.version() > 1);
  }

  /**
   * How a migration brings old rows up to date when it fills an index. It lives only in code:
   * equality and JSON leave it out.
   */
  public Optional<Upgrade> upgrade() {
    return Optional.ofNullable(upgrade);
  }

  /** The primary key of a row of this table. */
  public Key keyOf(Row row) {
    List<Object> values = new ArrayList<>(key.size());
    key.forEach(column -> values.add(row.get(column)));
    return new Key(values);
  }

  /** The columns that rank an index's entries: its {@code sort}, then the rest of the key. */
  public List<String> orderOf(Index index) {
    List<String> order = new ArrayList<>(index.sort());
    for (String column : key) {
      if (!index.eq().contains(column) && !order.contains(column)) {
        order.add(column);
      }
    }
    return order;
  }

  /** Whether the primary key already serves the index, which then takes no storage. */
  public boolean keyServes(Index index) {
    return !index.unique()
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
        && Set.copyOf(history).equals(Set.copyOf(that.history));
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

    private Builder(String name) {
      this.name = name;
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
      key = List.of(keyColumns);
      return this;
    }

    /** Adds indexes. */
    @CanIgnoreReturnValue
    public Builder indexes(Index... added) {
      Collections.addAll(indexes, added);
      return this;
    }

    /** Makes rows expire {@code duration} after the epoch milliseconds in {@code column}. */
    @CanIgnoreReturnValue
    public Builder retention(String column, Duration duration) {
      retention = new Retention(column, duration);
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
      var table = new Table(this);
      new TableRules(table).check();
      return table;
    }
  }
}
