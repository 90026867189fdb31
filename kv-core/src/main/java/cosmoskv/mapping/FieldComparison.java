package cosmoskv.mapping;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a value with what Jackson has read back, field by field, because a class's {@code
 * equals} may go by an id alone.
 */
final class FieldComparison {
  private final ObjectMapper mapper;
  private final Set<Object> open = Sets.newIdentityHashSet();

  FieldComparison(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  /** Throws if the two differ, and names the field by its path. */
  void require(String path, @Nullable Object value, @Nullable Object back) {
    if (value == null || back == null) {
      require(path, value == null && back == null);
    } else if (value != back && open.add(value)) {
      compare(path, value, back);
      open.remove(value);
    }
  }

  private static void require(String path, boolean same) {
    if (!same) {
      throw new Unfit(
          path
              + " would not come back equal. Have Jackson write and read it, or make a field that is not to be kept transient, in its class or in a mix-in");
    }
  }

  private void compare(String path, Object value, Object back) {
    Class<?> type = value.getClass();
    Unfit.require(orderOf(value).equals(orderOf(back)), path + " would lose its comparator");
    if (value instanceof Optional<?> a && back instanceof Optional<?> b) {
      require(path, a.orElse(null), b.orElse(null));
    } else if (value instanceof Map<?, ?> a && back instanceof Map<?, ?> b) {
      requireSameElements(path, a.keySet(), b.keySet());
      Map<Object, @Nullable Object> partners = new HashMap<>();
      b.forEach((key, each) -> partners.put(identity(key), each));
      a.forEach((key, each) -> require(path + "[]", each, partners.get(identity(key))));
    } else if (value instanceof Collection<?> a && back instanceof Collection<?> b) {
      Unfit.require(
          a instanceof Set == b instanceof Set,
          path + " would come back as another kind of collection. Declare it as a Set or a List");
      requireSameElements(path, a, b);
    } else if (type.isArray() && back.getClass().isArray()) {
      requireSameElements(path, elements(value), elements(back));
    } else if (value instanceof Enum || ClassFields.isOpaque(type)) {
      require(path, identity(value).equals(identity(back)));
    } else if (type != back.getClass()) {
      // Two implementations of one interface may be the same value; a subclass and its base not.
      require(path, !back.getClass().isInstance(value) && value.equals(back));
    }
    if (type == back.getClass() && !(value instanceof Enum)) {
      compareFields(path, value, back);
    }
  }

  /** The class of a sorted collection's comparator, which no JSON holds. */
  private static Optional<Class<?>> orderOf(Object value) {
    Comparator<?> order = null;
    if (value instanceof SortedMap<?, ?> map) {
      order = map.comparator();
    } else if (value instanceof SortedSet<?> set) {
      order = set.comparator();
    } else if (value instanceof PriorityQueue<?> queue) {
      order = queue.comparator();
    } else if (value instanceof Map<?, ?> map) {
      return orderOf(map.keySet());
    } else if (value instanceof Set<?> set) {
      // An unmodifiable view hides its class, but not this.
      Spliterator<?> elements = set.spliterator();
      order = elements.hasCharacteristics(Spliterator.SORTED) ? elements.getComparator() : null;
    }
    return order == null || order.equals(Comparator.naturalOrder())
        ? Optional.empty()
        : Optional.of(order.getClass());
  }

  /** A mix-in can make a field transient in a class that the application cannot change. */
  private boolean isKept(Class<?> owner, Field field) {
    return Stream.of(owner, field.getDeclaringClass())
        .flatMap(type -> Stream.ofNullable(mapper.findMixInClassFor(type)))
        .flatMap(mixIn -> Arrays.stream(mixIn.getDeclaredFields()))
        .noneMatch(
            each ->
                each.getName().equals(field.getName())
                    && Modifier.isTransient(each.getModifiers()));
  }

  @SuppressWarnings("ReturnValueIgnored") // A class may keep its hash code in a field.
  private void compareFields(String path, Object value, Object back) {
    List<Field> fields =
        ClassFields.of(value.getClass()).stream()
            .filter(field -> isKept(value.getClass(), field))
            .toList();
    if (!fields.isEmpty()) {
      value.hashCode();
      back.hashCode();
    }
    for (Field field : fields) {
      try {
        require(path + "." + field.getName(), field.get(value), field.get(back));
      } catch (IllegalAccessException e) {
        throw new AssertionError("Only accessible fields are listed", e);
      }
    }
  }

  private void requireSameElements(String path, Collection<?> values, Collection<?> backs) {
    require(path, values.size() == backs.size());
    if (values instanceof Set) {
      Map<Object, @Nullable Object> partners = new HashMap<>();
      backs.forEach(each -> partners.put(identity(each), each));
      for (Object each : values) {
        // Without a partner, another element shows which field was lost.
        require(path + "[]", each, partners.getOrDefault(identity(each), backs.iterator().next()));
      }
    } else {
      Iterator<?> next = backs.iterator();
      values.forEach(each -> require(path + "[]", each, next.next()));
    }
  }

  private static List<Object> elements(Object array) {
    List<Object> all = new ArrayList<>();
    IntStream.range(0, Array.getLength(array)).forEach(i -> all.add(Array.get(array, i)));
    return all;
  }

  /** What tells a value from others: itself if its class defines equality, or else its JSON. */
  private Object identity(@Nullable Object value) {
    if (value != null && ModuleShapes.definesEquals(value.getClass())) {
      return value;
    }
    try {
      return List.of(mapper.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      // Such as a lock, which holds no data.
      return List.of();
    }
  }
}
