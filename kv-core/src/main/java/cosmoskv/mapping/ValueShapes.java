package cosmoskv.mapping;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shapes of scalars and containers. */
public final class ValueShapes {
  private ValueShapes() {}

  record OfScalar(Scalar scalar, boolean primitive) implements Shape {
    @Override
    public void write(JsonGenerator out, Object value) throws IOException {
      Object stored = scalar.write().apply(value);
      if (stored instanceof Double number && !Double.isFinite(number)) {
        throw new Unfit(number + " cannot be stored");
      }
      out.writeObject(stored);
    }

    @Override
    public Object read(JsonParser in) throws IOException {
      JsonToken token = in.currentToken();
      Object stored =
          switch (scalar.type()) {
            case BOOLEAN -> in.getBooleanValue();
            case NUMBER -> in.getDoubleValue();
            case INTEGER -> token == JsonToken.VALUE_NUMBER_INT ? in.getLongValue() : null;
            case STRING -> token == JsonToken.VALUE_STRING ? in.getText() : null;
          };
      if (stored == null) {
        throw Shape.mismatch();
      }
      return scalar.read().apply(stored);
    }

    @Override
    public @Nullable Object absent() {
      Unfit.require(!primitive, "a primitive has no stored value");
      return null;
    }

    @Override
    public void describe(String path, Facts facts, Map<Shape, String> open) {
      scalar.describe(path, !primitive && scalar.type() != Scalar.Kind.STRING, facts);
    }
  }

  public record OfOptional(Shape content) implements Shape {
    public static @Nullable Object unwrap(@Nullable Object optional) {
      if (optional == null) {
        throw new Unfit("an Optional is null, and would come back empty");
      }
      return ((Optional<?>) optional).orElse(null);
    }

    @Override
    public void writeNullable(JsonGenerator out, @Nullable Object value) throws IOException {
      content.writeNullable(out, unwrap(value));
    }

    @Override
    public void write(JsonGenerator out, Object value) throws IOException {
      writeNullable(out, value);
    }

    @Override
    public Object read(JsonParser in) throws IOException {
      return Optional.of(content.read(in));
    }

    @Override
    public Object absent() {
      return Optional.empty();
    }

    @Override
    public void describe(String path, Facts facts, Map<Shape, String> open) {
      content.describeOnce(path + "?", facts, open);
    }
  }

  record OfCollection(
      Class<?> declared, Supplier<Collection<@Nullable Object>> empty, Shape element)
      implements Shape {
    @Override
    public void write(JsonGenerator out, Object value) throws IOException {
      Containers.requireNaturalOrder(declared, value);
      out.writeStartArray();
      for (Object each : (Collection<?>) value) {
        element.writeNullable(out, each);
      }
      out.writeEndArray();
    }

    @Override
    public Collection<@Nullable Object> read(JsonParser in) throws IOException {
      Shape.expect(in, JsonToken.START_ARRAY);
      Collection<@Nullable Object> values = empty.get();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        Unfit.require(values.add(element.readNullable(in)), "a stored set has a value twice");
      }
      return values;
    }

    @Override
    public void describe(String path, Facts facts, Map<Shape, String> open) {
      facts.add(path, Containers.kind(declared));
      element.describeOnce(path + "[]", facts, open);
    }
  }

  record OfArray(Class<?> elementClass, OfCollection list) implements Shape {

    @Override
    public void write(JsonGenerator out, Object value) throws IOException {
      list.write(
          out,
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList());
    }

    @Override
    public Object read(JsonParser in) throws IOException {
      Object[] values = list.read(in).toArray();
      Object array = Array.newInstance(elementClass, values.length);
      for (int i = 0; i < values.length; i++) {
        Array.set(array, i, values[i]);
      }
      return array;
    }

    @Override
    public void describe(String path, Facts facts, Map<Shape, String> open) {
      list.describe(path, facts, open);
    }
  }

  record OfMap(
      Class<?> declared, Supplier<Map<Object, @Nullable Object>> empty, Scalar key, Shape content)
      implements Shape {
    @Override
    public void write(JsonGenerator out, Object value) throws IOException {
      Containers.requireNaturalOrder(declared, value);
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        Unfit.require(entry.getKey() != null, "a map has a null key");
        out.writeFieldName(key.write().apply(entry.getKey()).toString());
        content.writeNullable(out, entry.getValue());
      }
      out.writeEndObject();
    }

    @Override
    public Object read(JsonParser in) throws IOException {
      Shape.expect(in, JsonToken.START_OBJECT);
      Map<Object, @Nullable Object> map = empty.get();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        Object stored =
            switch (key.type()) {
              case BOOLEAN -> Boolean.valueOf(name);
              case INTEGER -> Long.valueOf(name);
              case NUMBER -> Double.valueOf(name);
              default -> name;
            };
        in.nextToken();
        map.put(key.read().apply(stored), content.readNullable(in));
      }
      return map;
    }

    @Override
    public void describe(String path, Facts facts, Map<Shape, String> open) {
      key.describe(path + "[key]", false, facts);
      content.describeOnce(path + "[value]", facts, open);
    }
  }
}
