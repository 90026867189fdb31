package cosmoskv.entity;

import com.fasterxml.jackson.databind.Module;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Table;
import cosmoskv.schema.TableSource;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A record of which each partition has exactly one, such as settings. Until it is written, reads
 * give the default and store nothing.
 *
 * @param <T> the record
 */
public final class Singleton<T> implements TableSource {
  static final Key KEY = Key.of("");

  final Entity<T, Void> entity;

  /** The default, kept as a row so that no caller can change what another gets. */
  final Row initial;

  private Singleton(Entity<T, Void> entity, T initial) {
    this.entity = entity;
    this.initial = entity.codec.encode(initial);
  }

  /**
   * A singleton with its default.
   *
   * @param modules for the types in any of its versions that are not built in
   */
  public static <T extends Record> Singleton<T> of(
      String name, Class<T> type, T initial, Module... modules) {
    return new Singleton<>(Entity.first(name, type, () -> Selector.NONE, modules), initial);
  }

  /** The next version, as in {@link Entity#evolve}. The step also upgrades the default. */
  public <N extends Record> Singleton<N> evolve(
      Class<N> type, Function<? super T, ? extends N> step) {
    return new Singleton<>(entity.evolve(type, step), step.apply(entity.codec.decode(initial)));
  }

  /** See {@link Entity#added}. */
  public <V> Singleton<T> added(Component<T, V> component, @Nullable V defaultValue) {
    return as(entity.added(component, defaultValue));
  }

  /** See {@link Entity#renamed}. */
  public Singleton<T> renamed(String storedName, Component<T, ?> component) {
    return as(entity.renamed(storedName, component));
  }

  /** See {@link Entity#renamedFrom}. */
  public Singleton<T> renamedFrom(String storedName) {
    return as(entity.renamedFrom(storedName));
  }

  /** See {@link Entity#removed}. */
  public Singleton<T> removed(String storedName, Object standIn) {
    return as(entity.removed(storedName, standIn));
  }

  /** See {@link Entity#atVersion}. */
  public Singleton<T> atVersion(int version) {
    return as(entity.atVersion(version));
  }

  private Singleton<T> as(Entity<T, Void> changed) {
    return new Singleton<>(changed, entity.codec.decode(initial));
  }

  @Override
  public Table table() {
    return entity.table();
  }

  /** The op for {@link EntityAccess#put(Singleton, Object)}. */
  public EntityOp<T> putOp(T value) {
    return entity.putOp(value);
  }

  /** The op for {@link EntityAccess#getAndUpdate(Singleton, UnaryOperator)}. */
  public EntityOp<T> getAndUpdateOp(UnaryOperator<T> change) {
    return entity.at(KEY).updateFrom(initial, change);
  }

  /** The op for {@link EntityAccess#reset}. */
  public EntityOp<Boolean> resetOp() {
    return entity.at(KEY).remove();
  }

  /** A check that the value satisfies a condition; else {@link Reason#CONDITION_FAILED}. */
  public EntityOp<Boolean> checkOp(Predicate<? super T> condition) {
    return entity
        .at(KEY)
        .check("it does not satisfy the condition", row -> condition.test(valueOf(row)));
  }

  T valueOf(Optional<StoredRow> row) {
    return entity.codec.decode(row.isPresent() ? row.get() : initial);
  }

  @Override
  public String toString() {
    return entity.toString();
  }
}
