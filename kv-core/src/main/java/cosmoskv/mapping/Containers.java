package cosmoskv.mapping;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The collection and map types that a component may be declared as. */
public final class Containers {
  private Containers() {}

  /** Makes what can stand in a component of this type; null if it is no known list or set. */
  public static @Nullable Supplier<Collection<@Nullable Object>> collection(Class<?> type) {
    if (type == List.class || type == ArrayList.class) {
      return ArrayList::new;
    } else if (type == Set.class || type == HashSet.class || type == LinkedHashSet.class) {
      return LinkedHashSet::new;
    } else if (type == SortedSet.class || type == NavigableSet.class || type == TreeSet.class) {
      return TreeSet::new;
    }
    return null;
  }

  /** Makes what can stand in a component of this type; null if it is no known map. */
  static @Nullable Supplier<Map<Object, @Nullable Object>> map(Class<?> type) {
    if (type == Map.class || type == HashMap.class || type == LinkedHashMap.class) {
      return LinkedHashMap::new;
    } else if (type == SortedMap.class || type == NavigableMap.class || type == TreeMap.class) {
      return TreeMap::new;
    }
    return null;
  }

  public static String kind(Class<?> collection) {
    return Set.class.isAssignableFrom(collection) ? "set" : "list";
  }

  /** Refuses a comparator where the declared type promises an order, as it cannot be stored. */
  public static void requireNaturalOrder(Class<?> declared, Object value) {
    Comparator<?> order =
        SortedSet.class.isAssignableFrom(declared)
            ? ((SortedSet<?>) value).comparator()
            : SortedMap.class.isAssignableFrom(declared)
                ? ((SortedMap<?, ?>) value).comparator()
                : null;
    Unfit.require(
        order == null || order.equals(Comparator.naturalOrder()),
        "a sorted set or map must be in natural order, as its comparator cannot be stored");
  }
}
