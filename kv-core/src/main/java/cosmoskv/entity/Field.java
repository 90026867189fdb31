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
import cosmoskv.mapping.Shape.Facts;
import cosmoskv.mapping.Shapes;
import cosmoskv.mapping.Unfit;
import cosmoskv.mapping.ValueShapes;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One component of an entity and its column: a scalar, a list of scalars, or JSON. Some scalars
 * have a derived column beside it.
 */
final class Field {
  private final String name;
  private final String column;
  private final boolean optional;
  private final Class<?> declared;
  private final Class<?> element;
  private final @Nullable Scalar scalar;
  private final @Nullable Shape shape;
  private final @Nullable Supplier<Collection<@Nullable Object>> collection;
  private final Scalar.@Nullable Derived derived;
  private final String derivedColumn;

  /** {@code columnFor} chooses the column, given the {@link #form()}. */
  Field(String name, Type type, Shapes shapes, UnaryOperator<String> columnFor) {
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
    Scalar.Derived second = scalar == null ? null : scalar.derived();
    derived =
        second != null && many != null && !second.suffix().equals(Scalar.ORDER) ? null : second;
    column = columnFor.apply(form());
    derivedColumn = derived == null ? column : column + derived.suffix();
  }

  String name() {
    return name;
  }

  String column() {
    return column;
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

  List<Column> columns() {
    Column main = column(column, scalar == null ? ColumnType.JSON : typeOf(scalar.type()));
    return derived == null
        ? List.of(main)
        : List.of(main, column(derivedColumn, typeOf(derived.type())));
  }

  private static ColumnType typeOf(Scalar.Kind kind) {
    return ColumnType.valueOf(kind.name());
  }

  private Column column(String called, ColumnType type) {
    Column one = Column.of(called, type).orNull();
    return isMulti() ? one.list() : one;
  }

  /** The column that keys and indexes use. */
  String orderColumn() {
    return derivedColumn.endsWith(Scalar.ORDER) ? derivedColumn : column;
  }

  /** What one value is in {@link #orderColumn()}. */
  Object order(Object value) {
    return derived != null && derived.suffix().equals(Scalar.ORDER)
        ? derived.write().apply(value)
        : requireNonNull(scalar).write().apply(value);
  }

  /** The column with the component's epoch milliseconds. */
  String millisColumn() {
    boolean dates = scalar != null && List.of("Instant", "long").contains(scalar.name());
    String fault =
        "a retention counts from an Instant or a long of epoch milliseconds, and '%s' is neither";
    Unfit.require(dates && !isMulti(), fault.formatted(name));
    return derivedColumn;
  }

  void write(@Nullable Object component, Map<String, @Nullable Object> row) {
    Object value = optional ? ValueShapes.OfOptional.unwrap(component) : component;
    if (value == null) {
      row.put(column, null);
      row.put(derivedColumn, null);
    } else if (scalar == null) {
      row.put(column, new Json(requireNonNull(shape).toJson(value)));
    } else {
      Object values = collection == null ? value : elements((Collection<?>) value);
      row.put(column, convert(values, scalar.write()));
      if (derived != null) {
        row.put(derivedColumn, convert(values, derived.write()));
      }
    }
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

  private Object convert(Object value, UnaryOperator<Object> each) {
    return isMulti() ? ((List<?>) value).stream().map(each).toList() : each.apply(value);
  }

  @Nullable Object read(Row row) {
    Object stored = row.get(column);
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

  void describe(Facts facts) {
    String path = optional ? name + "?" : name;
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
