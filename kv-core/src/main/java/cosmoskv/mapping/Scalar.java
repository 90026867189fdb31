package cosmoskv.mapping;

import com.google.common.primitives.Primitives;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A Java type that fits one string, integer, number or boolean.
 *
 * @param name what snapshots call the type; never the name of an application's class
 * @param form the same for types that can share a column, such as {@code int} and {@code long}
 * @param type the type of its column
 * @param write from the Java value to the column's
 * @param read the way back
 * @param textType the class of what it holds as text, or null
 * @param constants the names of an enum's constants
 */
public record Scalar(
    String name,
    String form,
    Kind type,
    UnaryOperator<Object> write,
    UnaryOperator<Object> read,
    @Nullable Class<?> textType,
    List<String> constants) {
  /** What a scalar is stored as. */
  public enum Kind {
    STRING,
    INTEGER,
    NUMBER,
    BOOLEAN
  }

  /** Gives the scalars of the classes that are held as text, such as decimals and times. */
  public interface Texts {
    @Nullable Scalar of(Class<?> type);
  }

  /** The scalar for a class, or for the one component of a record; null if there is none. */
  static @Nullable Scalar of(Class<?> type, Texts texts, Predicate<Class<?>> foreign) {
    if (!type.isRecord()) {
      return builtIn(type, texts);
    } else if (type.getRecordComponents().length != 1 || foreign.test(type)) {
      return null;
    }
    Scalar inner = builtIn(type.getRecordComponents()[0].getType(), texts);
    return inner == null ? null : inner.wrappedIn(new RecordType(type));
  }

  static @Nullable Scalar builtIn(Class<?> type, Texts texts) {
    if (type.isEnum()) {
      return ofEnum(type);
    }
    return switch (Primitives.wrap(type).getName()) {
      case "java.lang.String" -> plain("String", Kind.STRING);
      case "java.lang.Boolean" -> plain("boolean", Kind.BOOLEAN);
      case "java.lang.Long" -> plain("long", Kind.INTEGER);
      case "java.lang.Double" -> plain("double", Kind.NUMBER);
      case "java.lang.Integer" -> narrow("int", Kind.INTEGER, Number::intValue);
      case "java.lang.Short" -> narrow("short", Kind.INTEGER, Number::shortValue);
      case "java.lang.Byte" -> narrow("byte", Kind.INTEGER, Number::byteValue);
      case "java.lang.Float" -> narrow("float", Kind.NUMBER, Number::floatValue);
      default -> texts.of(Primitives.wrap(type));
    };
  }

  /** Adds what stored values rely on, for the component at {@code path}. */
  public void describe(String path, boolean nullable, Shape.Facts facts) {
    facts.add(path, name, constants, nullable);
  }

  private static Scalar plain(String name, Kind type) {
    return new Scalar(name, type.toString(), type, v -> v, v -> v, null, List.of());
  }

  private static Scalar narrow(String name, Kind type, Function<Number, Number> narrow) {
    UnaryOperator<Object> widen =
        type == Kind.INTEGER ? v -> ((Number) v).longValue() : v -> ((Number) v).doubleValue();
    UnaryOperator<Object> read =
        stored -> {
          Number value = narrow.apply((Number) stored);
          if (!widen.apply(value).equals(stored)) {
            throw new Unfit("the stored number does not fit the type " + name);
          }
          return value;
        };
    return new Scalar(name, type.toString(), type, widen, read, null, List.of());
  }

  private static Scalar ofEnum(Class<?> type) {
    Map<String, Object> byName = new HashMap<>();
    for (Object constant : type.getEnumConstants()) {
      byName.put(((Enum<?>) constant).name(), constant);
    }
    UnaryOperator<Object> read =
        stored -> {
          Object constant = byName.get((String) stored);
          if (constant == null) {
            throw new Unfit(type.getSimpleName() + " lacks the stored constant");
          }
          return constant;
        };
    List<String> names = List.copyOf(byName.keySet());
    return new Scalar("enum", "enum", Kind.STRING, v -> ((Enum<?>) v).name(), read, null, names);
  }

  private Scalar wrappedIn(RecordType wrapper) {
    UnaryOperator<Object> unwrap =
        value -> {
          wrapper.requireStable(value);
          Object inner = wrapper.get(value, 0);
          if (inner == null) {
            throw new Unfit(
                wrapper.raw().getSimpleName()
                    + " is stored as its one component, which therefore cannot be null");
          }
          return inner;
        };

    UnaryOperator<Object> out = value -> write.apply(unwrap.apply(value));
    return new Scalar(name, form, type, out, v -> wrapper.make(read.apply(v)), textType, constants);
  }
}
