package cosmoskv.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.util.List;
import java.util.function.Predicate;

/** One object of a hand-written JSON file, read strictly, with errors that say where it stands. */
final class Fields {
  private final JsonNode node;
  private final String place;

  /** Refuses anything but an object with no other fields than {@code known}. */
  Fields(JsonNode node, String place, String... known) {
    this.node = node;
    this.place =
        place + (node.path("name").isTextual() ? " '" + node.path("name").textValue() + "'" : "");
    if (!node.isObject()) {
      throw fault("it must be a JSON object");
    }
    for (var field : node.properties()) {
      if (!List.of(known).contains(field.getKey())) {
        throw fault("\"" + field.getKey() + "\" is not one of its fields " + List.of(known));
      }
    }
  }

  /** Where the object stands, such as {@code Table 'orders'}. */
  String place() {
    return place;
  }

  /** Whether the field is there and not null. */
  boolean has(String name) {
    return node.hasNonNull(name);
  }

  /** A field of any kind, which must be there. */
  JsonNode any(String name) {
    return get(name, value -> has(name), "given");
  }

  /** A string, which must be there. */
  String text(String name) {
    return get(name, JsonNode::isTextual, "a string").textValue();
  }

  /** A whole number from {@code least} to {@code most}, which must be there. */
  long whole(String name, long least, long most) {
    Predicate<JsonNode> whole = n -> n.canConvertToExactIntegral() && n.canConvertToLong();
    Predicate<JsonNode> within = n -> n.longValue() >= least && n.longValue() <= most;
    return get(name, whole.and(within), "a whole number from " + least + " to " + most).longValue();
  }

  /** A boolean, false if left out. */
  boolean flag(String name) {
    return has(name) && get(name, JsonNode::isBoolean, "true or false").booleanValue();
  }

  /** An array, empty if left out. */
  List<JsonNode> list(String name) {
    return has(name) ? Lists.newArrayList(get(name, JsonNode::isArray, "an array")) : List.of();
  }

  /** An array of strings, empty if left out. */
  List<String> texts(String name) {
    if (!list(name).stream().allMatch(JsonNode::isTextual)) {
      throw fault("\"" + name + "\" must be an array of strings");
    }
    return list(name).stream().map(JsonNode::textValue).toList();
  }

  /** An error about this object. */
  DatabaseException fault(String fault) {
    return new DatabaseException(Reason.INVALID_SCHEMA, place + ": " + fault);
  }

  private JsonNode get(String name, Predicate<JsonNode> suits, String kind) {
    JsonNode value = node.path(name);
    if (!suits.test(value)) {
      throw fault("\"" + name + "\" " + (value.isMissingNode() ? "is missing" : "must be " + kind));
    }
    return value;
  }
}
