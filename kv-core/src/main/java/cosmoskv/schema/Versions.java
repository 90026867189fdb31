package cosmoskv.schema;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Row;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each version of an entity keeps in its table, by the stored {@link Fact}s. Not API. */
public final class Versions {
  /** The version whose components a row holds; null is 1. No component can have such a name. */
  public static final String VERSION = "@version";

  /** The oldest version that can read the row; null is 1. */
  public static final String OLDEST = "@oldest";

  /** What older releases have changed in the row. See {@link Pending}. */
  public static final String WAS = "@was";

  /** True in a tombstone. Every release honours it, also one that makes none. */
  public static final String DELETED = "@deleted";

  private static final Pattern RETYPED = Pattern.compile("(.+)\\.v(\\d{1,9})");
  private static final CharMatcher STEP = CharMatcher.anyOf(".?[");

  /** By version and path. */
  private final NavigableMap<Integer, NavigableMap<String, Fact>> facts = new TreeMap<>();

  /** By version, the component in each column. */
  private final Map<Integer, Map<String, String>> components = new HashMap<>();

  private final Set<String> columns = new HashSet<>();
  private final int oldest;
  private final int latest;

  Versions(List<Fact> history, Collection<String> columnNames) {
    for (Fact fact : history) {
      facts.computeIfAbsent(fact.version(), first -> new TreeMap<>()).put(fact.path(), fact);
      Map<String, String> own =
          components.computeIfAbsent(fact.version(), first -> new TreeMap<>());
      String component = componentOf(fact);
      if (!component.isEmpty() && !own.containsValue(component)) {
        own.put(columnOf(component, fact.version(), columnNames), component);
      }
    }
    components.values().forEach(own -> columns.addAll(own.keySet()));
    oldest = facts.isEmpty() ? 1 : facts.firstKey();
    latest = facts.isEmpty() ? 1 : facts.lastKey();
  }

  /** The record's component that a fact lies within; empty for the whole record. */
  static String componentOf(Fact fact) {
    int end = STEP.indexIn(fact.path());
    return end < 0 ? fact.path() : fact.path().substring(0, end);
  }

  /** The component of a column: {@code score} for {@code score.v3}, which version 3 retyped. */
  public static String componentOf(String column) {
    return RETYPED.matcher(column).replaceFirst("$1");
  }

  private static String columnOf(String component, int version, Collection<String> columnNames) {
    String column = component;
    int since = 0;
    for (String name : columnNames) {
      Matcher retyped = RETYPED.matcher(name);
      int at =
          retyped.matches() && retyped.group(1).equals(component)
              ? Integer.parseInt(retyped.group(2))
              : 0;
      if (at > since && at <= version) {
        since = at;
        column = name;
      }
    }
    return column;
  }

  /** The version whose components a row holds. */
  public static int of(Row row) {
    return row.get(VERSION) instanceof Long number ? Ints.saturatedCast(number) : 1;
  }

  /** The version from which a row has yet to be upgraded: its own, or that of an older writer. */
  public static int levelOf(Row row) {
    return Pending.of(row).oldest(of(row));
  }

  /** Whether the row stands for a deleted entity. */
  public static boolean isTombstone(Row row) {
    return Boolean.TRUE.equals(row.get(DELETED));
  }

  /** Whether the table is no entity's. */
  public boolean isEmpty() {
    return facts.isEmpty();
  }

  /** The first version. In a stored layout, earlier ones may no longer write. */
  public int oldest() {
    return oldest;
  }

  /** The last version. */
  public int latest() {
    return latest;
  }

  /** The columns of one version's components. */
  public Set<String> columnsOf(int version) {
    return components.getOrDefault(version, Map.of()).keySet();
  }

  /** Whether any version has a component in this column. */
  public boolean has(String column) {
    return columns.contains(column);
  }

  /** The oldest version that has every component that a new row names, and can hold its values. */
  public int oldestFor(Row given) {
    int version = oldest;
    while (version < latest && !holds(version, given)) {
      version++;
    }
    return version;
  }

  private boolean holds(int version, Row given) {
    List<String> named = given.asMap().keySet().stream().filter(this::has).toList();
    try {
      named.forEach(column -> require(version, column, given.get(column)));
    } catch (DatabaseException e) {
      return false;
    }
    return columnsOf(version).containsAll(named);
  }

  /** The oldest version all of whose columns this one still writes. */
  public int oldestReaderOf(int version) {
    int reader = version;
    while (reader > oldest && columnsOf(version).containsAll(columnsOf(reader - 1))) {
      reader--;
    }
    return reader;
  }

  /** The facts of the component in a column, by path. */
  NavigableMap<String, Fact> factsOf(int version, String column) {
    String component = components.getOrDefault(version, Map.of()).get(column);
    return Maps.filterValues(factsOf(version), fact -> componentOf(fact).equals(component));
  }

  NavigableMap<String, Fact> factsOf(int version) {
    return facts.getOrDefault(version, Collections.emptyNavigableMap());
  }

  /** Throws {@link Reason#INVALID_VALUE} unless a version's record can hold a column's value. */
  public void require(int version, String column, @Nullable Object value) {
    String component = components.getOrDefault(version, Map.of()).get(column);
    if (component != null) {
      new ShapeCheck(factsOf(version)).column(component, value);
    }
  }
}
