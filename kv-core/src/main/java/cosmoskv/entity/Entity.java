package cosmoskv.entity;

import com.fasterxml.jackson.databind.Module;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.RowTransaction;
import cosmoskv.StoredRow;
import cosmoskv.mapping.Shapes;
import cosmoskv.mapping.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.Retention;
import cosmoskv.schema.Table;
import cosmoskv.schema.TableSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
  final boolean softDeleting;
  private final List<AccessPattern<T>> patterns;
  private final @Nullable Retention retention;
  private final Table table;

  private Entity(
      Codec<T> codec,
      List<AccessPattern<T>> patterns,
      boolean softDeleting,
      @Nullable Retention retention) {
    this.codec = codec;
    this.patterns = patterns;
    this.softDeleting = softDeleting;
    this.retention = retention;
    Table.Builder builder =
        codec.table(patterns.stream().map(each -> each.index(codec, softDeleting)).toList());
    if (softDeleting) {
      builder.columns(Column.bool(Codec.DELETED).orNull());
    }
    if (retention != null) {
      builder.retention(retention.column(), retention.duration());
    }

    table = builder.build();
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
    return Faults.defining(
        Codec.place(name),
        () -> {
          var shapes = new Shapes(List.of(modules), parser -> Json.read(parser).text());
          Codec<T> codec = Codec.first(name, type, key.get(), shapes);
          return new Entity<>(codec, List.of(), false, null);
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
    return Faults.defining(
        codec.place(),
        () -> {
          Unfit.require(
              patterns.isEmpty() && retention == null,
              "give access patterns and the retention after the last version");
          Codec<N> next = codec.next(type, codec.key().selector(), step);
          Unfit.require(
              keyTypes(next).equals(keyTypes(codec)),
              "the key's components must keep their types in version " + next.version());
          return new Entity<>(next, List.of(), softDeleting, null);
        });
  }

  private static List<?> keyTypes(Codec<?> codec) {
    return codec.key().fields().stream().map(Field::element).toList();
  }

  /** This entity with more access patterns, which from now on belong to it. */
  @SafeVarargs
  public final Entity<T, K> with(AccessPattern<T>... added) {
    List<AccessPattern<T>> all = new ArrayList<>(patterns);
    for (AccessPattern<T> pattern : added) {
      all.add(pattern);
    }
    return Faults.defining(codec.place(), () -> new Entity<>(codec, all, softDeleting, retention));
  }

  /**
   * This entity, with deletes that leave a tombstone. A tombstone keeps its value, its key and its
   * place in groups, and frees its unique values.
   */
  public Entity<T, K> softDeleting() {
    return new Entity<>(codec, patterns, true, retention);
  }

  /**
   * This entity, expiring some time after a component. One whose component is null never does.
   *
   * @param from an {@code Instant}, or a {@code long} of epoch milliseconds
   */
  public Entity<T, K> expiring(Component<T, ?> from, Duration after) {
    String column =
        Faults.defining(
            codec.place(),
            () -> codec.bind(Selector.of(from, false)).fields().get(0).millisColumn());
    return new Entity<>(codec, patterns, softDeleting, new Retention(column, after));
  }

  /** The name of the entity and of its table. */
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

  /** The op for {@link EntityAccess#restore}. */
  public EntityOp<T> restoreOp(K key) {
    return target(key).restore();
  }

  /** The op for {@link EntityAccess#hardDelete}. */
  public EntityOp<Boolean> hardDeleteOp(K key, String confirmation) {
    if (!Database.CONFIRMATION.equals(confirmation)) {
      throw codec.fault(
          Reason.CONDITION_FAILED,
          "a hard delete leaves no tombstone, so it takes the confirmation \"%s\""
              .formatted(Database.CONFIRMATION));
    }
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
    return new Target<>(codec, softDeleting, key);
  }

  Stored<T> stored(StoredRow row) {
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
