package cosmoskv.mapping;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.impl.UnsupportedTypeDeserializer;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.ser.BasicSerializerFactory;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.type.TypeModifier;
import com.fasterxml.jackson.databind.type.TypeParser;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;

/**
 * The types that the application's Jackson modules handle. Nothing is known of how well they do, so
 * each value is read back and compared before it is stored.
 */
final class ModuleShapes {
  private final ObjectMapper mapper;
  private final Shapes.Copier copier;

  ModuleShapes(List<Module> modules, Shapes.Copier copier) {
    this.copier = copier;
    mapper =
        JsonMapper.builder()
            .typeFactory(new NoClassNames())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .addModules(modules)
            .build();
  }

  /** Whether a module has a serializer of its own for the class. */
  boolean claim(Class<?> raw) {
    SerializationConfig config = mapper.getSerializationConfig();
    JavaType type = mapper.constructType(raw);
    BeanDescription bean = config.introspectClassAnnotations(type);
    var factory = (BasicSerializerFactory) mapper.getSerializerFactory();
    return Streams.stream(factory.getFactoryConfig().serializers())
        .anyMatch(serializers -> serializers.findSerializer(config, type, bean) != null);
  }

  Shape of(Type declared) {
    JavaType type = mapper.constructType(declared);
    String name = type.getRawClass().getSimpleName();
    Unfit.require(canRead(type), "neither Jackson nor a module can read " + name);
    List<String> fields = ClassFields.describe(mapper, type);
    return new Shape() {
      @Override
      public void write(JsonGenerator out, Object value) throws IOException {
        String text;
        Object back;
        String again;
        try {
          text = mapper.writerFor(type).writeValueAsString(value);
          back = mapper.readValue(text, type);
          // It also fills whatever caches the first writing did.
          again = mapper.writerFor(type).writeValueAsString(back);
        } catch (IOException e) {
          throw new Unfit("Jackson cannot write this " + name + " and read it back", e);
        }
        new FieldComparison(mapper).require(name, value, back);
        if (back == null
            || !(value.equals(back) || (hasNoEquality(value, back) && text.equals(again)))) {
          throw new Unfit("this " + name + " would not come back equal");
        }
        out.writeRawValue(text);
      }

      private boolean hasNoEquality(Object value, Object back) {
        return value.getClass() == back.getClass() && !definesEquals(value.getClass());
      }

      @Override
      public Object read(JsonParser in) throws IOException {
        return mapper.readValue(copier.copy(in), type);
      }

      @Override
      public void describe(String path, Facts facts, Map<Shape, String> open) {
        facts.add(path, "jackson", fields, false);
      }
    };
  }

  private boolean canRead(JavaType type) {
    try {
      JsonDeserializer<Object> reader =
          ((DefaultDeserializationContext) mapper.getDeserializationContext())
              .createDummyInstance(mapper.getDeserializationConfig())
              .findRootValueDeserializer(type);
      return !(reader instanceof AbstractDeserializer
              || reader instanceof UnsupportedTypeDeserializer)
          && !(reader instanceof BeanDeserializerBase bean
              && !bean.getValueInstantiator().canInstantiate());
    } catch (IOException e) {
      return false;
    }
  }

  static boolean definesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Jackson finds every class that data names through this one method. */
  private static final class NoClassNames extends TypeFactory {
    private static final long serialVersionUID = 1L;

    NoClassNames(TypeModifier... modifiers) {
      super((LookupCache<Object, JavaType>) null, new TypeParser(null), modifiers, null);
    }

    @Override
    public TypeFactory withModifier(TypeModifier modifier) {
      return new NoClassNames(ObjectArrays.concat(modifier, _modifiers));
    }

    @Override
    public Class<?> findClass(String name) throws ClassNotFoundException {
      throw new ClassNotFoundException("Stored data cannot name a class");
    }
  }
}
