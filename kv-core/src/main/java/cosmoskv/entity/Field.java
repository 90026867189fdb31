package cosmoskv.entity;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Primitives;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.mapping.Containers;
import cosmoskv.mapping.RecordType;
import cosmoskv.mapping.Scalar;
import cosmoskv.mapping.Shape;
import cosmoskv.mapping.Shapes;
import cosmoskv.mapping.Unfit;
import cosmoskv.mapping.ValueShapes;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.TextForm;
import cosmoskv.schema.Versions;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One component of an entity and its column: a scalar, a list of scalars, or JSON. */
final class Field {
  private final String name;
  private final boolean optional;
  private final Class<?> declared;
  private final Class<?> element;
  private final @Nullable Scalar scalar;
  private final @Nullable Shape shape;
  private final @Nullable Supplier<Collection<@Nullable Object>> collection;
  private final Hint hint;
  private final Column column;

  /** {@code hintFor} chooses the column, given the {@link #form()}. */
  Field(String name, Type type, Shapes shapes, Function<String, Hint> hintFor) {
    this.name = name;
    optional = RecordType.rawClass(type) == Optional.class;
    Type content = optional ? Shapes.optionalContent(type) : type;
    declared = RecordType.rawClass(content);
    Supplier<Collection<@Nullable Object>> many = Containers.collection(declared);
    Type each = many == null ? content : RecordType.argument(content, 0);
    element = Primitives.wrap(RecordType.rawClass(each));
    scalar = shapes.scalar(each);
    shape = scalar == null ? shapes.of(content) : null;
    collection = scalar == null ? null : many;
    hint = hintFor.apply(form());
    Unfit.require(!hint.counter() || declared == long.class, "a counter must be a long");
    Object fallback = hint.fallback() == null ? null : encode(hint.fallback());
    Unfit.require(
        !hint.added() || fallback != null || !declared.isPrimitive(),
        "a primitive's default cannot be null");
    fallback = fallback == null && hint.counter() ? (Object) 0L : fallback;
    List<String> constants = scalar == null ? List.of() : scalar.constants();
    column =
        new Column(
            requireNonNull(hint.column()),
            type(),
            fallback == null,
            isMulti(),
            hint.counter(),
            0,
            constants,
            fallback);
  }

  private ColumnType type() {
    if (scalar == null) {
      return ColumnType.JSON;
    }
    TextForm<?> text = scalar.textType() == null ? null : TextForm.of(scalar.textType());
    return text != null
        ? text.column()
        : scalar.name().equals("enum") ? ColumnType.ENUM : ColumnType.valueOf(scalar.type().name());
  }

  String name() {
    return name;
  }

  /** The name of its column. */
  String column() {
    return column.name();
  }

  Column definition() {
    return column;
  }

  Hint hint() {
    return hint;
  }

  /** The same for components that can share a column. */
  String form() {
    return scalar == null
        ? "json"
        : collection == null ? scalar.form() : Containers.kind(declared) + " " + scalar.form();
  }

  boolean isOptional() {
    return optional;
  }

  boolean isJson() {
    return scalar == null;
  }

  boolean isMulti() {
    return collection != null;
  }

  boolean isString() {
    return scalar != null && scalar.name().equals("String");
  }

  /** The class of one value, boxed, without the Optional or the list around it. */
  Class<?> element() {
    return element;
  }

  /** What one value is in a key or an index. */
  Object order(Object value) {
    return requireNonNull(
        Column.of(name, type()).rank(requireNonNull(scalar).write().apply(value), Casing.EXACT));
  }

  Field requireDate() {
    boolean dates = scalar != null && List.of("Instant", "long").contains(scalar.name());
    String fault =
        "a retention counts from an Instant or a long of epoch milliseconds, and '%s' is neither";
    Unfit.require(dates && !isMulti(), fault.formatted(name));
    return this;
  }

  /** The value of its column. */
  @Nullable Object write(@Nullable Object component) {
    Object stored = encode(component);
    Unfit.require(
        stored != null || column.nullable(), "it has a default, so it cannot be null or empty");
    return stored;
  }

  private @Nullable Object encode(@Nullable Object component) {
    Object value = optional ? ValueShapes.OfOptional.unwrap(component) : component;
    if (value == null) {
      return null;
    } else if (!Primitives.wrap(declared).isInstance(value)) {
      throw new Unfit("expected a " + declared.getSimpleName());
    } else if (scalar == null) {
      return new Json(requireNonNull(shape).toJson(value));
    }
    return collection == null
        ? scalar.write().apply(value)
        : elements((Collection<?>) value).stream().map(scalar.write()).toList();
  }

  /** A set is sorted, so that equal sets are stored alike. */
  private List<Object> elements(Collection<?> values) {
    Containers.requireNaturalOrder(declared, values);
    List<Object> list = new ArrayList<>(values);
    Unfit.require(!list.contains(null), "a list or set of single values cannot hold null");
    if (declared == Set.class || declared == HashSet.class) {
      list.sort(Comparator.comparing(value -> Key.of(order(value))));
    }
    return list;
  }

  @Nullable Object read(Row row) {
    Object stored = column.orFallback(row.get(column.name()));
    if (stored == null) {
      Unfit.require(!declared.isPrimitive(), "a primitive has no stored value");
      return optional ? Optional.empty() : null;
    }
    Object value;
    if (scalar == null) {
      value = requireNonNull(shape).fromJson(((Json) stored).text());
    } else if (collection == null) {
      value = scalar.read().apply(stored);
    } else {
      Collection<@Nullable Object> values = collection.get();
      for (Object each : (List<?>) stored) {
        values.add(scalar.read().apply(each));
      }
      value = values;
    }
    return optional ? Optional.of(value) : value;
  }

  /** The name that the history knows it by, which a rename leaves alone. */
  String storedName() {
    return Versions.componentOf(column.name());
  }

  void describe(Shape.Facts facts) {
    String path = optional ? storedName() + "?" : storedName();
    if (scalar == null) {
      requireNonNull(shape).describeOnce(path, facts, new IdentityHashMap<>());
    } else if (isMulti()) {
      facts.add(path, Containers.kind(declared));
      scalar.describe(path + "[]", false, facts);
    } else {
      scalar.describe(path, Primitives.isWrapperType(declared), facts);
    }
  }
}
