package cosmoskv.mapping;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.google.common.collect.ImmutableList;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Lists the fields of a class that Jackson maps, at every depth, so that a change to them shows in
 * the schema. Classes of the application are not named, and so may be renamed.
 */
final class ClassFields {
  /** Only a generic class that wraps its own parameter goes deeper without a repeat. */
  private static final int MAX_DEPTH = 32;

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Class<?> at = type; at != null && !isOpaque(at); at = at.getSuperclass()) {
            Arrays.stream(at.getDeclaredFields())
                .filter(
                    field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                .filter(field -> !field.isSynthetic() && field.trySetAccessible())
                .forEach(fields::add);
          }
          return List.copyOf(fields);
        }
      };

  private final ObjectMapper mapper;
  private final List<String> lines = new ArrayList<>();

  /** Where each class was first met. */
  private final Map<JavaType, String> seen = new HashMap<>();

  private ClassFields(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  /** The fields that hold an instance's state, inherited ones too, as far as they can be read. */
  static List<Field> of(Class<?> type) {
    return FIELDS.get(type);
  }

  /** Whether the class is the JDK's, whose fields differ from one release to the next. */
  static boolean isOpaque(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** A line such as {@code .address.city: String} for each field, and one for the whole. */
  static List<String> describe(ObjectMapper mapper, JavaType type) {
    var fields = new ClassFields(mapper);
    fields.add("", type, 0);
    return fields.lines;
  }

  private void add(String path, JavaType type, int depth) {
    Class<?> raw = type.getRawClass();
    SortedMap<String, JavaType> parts = new TreeMap<>();
    String kind;
    if (raw.isEnum()) {
      kind = Arrays.stream(raw.getEnumConstants()).map(this::textOf).sorted().toList().toString();
    } else if (type.isContainerType() || isOpaque(raw)) {
      kind = isOpaque(raw) && !raw.isArray() ? raw.getSimpleName() : "container";
      List<JavaType> contents =
          raw.isArray() ? List.of(type.getContentType()) : type.getBindings().getTypeParameters();
      for (int i = 0; i < contents.size(); i++) {
        parts.put("<" + i + ">", contents.get(i));
      }
    } else if (seen.putIfAbsent(type, path) != null || depth > MAX_DEPTH) {
      kind = "as '" + seen.get(type) + "'";
    } else {
      AnnotatedClass annotated =
          mapper.getSerializationConfig().introspectClassAnnotations(type).getClassInfo();
      kind = kindOf(annotated);
      addParts(type, annotated, parts);
    }
    lines.add(path.isEmpty() ? kind : path + ": " + kind);
    parts.forEach((step, part) -> add(path + step, part, depth + 1));
  }

  /** A class, with the tag that Jackson writes to tell it from others. */
  private static String kindOf(AnnotatedClass annotated) {
    JsonTypeInfo tag = annotated.getAnnotation(JsonTypeInfo.class);
    JsonTypeName name = annotated.getAnnotation(JsonTypeName.class);
    return "class"
        + (tag == null ? "" : " by %s %s %s".formatted(tag.use(), tag.include(), tag.property()))
        + (name == null ? "" : " named " + name.value());
  }

  private String textOf(Object constant) {
    JsonNode written = mapper.valueToTree(constant);
    // A number may be a position, which another constant can take.
    return written.isNumber() ? ((Enum<?>) constant).name() + "=" + written : written.toString();
  }

  /** What a property's annotations say of how it is written. */
  private String formOf(PropertyWriter property) {
    JsonFormat.Value format =
        property.findPropertyFormat(
            mapper.getSerializationConfig(), property.getType().getRawClass());
    JsonUnwrapped unwrapped = property.getAnnotation(JsonUnwrapped.class);
    return (format.hasShape() ? " as " + format.getShape() : "")
        + (format.hasPattern() ? " like " + format.getPattern() : "")
        + (format.hasTimeZone() ? " in " + format.getTimeZone().getID() : "")
        + (format.hasLocale() ? " for " + format.getLocale() : "")
        + (unwrapped != null && unwrapped.enabled()
            ? " unwrapped " + unwrapped.prefix() + "*" + unwrapped.suffix()
            : "");
  }

  /** A bean's properties as they are stored. What another serializer writes, its fields tell. */
  private void addParts(JavaType type, AnnotatedClass annotated, Map<String, JavaType> parts) {
    SerializationConfig config = mapper.getSerializationConfig();
    JsonSerializer<?> serializer;
    try {
      serializer = mapper.getSerializerProviderInstance().findValueSerializer(type);
    } catch (JsonMappingException e) {
      throw new Unfit("Jackson cannot write " + type.getRawClass().getSimpleName(), e);
    }
    if (serializer instanceof BeanSerializerBase bean) {
      JsonFormat format = annotated.getAnnotation(JsonFormat.class);
      boolean positional = format != null && format.shape() == JsonFormat.Shape.ARRAY;
      for (PropertyWriter each : ImmutableList.copyOf(bean.properties())) {
        String place = positional ? "[" + parts.size() + "]" : "";
        parts.put("." + each.getName() + place + formOf(each), each.getType());
        JsonDeserialize readAs = each.getAnnotation(JsonDeserialize.class);
        for (Class<?> made :
            readAs == null ? List.<Class<?>>of() : List.of(readAs.as(), readAs.contentAs())) {
          if (!isOpaque(made)) {
            parts.put("." + each.getName() + "(read)", mapper.constructType(made));
          }
        }
      }
    } else {
      for (Field field : of(type.getRawClass())) {
        JavaType owner = type.findSuperType(field.getDeclaringClass());
        parts.put(
            "." + field.getName(),
            mapper.getTypeFactory().resolveMemberType(field.getGenericType(), owner.getBindings()));
      }
    }
    Class<?> raw = type.getRawClass();
    for (Class<?> variant : raw.isSealed() ? raw.getPermittedSubclasses() : new Class<?>[0]) {
      parts.put("(" + variant.getSimpleName() + ")", mapper.constructType(variant));
    }
    for (NamedType each :
        mapper.getSubtypeResolver().collectAndResolveSubtypesByClass(config, annotated)) {
      if (each.getType() != type.getRawClass() && type.isTypeOrSuperTypeOf(each.getType())) {
        String name = each.hasName() ? each.getName() : each.getType().getSimpleName();
        parts.put("(" + name + ")", mapper.constructType(each.getType()));
      }
    }
  }
}
