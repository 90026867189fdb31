package cosmoskv.entity;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.mapping.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A way to find entities other than by their key: a {@link Unique} or a {@link Group}. An entity
 * with a null or empty {@code Optional} in one of the pattern's components is left out of it.
 *
 * <p>{@link Entity#with} ties a pattern to its entity for good, which is why reads need to name
 * only the pattern.
 *
 * @param <T> the entity's record
 */
public abstract sealed class AccessPattern<T> permits Unique, Group {
  /** A pattern within its entity. {@code order} lists the columns that rank its entries. */
  record Bound<T>(Codec<T> codec, Tuple eq, Tuple sort, List<Column> order) {}

  final Selector eq;
  final Selector sort;
  final boolean ignoreCase;
  private final String name;
  private final AtomicReference<@Nullable Bound<T>> bound = new AtomicReference<>();

  AccessPattern(String name, Selector eq, Selector sort, boolean ignoreCase) {
    this.ignoreCase = ignoreCase;
    this.name = name;
    this.eq = eq;
    this.sort = sort;
  }

  /** The name of the pattern's index. */
  public final String name() {
    return name;
  }

  abstract Index index(List<String> eqColumns, List<String> sortColumns, boolean softDeleting);

  static Selector select(String name, Supplier<Selector> selector) {
    return Faults.defining("Access pattern '" + name + "'", selector);
  }

  final Index index(Codec<T> codec, boolean softDeleting) {
    return Faults.defining(
        codec.place() + ", access pattern '" + name + "'",
        () -> index(codec.bind(eq).columns(), codec.bind(sort).columns(), softDeleting));
  }

  final void bind(Codec<T> codec, Table table) {
    List<Column> order = columns(table, table.orderOf(table.index(name).orElseThrow()));
    Bound<T> known = bound.get();
    if (known != null) {
      Codec<T> owner = known.codec();
      boolean same =
          owner.entity().equals(codec.entity())
              && owner.version().history().equals(codec.version().history())
              && known.order().equals(order);
      Unfit.require(
          same,
          "access pattern '%s' already belongs to another definition, of '%s'"
              .formatted(name, owner.entity()));
    }
    // The definition that comes last knows of all the patterns.
    bound.set(new Bound<>(codec, codec.bind(eq), codec.bind(sort), order));
  }

  static List<Column> columns(Table table, List<String> names) {
    return names.stream().map(c -> table.column(c).orElseGet(() -> Column.string(c))).toList();
  }

  final Bound<T> bound() {
    Bound<T> known = bound.get();
    if (known == null) {
      throw new DatabaseException(
              Reason.INVALID_QUERY,
              "Access pattern '" + name + "' belongs to no entity; pass it to Entity.with")
          .inIndex(name);
    }
    return known;
  }

  @Override
  public final String toString() {
    return name;
  }
}
