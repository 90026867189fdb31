package cosmoskv.entity;

import static java.util.Objects.requireNonNull;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.mapping.RecordType;
import cosmoskv.mapping.Shape;
import cosmoskv.mapping.Shape.Facts;
import cosmoskv.mapping.Shapes;
import cosmoskv.mapping.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.Fact;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of an entity's record as columns, linked to the version before.
 *
 * <p>A component keeps its column for as long as it keeps its name and form. Any other gets a
 * column that no version has used, so a column never changes its type and none is dropped. Rows say
 * which version wrote them. An older row is read as that version's record and upgraded. A newer row
 * is read and updated through the columns that this version knows, which leaves the others and its
 * version alone. That is right only if the newer version still writes all those columns, so each
 * row also names the oldest version for which this holds.
 */
final class Codec<T> {
  /** The version that wrote the row; null is 1. No component can have such a name. */
  static final String VERSION = "@version";

  /** The oldest version that can read the row; null is 1. */
  static final String OLDEST = "@oldest";

  /** True in a tombstone. Every release honours it, also one that makes none. */
  static final String DELETED = "@deleted";

  /** The one key column of a singleton, always empty. */
  static final String SINGLE = "@key";

  private final String entity;
  private final Class<T> type;
  private final Shapes shapes;
  private final RecordType record;
  private final @Nullable Codec<?> previous;
  private final Function<Object, T> step;
  private final int version;
  private final List<Field> fields = new ArrayList<>();

  /** The columns of this version and all before it. */
  private final Map<String, Column> columns = new LinkedHashMap<>();

  private final Tuple key;

  /** What a row gains when this version becomes its writer. */
  private final Map<String, @Nullable Object> marks = new LinkedHashMap<>();

  private Codec(
      String entity,
      Class<T> type,
      Selector key,
      Shapes shapes,
      @Nullable Codec<?> previous,
      Function<Object, T> step) {
    this.entity = entity;
    this.type = type;
    this.shapes = shapes;
    this.previous = previous;
    this.step = step;
    record = new RecordType(type);
    version = previous == null ? 1 : previous.version + 1;
    if (previous != null) {
      columns.putAll(previous.columns);
    }
    for (String name : record.names()) {
      try {
        fields.add(new Field(name, record.type(fields.size()), shapes, f -> columnFor(name, f)));
      } catch (Unfit e) {
        throw new Unfit("component '" + name + "': " + e.getMessage(), e.getCause());
      }
    }
    fields.forEach(field -> field.columns().forEach(each -> columns.put(each.name(), each)));
    this.key = key.bind(type, fields).requireKey();
    if (previous != null) {
      Unfit.require(
          this.key.columns().equals(previous.key.columns()),
          "the key's components must keep their names and types in version " + version);
      addMarks();
    }
  }

  static <T> Codec<T> first(String entity, Class<T> type, Selector key, Shapes shapes) {
    return new Codec<>(entity, type, key, shapes, null, type::cast);
  }

  <N> Codec<N> next(Class<N> nextType, Selector nextKey, Function<? super T, ? extends N> upgrade) {
    return new Codec<>(
        entity, nextType, nextKey, shapes, this, old -> upgrade.apply(type.cast(old)));
  }

  private String columnFor(String name, String form) {
    if (previous != null) {
      for (Field old : previous.fields) {
        if (old.name().equals(name) && old.form().equals(form)) {
          return old.column();
        }
      }
    }
    return columns.containsKey(name) ? name + ".v" + version : name;
  }

  private void addMarks() {
    Set<String> live = liveColumns();
    columns.keySet().stream().filter(c -> !live.contains(c)).forEach(c -> marks.put(c, null));
    Codec<?> oldest = this;
    while (oldest.previous != null && live.containsAll(oldest.previous.liveColumns())) {
      oldest = oldest.previous;
    }
    marks.put(VERSION, (long) version);
    marks.put(OLDEST, oldest.version == 1 ? null : (Object) (long) oldest.version);
  }

  private Set<String> liveColumns() {
    return fields.stream()
        .flatMap(field -> field.columns().stream())
        .map(Column::name)
        .collect(Collectors.toSet());
  }

  String entity() {
    return entity;
  }

  int version() {
    return version;
  }

  Tuple key() {
    return key;
  }

  Tuple bind(Selector selector) {
    return selector.bind(type, fields);
  }

  /** A table with the columns, key and history of all versions so far. */
  Table.Builder table(List<Index> indexes) {
    Table.Builder table = Table.builder(entity).indexes(indexes.toArray(Index[]::new));

    List<String> keyColumns = key.columns();
    for (Column column : columns.values()) {
      table.columns(
          keyColumns.contains(column.name()) ? Column.of(column.name(), column.type()) : column);
    }
    if (version > 1) {
      table.columns(Column.integer(VERSION).orNull(), Column.integer(OLDEST).orNull());
      table.upgrade(new Steps<>(this, indexes));
    }
    table.history(history());
    return keyColumns.isEmpty()
        ? table.columns(Column.string(SINGLE)).key(SINGLE)
        : table.key(keyColumns.toArray(String[]::new));
  }

  /** What stored rows rely on, in this version and all before it. */
  List<Fact> history() {
    List<Fact> own = new ArrayList<>();
    Facts facts =
        (path, kind, names, nullable) ->
            own.add(new Fact(version, path, kind, List.copyOf(names), nullable));
    Stream<Field> required = fields.stream().filter(field -> !field.isOptional());
    facts.add("", "record", required.map(Field::name).toList(), false);
    fields.forEach(field -> field.describe(facts));
    own.sort(Comparator.comparing(Fact::path));
    own.addAll(0, previous == null ? List.of() : previous.history());
    return own;
  }

  /** The latest version up to this one that a stored definition has. */
  Codec<?> versionIn(Table stored) {
    return previous == null || stored.history().stream().anyMatch(fact -> fact.version() == version)
        ? this
        : previous.versionIn(stored);
  }

  /** A new row. */
  Row encode(T value) {
    Map<String, @Nullable Object> row = columnsOf(value);
    row.putAll(marks);
    if (key.isEmpty()) {
      row.put(SINGLE, "");
    }
    return Row.from(row);
  }

  private Map<String, @Nullable Object> columnsOf(@Nullable T value) {
    if (!type.isInstance(value)) {
      throw fault(Reason.INVALID_VALUE, "expected a " + type.getSimpleName());
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      try {
        fields.get(i).write(record.get(requireNonNull(value), i), row);
      } catch (Unfit e) {
        throw fault(e, Reason.INVALID_VALUE, fields.get(i));
      }
    }
    return row;
  }

  T decode(Row row) {
    try {
      long writer = number(row, VERSION);
      if (writer < version && previous != null) {
        return upgraded(previous.decode(row), row);
      } else if (writer > version && number(row, OLDEST) > version) {
        String fault =
            "the row is of version %s, which no longer writes all the components of this code's version %s; deploy the newer release";
        throw new Unfit(fault.formatted(writer, version));
      }
      @Nullable Object[] values = new Object[fields.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = read(fields.get(i), row);
      }
      return type.cast(record.make(values));
    } catch (Unfit e) {
      throw Faults.of(e, Reason.CANNOT_DECODE, place()).inTable(entity);
    }
  }

  private @Nullable Object read(Field field, Row row) {
    try {
      return field.read(row);
    } catch (RuntimeException e) {
      // A parser's own exception is left out, because it quotes the value.
      throw fault(e instanceof Unfit known ? known : Shape.mismatch(), Reason.CANNOT_DECODE, field);
    }
  }

  private T upgraded(Object old, Row row) {
    T value;
    try {
      value = requireNonNull(step.apply(old), "The step returned null");
    } catch (RuntimeException e) {
      throw new Unfit("the step to version " + version + " failed", e);
    }
    Key stored = Key.of(key.columns().stream().map(row::get).toArray());
    if (!key.within(record, value).equals(stored)) {
      throw new Unfit("the step to version " + version + " changes the key");
    }
    return value;
  }

  /** The columns that bring a row to this version; none if it is there already, or past it. */
  Row upgrade(Row row) {
    return number(row, VERSION) < version ? encode(decode(row)) : Row.of();
  }

  /** The columns to set for an update, none if the value stays as it is, and the new value. */
  record Update<T>(Row changes, T value) {}

  Update<T> update(Row row, UnaryOperator<T> change) {
    T before = decode(row);
    boolean older = number(row, VERSION) < version;
    // Taken first, in case the function changes a list or an array in place.
    Map<String, @Nullable Object> was = older ? columnsOf(before) : row.asMap();
    T after = change.apply(before);
    Map<String, @Nullable Object> changes = columnsOf(after);
    if (!older) {
      changes.entrySet().removeIf(e -> Objects.equals(e.getValue(), was.get(e.getKey())));
    } else if (changes.equals(was)) {
      changes.clear();
    } else {
      changes.putAll(marks);
    }
    return new Update<>(Row.from(changes), after);
  }

  /** The primary key of a value. */
  Key keyOf(T value) {
    try {
      return key.isEmpty() ? Key.of("") : key.within(record, requireNonNull(value, "value"));
    } catch (Unfit e) {
      throw Faults.of(e, Reason.INVALID_VALUE, place()).inTable(entity);
    }
  }

  /** The values that a caller has given for a tuple's components. */
  Key valuesOf(Tuple tuple, @Nullable Object given, Reason reason) {
    try {
      return tuple.of(given);
    } catch (Unfit e) {
      throw Faults.of(e, reason, place()).inTable(entity);
    }
  }

  static boolean isLive(Row row) {
    return !Boolean.TRUE.equals(row.get(DELETED));
  }

  DatabaseException notFound() {
    return fault(Reason.NOT_FOUND, "there is none with that key");
  }

  DatabaseException fault(Reason reason, String fault) {
    return new DatabaseException(reason, place() + ": " + fault).inTable(entity);
  }

  String place() {
    return place(entity);
  }

  static String place(String entity) {
    return "Entity '" + entity + "'";
  }

  private static long number(Row row, String column) {
    return row.get(column) instanceof Long number ? number : 1;
  }

  private DatabaseException fault(Unfit fault, Reason reason, Field field) {
    return Faults.of(fault, reason, place() + ", component '" + field.name() + "'")
        .inTable(entity)
        .inColumn(field.column());
  }
}
