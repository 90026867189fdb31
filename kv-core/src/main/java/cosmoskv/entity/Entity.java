package cosmoskv.entity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.Module;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.RowTransaction;
import cosmoskv.StoredRow;
import cosmoskv.mapping.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.Retention;
import cosmoskv.schema.SchemaJson;
import cosmoskv.schema.Table;
import cosmoskv.schema.TableSource;
import cosmoskv.schema.Versions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A record type with its key, access patterns and history, from which a table follows. It is
 * immutable and thread-safe, and holds nothing of a backend. Whatever is wrong with a definition is
 * refused here, as {@link Reason#INVALID_SCHEMA}.
 *
 * @param <T> the record
 * @param <K> its key
 */
public final class Entity<T, K> implements TableSource {
  final Codec<T> codec;
  private final boolean softDeleting;
  private final List<AccessPattern<T>> patterns;
  private final @Nullable Retention retention;
  private final String label;
  private final Map<String, JsonNode> standIns;
  private final Table table;

  private Entity(
      Codec<T> plain,
      List<AccessPattern<T>> patterns,
      boolean softDeleting,
      @Nullable Retention retention,
      String label,
      Map<String, JsonNode> standIns) {
    this.patterns = patterns;
    this.softDeleting = softDeleting;
    this.retention = retention;
    this.label = label;
    this.standIns = standIns;
    Codec<T> free = new Codec<>(plain.entity(), plain.version(), Set.of());
    Table.Builder builder =
        EntityTable.of(free, patterns.stream().map(each -> each.index(free, softDeleting)).toList())
            .label(label);
    standIns.forEach(builder::standIn);
    if (softDeleting) {
      builder.columns(Column.bool(Versions.DELETED).orNull());
    }
    if (retention != null) {
      builder.retention(retention.column(), retention.duration());
    }
    table = builder.build();
    codec = free.serving(table);
    for (AccessPattern<T> pattern : patterns) {
      pattern.bind(codec, table);
    }
  }

  /**
   * An entity whose key is one component.
   *
   * @param name the name of its table
   * @param modules for the types in any of its versions that are not built in
   */
  public static <T extends Record, K> Entity<T, K> of(
      String name, Class<T> type, Component<T, K> key, Module... modules) {
    return first(name, type, () -> Selector.of(key, false), modules);
  }

  /**
   * An entity whose key is several components.
   *
   * @param key a record whose components have the names and types of those, in the key's order
   */
  public static <T extends Record, K extends Record> Entity<T, K> of(
      String name, Class<T> type, Class<K> key, Module... modules) {
    return first(name, type, () -> Selector.of(key), modules);
  }

  static <T, K> Entity<T, K> first(
      String name, Class<T> type, Supplier<Selector> key, Module[] modules) {
    Json.requireJackson();
    return Faults.defining(
        Codec.place(name),
        () -> {
          var codec = new Codec<>(name, RecordVersion.first(type, key.get(), modules), Set.of());
          return new Entity<>(codec, List.of(), false, null, name, Map.of());
        });
  }

  /**
   * The next version of this entity. Older rows are upgraded whenever they are read, and stored so
   * at their next change. Access patterns and the retention come after the last version.
   *
   * @param step a pure function that keeps the key
   */
  public <N extends Record> Entity<N, K> evolve(
      Class<N> type, Function<? super T, ? extends N> step) {
    return reshaped(
        name(),
        () -> {
          RecordVersion<N> next = codec.version().next(type, step);
          Unfit.require(
              keyTypes(next).equals(keyTypes(codec.version())),
              "the key's components must keep their types in version " + next.number);
          return next;
        });
  }

  private static List<?> keyTypes(RecordVersion<?> version) {
    return version.key.fields().stream().map(Field::element).toList();
  }

  private <N> Entity<N, K> reshaped(String name, Supplier<RecordVersion<N>> version) {
    return Faults.defining(
        codec.place(),
        () -> {
          Unfit.require(
              patterns.isEmpty() && retention == null,
              "give access patterns and the retention after the last version and the changes to it");
          return new Entity<>(
              new Codec<>(name, version.get(), Set.of()),
              List.of(),
              softDeleting,
              null,
              label,
              standIns);
        });
  }

  /**
   * Says that a component is new in the record, and what stored rows and other writers' rows have
   * in it. A pattern can use it at once. The default cannot change later.
   */
  public <V> Entity<T, K> added(Component<T, V> component, @Nullable V defaultValue) {
    return hinted(component, hint -> hint.addedWith(defaultValue));
  }

  /** Says that a component has a new name. Its data stays in the column that it had. */
  public Entity<T, K> renamed(String storedName, Component<T, ?> component) {
    return hinted(component, hint -> hint.storedAs(storedName));
  }

  /**
   * Lets {@link EntityAccess#increment} add to a {@code long} without reading it. No pattern can
   * use it.
   */
  public Entity<T, K> counting(Component<T, Long> component) {
    return hinted(component, Hint::counting);
  }

  private Entity<T, K> hinted(Component<T, ?> component, UnaryOperator<Hint> more) {
    return reshaped(name(), () -> codec.version().hinted(component, more));
  }

  /** Says that the entity has a new name. Its data stays in the table that it had. */
  public Entity<T, K> renamedFrom(String storedName) {
    require(
        name().equals(label) || name().equals(storedName),
        "renamedFrom is given twice; give only the name that the entity was first stored under");
    return reshaped(storedName, codec::version);
  }

  /**
   * Says that the record is this version, once a finishing migration has upgraded every row to it.
   */
  public Entity<T, K> atVersion(int version) {
    return reshaped(name(), () -> codec.version().numbered(version));
  }

  /**
   * Gives the previous release a value for a component that the record no longer has, in the rows
   * that this one inserts. Without it, that release reads null, or a primitive's zero.
   *
   * @param standIn a value of a built-in type, or an empty list or set
   */
  public Entity<T, K> removed(String storedName, Object standIn) {
    Supplier<String> json =
        () -> standIn instanceof Collection<?> all && all.isEmpty() ? "[]" : Mappings.json(standIn);
    JsonNode value = SchemaJson.tree(Faults.defining(codec.place(), json));
    Map<String, JsonNode> all = new HashMap<>(standIns);
    JsonNode earlier = all.put(storedName, value);
    require(
        earlier == null || earlier.equals(value),
        "'" + storedName + "' is removed twice, with different values");
    return new Entity<>(codec, patterns, softDeleting, retention, label, all);
  }

  /** This entity with more access patterns, which from now on belong to it. */
  @SafeVarargs
  public final Entity<T, K> with(AccessPattern<T>... added) {
    List<AccessPattern<T>> all = new ArrayList<>(patterns);
    for (AccessPattern<T> pattern : added) {
      all.add(pattern);
    }
    return Faults.defining(
        codec.place(), () -> new Entity<>(codec, all, softDeleting, retention, label, standIns));
  }

  /**
   * This entity, with deletes that leave a tombstone. A tombstone keeps its value, its key and its
   * place in groups, and frees its unique values.
   */
  public Entity<T, K> softDeleting() {
    return new Entity<>(codec, patterns, true, retention, label, standIns);
  }

  /**
   * This entity, expiring some time after a component. One whose component is null never does.
   *
   * @param from an {@code Instant}, or a {@code long} of epoch milliseconds
   */
  public Entity<T, K> expiring(Component<T, ?> from, Duration after) {
    Field field = Faults.defining(codec.place(), () -> field(from).requireDate());
    var kept = new Retention(field.column(), after);
    require(
        retention == null || retention.equals(kept),
        "expiring is given twice, and an entity has one retention");
    return new Entity<>(codec, patterns, softDeleting, kept, label, standIns);
  }

  private void require(boolean holds, String fault) {
    if (!holds) {
      throw codec.fault(Reason.INVALID_SCHEMA, fault);
    }
  }

  private Field field(Component<T, ?> component) {
    return codec.bind(Selector.of(component, false)).fields().get(0);
  }

  /** The name of the entity's table, which a rename leaves as it was. */
  public String name() {
    return table.name();
  }

  @Override
  public Table table() {
    return table;
  }

  /** The op for {@code insert}. */
  public EntityOp<T> insertOp(T value) {
    Row row = codec.encode(value);
    Function<RowTransaction, T> insert =
        tx -> {
          tx.insert(name(), row);
          return value;
        };
    return new EntityOp<>("insert", name(), codec.keyOf(value), false, insert);
  }

  /** The op for {@link EntityAccess#put(Entity, Object)}. */
  public EntityOp<T> putOp(T value) {
    return at(codec.keyOf(value)).put(value);
  }

  /** The op for {@link EntityAccess#getAndUpdate(Entity, Object, UnaryOperator)}. */
  public EntityOp<T> getAndUpdateOp(K key, UnaryOperator<T> change) {
    return target(key).update(change);
  }

  /**
   * The op for {@link EntityAccess#delete(Entity, Object)}, but failing with {@link
   * Reason#NOT_FOUND} if there is no live entity, so that the ops beside it can rely on it.
   */
  public EntityOp<Boolean> deleteOp(K key) {
    return target(key).delete(true);
  }

  /** The op for {@link EntityAccess#increment}. */
  public EntityOp<Boolean> incrementOp(K key, Component<T, Long> component, long by) {
    return target(key).increment(codec.valuesOf(() -> field(component), Reason.INVALID_VALUE), by);
  }

  /** The op for {@link EntityAccess#restore}. */
  public EntityOp<T> restoreOp(K key) {
    return target(key).restore();
  }

  /** The op for {@link EntityAccess#hardDelete}. */
  public EntityOp<Boolean> hardDeleteOp(K key, String confirmation) {
    codec.requireConfirmed(confirmation);
    return target(key).remove();
  }

  /**
   * A check that the entity is as it was read. Checks fail with {@link Reason#CONDITION_FAILED}.
   */
  public EntityOp<Boolean> unchangedOp(Stored<T> read) {
    StoredRow was = rowOf(read);
    return at(was.key())
        .check(
            "it has changed since it was read",
            row -> row.filter(r -> r.version().equals(was.version())).isPresent());
  }

  /** A check that a live entity has the key. */
  public EntityOp<Boolean> existsOp(K key) {
    return target(key).check("it does not exist", row -> row.filter(Codec::isLive).isPresent());
  }

  /** A check that no live entity has the key. */
  public EntityOp<Boolean> absentOp(K key) {
    return target(key).check("it exists", row -> row.filter(Codec::isLive).isEmpty());
  }

  /** A check that a live entity has the key and satisfies a condition. */
  public EntityOp<Boolean> checkOp(K key, Predicate<? super T> condition) {
    return target(key)
        .check(
            "it does not exist, or does not satisfy the condition",
            row -> row.filter(Codec::isLive).map(codec::decode).filter(condition).isPresent());
  }

  Key key(K key) {
    return codec.valuesOf(codec.key(), key, Reason.INVALID_VALUE);
  }

  Target<T> target(K key) {
    return at(key(key));
  }

  Target<T> at(Key key) {
    return new Target<>(codec, key);
  }

  /** The entity in a row of its table, as a read would give it. For layers. */
  public Stored<T> stored(StoredRow row) {
    return new Stored<>(codec.decode(row), row);
  }

  StoredRow rowOf(Stored<T> read) {
    if (!read.row.table().equals(name())) {
      throw codec.fault(Reason.INVALID_VALUE, "that was read from '" + read.row.table() + "'");
    }
    return read.row;
  }

  @Override
  public String toString() {
    return codec.place();
  }
}
