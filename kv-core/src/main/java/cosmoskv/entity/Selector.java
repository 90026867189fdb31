package cosmoskv.entity;

import com.google.common.primitives.Primitives;
import cosmoskv.mapping.RecordType;
import cosmoskv.mapping.Unfit;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Components by name, before they are looked up in an entity.
 *
 * @param names the components, in order
 * @param keyRecord the record that callers give their values in, or null for one bare value
 * @param each whether the one component is a list, of which callers give one element
 */
record Selector(List<String> names, @Nullable RecordType keyRecord, boolean each) {
  static final Selector NONE = new Selector(List.of(), null, false);

  /** See {@link Component#named}. */
  record Named<T, V>(String name) implements Component<T, V> {
    @Override
    @SuppressWarnings("unchecked")
    public @Nullable V of(T record) {
      return Faults.defining(
              "Component '" + name + "'",
              () -> {
                var type = new RecordType(record.getClass());
                Unfit.require(type.names().contains(name), "the record has only " + type.names());
                return Optional.ofNullable((V) type.get(record, type.names().indexOf(name)));
              })
          .orElse(null);
    }
  }

  static Selector of(Component<?, ?> accessor, boolean each) {
    String name = accessor instanceof Named<?, ?> named ? named.name() : nameOf(accessor);
    return new Selector(List.of(name), null, each);
  }

  private static String nameOf(Component<?, ?> accessor) {
    SerializedLambda reference;
    try {
      Method describe = accessor.getClass().getDeclaredMethod("writeReplace");
      Class<?> type = accessor.getClass();
      Unfit.require(
          describe.trySetAccessible(),
          type.getModule() + " must open package " + type.getPackageName());
      reference = (SerializedLambda) describe.invoke(accessor);
    } catch (ReflectiveOperationException e) {
      throw notAReference();
    }
    int kind = reference.getImplMethodKind();
    if ((kind != MethodHandleInfo.REF_invokeVirtual && kind != MethodHandleInfo.REF_invokeInterface)
        || reference.getCapturedArgCount() > 0) {
      return KotlinProperties.nameOf(accessor, reference).orElseThrow(Selector::notAReference);
    }
    return reference.getImplMethodName();
  }

  static Selector of(Class<?> keyRecord) {
    var type = new RecordType(keyRecord);
    Unfit.require(!type.names().isEmpty(), keyRecord.getSimpleName() + " has no components");
    return new Selector(type.names(), type, false);
  }

  /** These components and then the other's. Callers cannot give values for such a chain. */
  Selector then(Selector other) {
    Unfit.require(
        names.isEmpty() || (keyRecord == null && other.keyRecord == null),
        "name all the sort components in one record, or each by itself");
    return names.isEmpty()
        ? other
        : new Selector(Stream.concat(names.stream(), other.names.stream()).toList(), null, false);
  }

  private static Unfit notAReference() {
    return new Unfit(
        "name the component by a reference to its accessor, such as User::email, not by a lambda. Where the language cannot, write Component.named(\"email\")");
  }

  Tuple bind(Class<?> entity, List<Field> fields) {
    List<String> all = fields.stream().map(Field::name).toList();
    List<Integer> positions = new ArrayList<>();
    for (String name : names) {
      int position = all.indexOf(name);
      Unfit.require(
          position >= 0,
          "'" + name + "' is not a component of " + entity.getSimpleName() + ", which has " + all);
      Field field = fields.get(position);
      String json =
          "'%s' is stored as JSON, which has no order, so no key or access pattern can use it. For several components, give a key record that names them";
      Unfit.require(!field.isJson(), json.formatted(name));
      if (keyRecord == null) {
        Unfit.require(
            field.isMulti() == each,
            "'" + name + "' is a list or set, which only Group.each and Unique.each take");
      } else {
        Class<?> given = Primitives.wrap(RecordType.rawClass(keyRecord.type(positions.size())));
        String part = keyRecord.raw().getSimpleName() + "." + name;
        String type =
            field.element().getSimpleName()
                + (field.isMulti()
                    ? ": declare the type of one element of the list or set in "
                    : ", as in ")
                + entity.getSimpleName();
        Unfit.require(given == field.element(), part + " must be of type " + type);
      }
      positions.add(position);
    }
    return new Tuple(this, positions, positions.stream().map(fields::get).toList());
  }
}
