package cosmoskv.mapping;

import com.google.common.reflect.TypeResolver;
import com.google.common.reflect.TypeToken;
import java.lang.reflect.Constructor;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the instances of one record class apart, and makes them. */
public final class RecordType {
  private final Class<?> raw;
  private final List<String> names = new ArrayList<>();
  private final List<Type> types = new ArrayList<>();
  private final List<Method> accessors = new ArrayList<>();
  private final Constructor<?> constructor;

  public RecordType(Type type) {
    raw = rawClass(type);
    Unfit.require(raw.isRecord(), raw.getName() + " is not a record");
    var resolver = new TypeResolver();
    for (int i = 0; type != raw && i < raw.getTypeParameters().length; i++) {
      resolver = resolver.where(raw.getTypeParameters()[i], argument(type, i));
    }
    List<Class<?>> parameters = new ArrayList<>();
    for (RecordComponent component : raw.getRecordComponents()) {
      Type declared = component.getGenericType();
      names.add(component.getName());
      types.add(resolver.resolveType(declared));
      accessors.add(component.getAccessor());
      parameters.add(component.getType());
    }
    try {
      constructor = raw.getDeclaredConstructor(parameters.toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new Unfit(raw.getName() + " has no canonical constructor", e);
    }
    if (!constructor.trySetAccessible() || !accessors.stream().allMatch(Method::trySetAccessible)) {
      throw new Unfit(raw.getModule() + " must open package " + raw.getPackageName());
    }
  }

  public static Class<?> rawClass(Type type) {
    if (type instanceof Class<?> plain) {
      return plain;
    } else if (type instanceof ParameterizedType generic) {
      return rawClass(generic.getRawType());
    } else if (type instanceof GenericArrayType array) {
      return rawClass(array.getGenericComponentType()).arrayType();
    }
    throw new Unfit("the type " + type.getTypeName() + " does not say what it holds");
  }

  /** A type argument, such as the element type of a list. */
  public static Type argument(Type type, int position) {
    if (!(type instanceof ParameterizedType generic)) {
      throw new Unfit("the raw type " + type.getTypeName() + " does not say what it holds");
    }
    Type argument = generic.getActualTypeArguments()[position];
    if (!(argument instanceof WildcardType wildcard)) {
      return argument;
    }
    // A wildcard stands for the narrower of its own bound and that of its parameter.
    Type own = wildcard.getUpperBounds()[0];
    Type declared = rawClass(type).getTypeParameters()[position].getBounds()[0];
    return declared instanceof Class<?> bound && !TypeToken.of(own).isSubtypeOf(bound)
        ? bound
        : own;
  }

  public Class<?> raw() {
    return raw;
  }

  public List<String> names() {
    return names;
  }

  public Type type(int position) {
    return types.get(position);
  }

  public @Nullable Object get(Object record, int position) {
    try {
      return accessors.get(position).invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new Unfit("the accessor " + names.get(position) + "() threw", e.getCause());
    }
  }

  /** Refuses a record whose constructor would change its components again when it is read. */
  public void requireStable(Object record) {
    @Nullable Object[] values = new Object[accessors.size()];
    Arrays.setAll(values, position -> get(record, position));
    Object again = make(values);
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (!Objects.deepEquals(value, get(again, i)) && isComparable(value)) {
        throw new Unfit(
            "the constructor of %s changes '%s' each time it runs, so it would not come back equal"
                .formatted(raw.getSimpleName(), names.get(i)));
      }
    }
  }

  /**
   * Whether an unequal copy of the value is another value. Arrays within it compare by identity.
   */
  private static boolean isComparable(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return isComparable(optional.orElse(null));
    } else if ((value instanceof Map<?, ?> map ? map.values() : value)
        instanceof Collection<?> all) {
      return all.stream()
          .allMatch(each -> isComparable(each) && (each == null || !each.getClass().isArray()));
    } else if (value instanceof Record) {
      return Arrays.stream(value.getClass().getRecordComponents())
          .noneMatch(each -> each.getType().isArray());
    }
    return value == null
        || value.getClass().isArray()
        || ModuleShapes.definesEquals(value.getClass());
  }

  public Object make(@Nullable Object... components) {
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw new Unfit("the constructor of " + raw.getSimpleName() + " threw", e.getCause());
    }
  }
}
