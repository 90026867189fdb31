package cosmoskv.entity;

import com.fasterxml.jackson.databind.Module;
import cosmoskv.mapping.RecordType;
import cosmoskv.mapping.Shape;
import cosmoskv.mapping.Shapes;
import cosmoskv.mapping.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.Fact;
import cosmoskv.schema.Versions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of an entity's record as columns, linked to the version before.
 *
 * <p>A component keeps its column for as long as it keeps its name and form. Any other gets a
 * column that no version has used, so a column never changes its type.
 */
final class RecordVersion<T> {
  private static final Pattern COLUMN = Pattern.compile("\\p{javaJavaIdentifierPart}+(\\.v\\d+)?");

  final Class<T> type;
  final int number;
  final @Nullable RecordVersion<?> previous;
  final Function<Object, T> step;
  final RecordType record;
  final List<Field> fields = new ArrayList<>();
  final Tuple key;

  /** The columns of this version and all before it. */
  final Map<String, Column> columns = new LinkedHashMap<>();

  private final Shapes shapes;
  private final Map<String, Hint> hints;

  private RecordVersion(
      Class<T> type,
      int number,
      Selector key,
      Shapes shapes,
      @Nullable RecordVersion<?> previous,
      Function<Object, T> step,
      Map<String, Hint> hints) {
    this.type = type;
    this.number = number;
    this.shapes = shapes;
    this.previous = previous;
    this.step = step;
    this.hints = hints;
    record = new RecordType(type);
    if (previous != null) {
      columns.putAll(previous.columns);
    }
    for (String name : record.names()) {
      try {
        fields.add(new Field(name, record.type(fields.size()), shapes, form -> place(name, form)));
      } catch (Unfit e) {
        throw new Unfit("component '" + name + "': " + e.getMessage(), e.getCause());
      }
    }
    fields.forEach(
        field -> columns.merge(field.column(), field.definition(), RecordVersion::widened));
    this.key = key.bind(type, fields).requireKey();
    Unfit.require(
        previous == null || this.key.columns().equals(previous.key.columns()),
        "the key's components must keep their names and types in version " + number);
  }

  static <T> RecordVersion<T> first(Class<T> type, Selector key, Module... modules) {
    return new RecordVersion<>(type, 1, key, Mappings.of(modules), null, type::cast, Map.of());
  }

  <N> RecordVersion<N> next(Class<N> nextType, Function<? super T, ? extends N> upgrade) {
    return new RecordVersion<>(
        nextType,
        number + 1,
        key.selector(),
        shapes,
        this,
        old -> upgrade.apply(type.cast(old)),
        Map.of());
  }

  RecordVersion<T> numbered(int first) {
    Unfit.require(
        previous == null && first >= 1,
        "atVersion numbers the first version, from 1, so it comes before evolve");
    Unfit.require(number == 1 || number == first, "atVersion is given twice");
    return new RecordVersion<>(type, first, key.selector(), shapes, null, step, hints);
  }

  /** This version, with more said of one component. */
  RecordVersion<T> hinted(Component<T, ?> component, UnaryOperator<Hint> more) {
    String name = Selector.of(component, false).names().get(0);
    Unfit.require(
        record.names().contains(name),
        "'" + name + "' is not a component of " + type.getSimpleName());
    Map<String, Hint> all = new HashMap<>(hints);
    all.put(name, more.apply(hints.getOrDefault(name, Hint.NONE)));
    return new RecordVersion<>(type, number, key.selector(), shapes, previous, step, all);
  }

  /** Chooses a component's column. One that the version before has brings its default along. */
  private Hint place(String name, String form) {
    Hint own = hints.getOrDefault(name, Hint.NONE);
    String asked = own.column();
    for (Field old : previous == null ? List.<Field>of() : previous.fields) {
      boolean yields =
          asked == null
              && hints.values().stream().anyMatch(hint -> old.column().equals(hint.column()));
      if ((asked == null ? old.name().equals(name) : old.column().equals(asked))
          && old.form().equals(form)
          && !yields) {
        Unfit.require(
            !own.added() && !own.counter(), "an earlier version has it, so say that before evolve");
        return old.hint();
      }
    }
    Unfit.require(
        previous == null || !own.counter() || own.added(),
        "no step can fill a counter, so it must be added with a default");
    if (asked == null && hints.values().stream().anyMatch(hint -> name.equals(hint.column()))) {
      // The component that had this name has taken its column along.
      return own.storedAs(name + "_");
    } else if (asked == null) {
      return own.storedAs(columns.containsKey(name) ? name + ".v" + number : name);
    }
    Unfit.require(
        COLUMN.matcher(asked).matches(), "'" + asked + "' is not the name of a component's column");
    Unfit.require(
        !columns.containsKey(asked),
        "an earlier version has column '" + asked + "' with another type or meaning");
    return own;
  }

  /** A column has the constants of every version's enum. */
  private static Column widened(Column old, Column now) {
    List<String> constants =
        Stream.concat(old.constants().stream(), now.constants().stream()).toList();
    return new Column(
        now.name(),
        now.type(),
        now.nullable(),
        now.multi(),
        now.counter(),
        0,
        constants,
        now.fallback());
  }

  /** Whether a component of this version is stored in the column. */
  boolean has(String column) {
    return fields.stream().anyMatch(field -> field.column().equals(column));
  }

  /** What stored rows rely on, in this version and all before it. */
  List<Fact> history() {
    Set<String> stored = new HashSet<>();
    for (Field field : fields) {
      Unfit.require(
          stored.add(field.storedName()),
          "two components are stored as '" + field.storedName() + "'");
    }
    List<Fact> own = new ArrayList<>();
    Shape.Facts facts =
        (path, kind, names, nullable) ->
            own.add(new Fact(number, path, kind, List.copyOf(names), nullable));
    Stream<Field> required =
        fields.stream().filter(field -> !field.isOptional() && !field.hint().added());
    facts.add("", "record", required.map(Field::storedName).toList(), false);
    fields.forEach(field -> field.describe(facts));
    own.sort(Comparator.comparing(Fact::path));
    own.addAll(0, previous == null ? List.of() : previous.history());
    return own;
  }

  /**
   * What a row gains when this version writes it whole: its number, and nothing in the columns of
   * others.
   */
  Map<String, @Nullable Object> marks() {
    Map<String, @Nullable Object> marks = new LinkedHashMap<>();
    columns.values().stream()
        .filter(column -> !has(column.name()))
        .forEach(column -> marks.put(column.name(), column.fallback()));
    if (number > 1) {
      marks.put(Versions.VERSION, (long) number);
      marks.put(Versions.WAS, null);
    }
    return marks;
  }
}
