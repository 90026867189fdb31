package cosmoskv.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import cosmoskv.DatabaseException;
import cosmoskv.Json;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a value against the facts of one version, so that any writer is held to the record's
 * types.
 */
record ShapeCheck(NavigableMap<String, Fact> facts) {
  private static final Set<String> PRIMITIVES =
      Set.of("boolean", "byte", "short", "int", "long", "float", "double");

  private static final Set<String> WHOLE_COLUMNS = Set.of("String", "boolean", "long", "double");

  /** Whether the place holds a primitive, which cannot be null. */
  static boolean isPrimitive(@Nullable Fact fact) {
    return fact != null && !fact.nullable() && PRIMITIVES.contains(fact.type());
  }

  void column(String component, @Nullable Object value) {
    if (value instanceof Json json) {
      check(component, SchemaJson.tree(json.text()));
    } else if (value == null || !isTypedByItsColumn(facts.get(component))) {
      check(component, ValueJson.write(value));
    }
  }

  /** Whether the column's own check leaves nothing to add. */
  private static boolean isTypedByItsColumn(@Nullable Fact fact) {
    TextForm<?> form = fact == null ? null : TextForm.named(fact.type());
    return form != null
        ? form.column() != ColumnType.STRING
        : fact != null && WHOLE_COLUMNS.contains(fact.type());
  }

  private void check(String path, JsonNode node) {
    Fact fact = facts.get(path);
    if (node.isNull() || node.isMissingNode()) {
      require(!isPrimitive(fact), path, "a value");
    } else if (fact != null) {
      check(fact, node);
    } else if (knows(path + "?")) {
      check(path + "?", node);
    } else if (facts.containsKey(path + "[key]")) {
      require(node.isObject(), path, "an object");
      boolean primitive = PRIMITIVES.contains(requireNonNull(facts.get(path + "[key]")).type());
      for (var entry : node.properties()) {
        check(
            path + "[key]",
            primitive ? literal(path, entry.getKey()) : ValueJson.write(entry.getKey()));
        check(path + "[value]", entry.getValue());
      }
    } else {
      String variant =
          node.isObject() && node.size() == 1 ? path + "." + node.fieldNames().next() : "?";
      require(knows(variant), path, "an object whose one field names a variant");
      check(variant, node.elements().next());
    }
  }

  private boolean knows(String path) {
    return facts.containsKey(path)
        || Stream.of(".", "[", "?")
            .anyMatch(
                step -> String.valueOf(facts.ceilingKey(path + step)).startsWith(path + step));
  }

  private static JsonNode literal(String path, String key) {
    try {
      return SchemaJson.tree(key);
    } catch (DatabaseException e) {
      throw Column.fault("'" + path + "' has a key of another type");
    }
  }

  private void check(Fact fact, JsonNode node) {
    String path = fact.path();
    switch (fact.type()) {
      case "jackson" -> {}
      case "recursive" -> check(fact.names().get(0), node);
      case "record" -> {
        if (!node.isObject() || !Iterators.all(node.fieldNames(), fact.names()::contains)) {
          throw lacking(path, "an object with no other fields than " + fact.names());
        }
        fact.names().forEach(name -> check(path + "." + name, node.path(name)));
      }
      case "list", "set" -> {
        require(node.isArray(), path, "a list");
        require(
            fact.type().equals("list") || Sets.newHashSet(node).size() == node.size(),
            path,
            "each value once");
        node.forEach(element -> check(path + "[]", element));
      }
      case "enum" -> {
        if (!node.isTextual() || !fact.names().contains(node.asText())) {
          throw lacking(path, "one of " + fact.names());
        }
      }
      default -> {
        if (!holds(fact.type(), node)) {
          throw lacking(path, "a value of type " + fact.type());
        }
      }
    }
  }

  private static boolean holds(String type, JsonNode node) {
    boolean whole = node.isInt() || node.isLong();
    long number = node.longValue();
    TextForm<?> form = TextForm.named(type);
    if (form != null && node.isTextual()) {
      form.read(node.asText());
    }
    return switch (type) {
      case "boolean" -> node.isBoolean();
      case "byte" -> whole && number == (byte) number;
      case "short" -> whole && number == (short) number;
      case "int" -> whole && number == (int) number;
      case "long" -> whole;
      case "float" -> node.isNumber() && node.doubleValue() == node.floatValue();
      case "double" -> node.isNumber() && Double.isFinite(node.doubleValue());
      default -> node.isTextual();
    };
  }

  private static void require(boolean holds, String path, String wanted) {
    if (!holds) {
      throw lacking(path, wanted);
    }
  }

  private static DatabaseException lacking(String path, String wanted) {
    return Column.fault("the entity's '" + path + "' needs " + wanted);
  }
}
