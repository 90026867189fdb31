package cosmoskv.schema;

import java.util.List;

/**
 * What the stored rows rely on at one place of one version of an entity.
 *
 * @param version the entity's version
 * @param path the component; empty for the whole record. Within it {@code .} leads to a component
 *     or variant, {@code ?} into an Optional, {@code []} to elements, and {@code [key]} and {@code
 *     [value]} into a map.
 * @param type a scalar's name, {@code enum}, {@code list}, {@code set}, {@code record}, {@code
 *     recursive} or {@code jackson}
 * @param names an enum's constants, a record's components, a class's fields, or the path that a
 *     recursion returns to
 * @param nullable whether a number or boolean is boxed
 */
public record Fact(int version, String path, String type, List<String> names, boolean nullable) {
  /** Sorts the names. */
  public Fact {
    names = names.stream().sorted().toList();
  }

  /**
   * Whether another at this place is this fact, or has only more constants or admits null as well.
   */
  boolean isKeptBy(Fact other) {
    return type.equals(other.type)
        && (other.nullable || !nullable)
        && (type.equals("enum") ? other.names.containsAll(names) : names.equals(other.names));
  }

  /** Whether Jackson maps the value. */
  public boolean isClass() {
    return type.equals("jackson");
  }

  /** Whether it is of a class whose fields were not listed. */
  public boolean isUnrecorded() {
    return isClass() && names.isEmpty();
  }

  String content() {
    return (nullable ? "nullable " : "") + type + (names.isEmpty() ? "" : " " + names);
  }

  @Override
  public String toString() {
    return (path.isEmpty() ? "" : "'" + path + "' as ") + content() + " in version " + version;
  }
}
