package cosmoskv.schema;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** The JSON form of schemas, in schema files and in the settings rows. Not API. */
public final class SchemaJson {
  /** Refuses repeated fields, and anything after the document. */
  public static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** The flags by which an index asks for a storage. */
  private static final ImmutableMap<String, Index.Storage> STORAGES =
      ImmutableMap.of(
          "inline",
          Index.Storage.INLINE,
          "copied",
          Index.Storage.COPIED,
          "keyOnly",
          Index.Storage.KEY_ONLY);

  private SchemaJson() {}

  /** A new, empty JSON object. */
  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** Reads a schema file's bytes. */
  public static Schema read(InputStream in) throws IOException {
    try {
      return schema(MAPPER.readTree(in));
    } catch (JsonProcessingException e) {
      throw notJson(e);
    }
  }

  /** Reads any JSON text. */
  public static JsonNode tree(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw notJson(e);
    }
  }

  private static DatabaseException notJson(JsonProcessingException e) {
    JsonLocation at = e.getLocation();
    String place = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    return new DatabaseException(
        Reason.INVALID_SCHEMA, "Not JSON" + place + ": " + Json.faultOf(e), e);
  }

  /** The schema in a JSON object. */
  public static Schema schema(JsonNode node) {
    Json.requireJackson();
    var fields = new Fields(node, "The schema", "id", "version", "tables", "definitions");
    fields.any("tables");
    String id = fields.text("id");
    List<Table> tables = new ArrayList<>();
    List<Definition> definitions =
        new ArrayList<>(fields.list("definitions").stream().map(SchemaJson::definition).toList());
    for (Table table : fields.list("tables").stream().map(SchemaJson::table).toList()) {
      Format1.definition(id, table).ifPresentOrElse(definitions::add, () -> tables.add(table));
    }
    return new Schema(id, (int) fields.whole("version", 1, Integer.MAX_VALUE), tables, definitions);
  }

  /** The definition in a JSON object. */
  public static Definition definition(JsonNode node) {
    var fields = new Fields(node, "Definition", "kind", "name", "data");
    return new Definition(fields.text("kind"), fields.text("name"), fields.any("data"));
  }

  private static Fact fact(JsonNode node, String place) {
    var fields =
        new Fields(node, place + ", history", "version", "path", "type", "names", "nullable");
    int version = (int) fields.whole("version", 1, Integer.MAX_VALUE);
    List<String> names = fields.texts("names");
    return new Fact(
        version, fields.text("path"), fields.text("type"), names, fields.flag("nullable"));
  }

  /** The table in a JSON object. */
  public static Table table(JsonNode node) {
    var fields =
        new Fields(
            node,
            "Table",
            "name",
            "columns",
            "key",
            "indexes",
            "retention",
            "history",
            "notes",
            "label",
            "standIns");
    Table.Builder table =
        Table.builder(fields.text("name")).key(fields.texts("key").toArray(String[]::new));
    for (JsonNode column : fields.list("columns")) {
      table.columns(column(column, fields.place()));
      if (column.hasNonNull("label")) {
        table.label(column.path("name").asText(), column.path("label").asText());
      }
    }
    table.label(fields.text(fields.has("label") ? "label" : "name"));
    node.path("standIns")
        .properties()
        .forEach(each -> table.standIn(each.getKey(), each.getValue()));
    fields.list("indexes").forEach(index -> table.indexes(index(index, fields.place())));
    if (fields.has("retention")) {
      var retention =
          new Fields(fields.any("retention"), fields.place() + ", retention", "column", "ms");
      table.retention(
          retention.text("column"), Duration.ofMillis(retention.whole("ms", 0, Long.MAX_VALUE)));
    }
    List<Fact> history = new ArrayList<>(Format1.history(fields.texts("notes")));
    fields.list("history").forEach(fact -> history.add(fact(fact, fields.place())));
    Table read = table.history(history).build();
    return fields.has("notes") && !history.isEmpty() ? Format1.typed(read, history) : read;
  }

  private static Column column(JsonNode node, String place) {
    var fields =
        new Fields(
            node,
            place + ", column",
            "name",
            "type",
            "nullable",
            "multi",
            "counter",
            "maxLength",
            "constants",
            "default",
            "label");
    String type = fields.text("type");
    ColumnType known =
        Maps.uniqueIndex(List.of(ColumnType.values()), ColumnType::toString).get(type);
    if (known == null) {
      throw fields.fault("type \"" + type + "\" is not one of " + List.of(ColumnType.values()));
    }
    int maxLength =
        fields.has("maxLength") ? (int) fields.whole("maxLength", 1, Integer.MAX_VALUE) : 0;
    boolean nullable = fields.flag("nullable");
    var column =
        new Column(
            fields.text("name"),
            known,
            nullable,
            fields.flag("multi"),
            fields.flag("counter"),
            maxLength,
            fields.texts("constants"),
            null);
    return fields.has("default")
        ? column.withDefault(literal(column, fields.any("default")))
        : column;
  }

  /** A hand-written value, for its column to check. */
  static Object literal(Column column, JsonNode node) {
    if (column.multi() && node.isArray()) {
      return Streams.stream(node)
          .map(element -> literal(Column.of(column.name(), column.type()), element))
          .toList();
    } else if (column.type() == ColumnType.JSON) {
      return new Json(node.isTextual() ? node.asText() : node.toString());
    } else if (node.isNumber()) {
      if (node.isDouble() && column.type() != ColumnType.NUMBER) {
        String fault =
            "Column '%s': write a default with a fraction as a string, which keeps its digits";
        throw new DatabaseException(Reason.INVALID_SCHEMA, fault.formatted(column.name()));
      }
      return node.numberValue();
    }
    return node.isBoolean()
        ? (Object) node.booleanValue()
        : node.isTextual() ? node.asText() : node;
  }

  /** The index in a JSON object; {@code place} starts its error messages. */
  public static Index index(JsonNode node, String place) {
    var fields =
        new Fields(
            node,
            place + ", index",
            "name",
            "eq",
            "sort",
            "unique",
            "inline",
            "copied",
            "keyOnly",
            "unless",
            "ignoreCase",
            "asEncoded",
            "guarded");
    List<String> asked = STORAGES.keySet().stream().filter(fields::flag).toList();
    if (asked.size() > 1) {
      throw fields.fault("only one of " + asked + " can be true");
    }
    return new Index(
        fields.text("name"),
        fields.texts("eq"),
        fields.texts("sort"),
        fields.flag("unique"),
        asked.stream().map(STORAGES::get).findFirst().orElse(Index.Storage.AUTOMATIC),
        fields.has("unless") ? fields.text("unless") : null,
        casing(fields.flag("ignoreCase"), fields.flag("asEncoded")),
        fields.flag("guarded"));
  }

  /** What these two fields of an index or a guard stand for. */
  public static Index.Casing casing(boolean ignoreCase, boolean asEncoded) {
    return !ignoreCase
        ? Index.Casing.EXACT
        : asEncoded ? Index.Casing.BLIND_AS_ENCODED : Index.Casing.BLIND;
  }

  /** A schema as a JSON object. */
  public static ObjectNode write(Schema schema) {
    ObjectNode node = object().put("id", schema.id()).put("version", schema.version());
    schema.tables().stream().map(SchemaJson::write).forEach(node.putArray("tables")::add);
    schema.definitions().forEach(each -> node.withArray("/definitions").add(write(each)));
    return node;
  }

  /** A definition as a JSON object. */
  public static ObjectNode write(Definition definition) {
    ObjectNode node = object().put("kind", definition.kind());
    return node.put("name", definition.name()).set("data", definition.data());
  }

  /** A table as a JSON object. */
  public static ObjectNode write(Table table) {
    ObjectNode node = object().put("name", table.name());
    if (!table.label().equals(table.name())) {
      node.put("label", table.label());
    }
    ArrayNode columns = node.putArray("columns");
    for (Column column : table.columns()) {
      String label = table.labelOf(column.name());
      columns.add(label.equals(column.name()) ? write(column) : write(column).put("label", label));
    }
    new TreeMap<>(table.standIns())
        .forEach((column, value) -> node.withObject("/standIns").set(column, value));
    table.key().forEach(node.putArray("key")::add);
    node.putArray("indexes").addAll(table.indexes().stream().map(SchemaJson::write).toList());
    Retention kept = table.retention().orElse(null);
    if (kept != null) {
      node.putObject("retention")
          .put("column", kept.column())
          .put("ms", kept.duration().toMillis());
    }
    for (Fact fact : table.history()) {
      ObjectNode written = node.withArray("/history").addObject();
      written.put("version", fact.version()).put("path", fact.path()).put("type", fact.type());
      fact.names().forEach(name -> written.withArray("/names").add(name));
      flag(written, "nullable", fact.nullable());
    }
    return node;
  }

  /** An index as a JSON object. */
  public static ObjectNode write(Index index) {
    ObjectNode node = object().put("name", index.name());
    index.eq().forEach(node.putArray("eq")::add);
    index.sort().forEach(node.putArray("sort")::add);
    flag(node, "unique", index.unique());
    STORAGES.forEach((name, storage) -> flag(node, name, index.storage() == storage));
    flag(node, "ignoreCase", index.ignoreCase());
    flag(node, "asEncoded", index.casing() == Index.Casing.BLIND_AS_ENCODED);
    flag(node, "guarded", index.isGuarded());
    return index.unless() == null ? node : node.put("unless", index.unless());
  }

  private static ObjectNode write(Column column) {
    ObjectNode node = object().put("name", column.name()).put("type", column.type().toString());
    flag(node, "nullable", column.nullable());
    flag(node, "multi", column.multi());
    flag(node, "counter", column.counter());
    column.constants().forEach(constant -> node.withArray("/constants").add(constant));
    if (column.fallback() != null) {
      node.set("default", ValueJson.write(column.fallback()));
    }
    return column.maxLength() == 0 ? node : node.put("maxLength", column.maxLength());
  }

  private static void flag(ObjectNode node, String name, boolean set) {
    if (set) {
      node.put(name, true);
    }
  }
}
