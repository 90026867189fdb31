package cosmoskv.mapping;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.Module;
import com.google.common.reflect.TypeToken;
import java.io.IOException;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the shape of each type within one entity, or says why it has none. */
public final class Shapes {
  private final @Nullable ModuleShapes modules;
  private final Scalar.Texts texts;
  private final Map<Type, Shape> known = new HashMap<>();

  /** Copies the value at a parser's current token, with its numbers as they are spelt. */
  public interface Copier {
    String copy(JsonParser parser) throws IOException;
  }

  public Shapes(List<Module> modules, Scalar.Texts texts, Copier copier) {
    this.texts = texts;
    this.modules = modules.isEmpty() ? null : new ModuleShapes(modules, copier);
  }

  /** The scalar for a type that has a column to itself or keys a map; null if there is none. */
  public @Nullable Scalar scalar(Type type) {
    return Scalar.of(RecordType.rawClass(type), texts, this::isClaimed);
  }

  private boolean isClaimed(Class<?> type) {
    return modules != null && modules.claim(type);
  }

  public Shape of(Type type) {
    Class<?> raw = RecordType.rawClass(type);
    Scalar scalar = Scalar.builtIn(raw, texts);
    Supplier<Collection<@Nullable Object>> collection = Containers.collection(raw);
    Supplier<Map<Object, @Nullable Object>> map = Containers.map(raw);
    Shape seen = known.get(type);
    if (seen != null) {
      return seen;
    } else if (scalar != null) {
      return new ValueShapes.OfScalar(scalar, raw.isPrimitive());
    } else if (raw == Optional.class) {
      return new ValueShapes.OfOptional(of(optionalContent(type)));
    } else if (collection != null) {
      return new ValueShapes.OfCollection(raw, collection, of(RecordType.argument(type, 0)));
    } else if (raw.isArray()) {
      Type element =
          type instanceof GenericArrayType array
              ? array.getGenericComponentType()
              : raw.getComponentType();
      var list = new ValueShapes.OfCollection(List.class, ArrayList::new, of(element));
      return new ValueShapes.OfArray(raw.getComponentType(), list);
    } else if (map != null) {
      Scalar key = scalar(RecordType.argument(type, 0));
      if (key == null) {
        throw new Unfit("the keys of " + type.getTypeName() + " are not single values");
      }
      return new ValueShapes.OfMap(raw, map, key, of(RecordType.argument(type, 1)));
    } else if (raw.isRecord() && !isClaimed(raw)) {
      var shape = new RecordShapes.OfRecord(new RecordType(type));
      known.put(type, shape);
      shape.resolve(this);
      return shape;
    } else if (raw.isSealed() && raw.isInterface() && !isClaimed(raw)) {
      var shape = new RecordShapes.OfSealed();
      known.put(type, shape);
      addVariants(type, shape);
      return shape;
    }
    Unfit.require(
        raw != Object.class && raw != Class.class && raw != Number.class && raw != Collection.class,
        "a value declared as " + raw.getSimpleName() + " would not come back equal");
    if (modules == null) {
      throw new Unfit(
          type.getTypeName()
              + " is not a built-in type, a record or a sealed interface; pass a Jackson module for it");
    }
    return modules.of(type);
  }

  public static Type optionalContent(Type optional) {
    Type content = RecordType.argument(optional, 0);
    Unfit.require(
        RecordType.rawClass(content) != Optional.class,
        "an Optional within an Optional would not come back equal");
    return content;
  }

  private void addVariants(Type sealed, RecordShapes.OfSealed shape) {
    for (Class<?> variant : RecordType.rawClass(sealed).getPermittedSubclasses()) {
      Type type = variant;
      try {
        type =
            variant.getTypeParameters().length == 0
                ? type
                : TypeToken.of(sealed).getSubtype(variant).getType();
      } catch (IllegalArgumentException e) {
        // No value of the declared type can be of this variant.
        continue;
      }
      if (variant.isSealed() && variant.isInterface()) {
        addVariants(type, shape);
      } else {
        shape.add(variant, of(type));
      }
    }
  }
}
