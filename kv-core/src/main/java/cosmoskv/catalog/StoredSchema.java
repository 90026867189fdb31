package cosmoskv.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.schema.Index;
import cosmoskv.schema.Retention;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaJson;
import cosmoskv.schema.Table;
import cosmoskv.schema.Upgrade;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings row of one schema.
 *
 * @param schema the definition that the last migration to get that far was given
 * @param tables how its tables are stored. They may hold more than it names: what is kept for the
 *     version before, and what is being built for the next.
 * @param generation counts the changes to this row; the engine's row repeats it
 * @param work what a migration has still to do
 * @param graves the last revision of each table that was dropped. A table that takes the name
 *     starts above it, so that no process mistakes the one's rows for the other's.
 */
public record StoredSchema(
    Schema schema,
    List<TableLayout> tables,
    long generation,
    Work work,
    Map<String, Integer> graves) {
  /**
   * What a migration has still to do.
   *
   * @param target the definition whose indexes are being built, or null
   * @param rewrite the tables to go through, each with the revision that all its rows must reach
   *     whatever their entries
   * @param erase the dropped tables that may still have rows
   * @param scrub whether rows may still hold the values of a dropped column
   */
  public record Work(
      @Nullable Schema target,
      Map<String, Integer> rewrite,
      List<TableLayout> erase,
      boolean scrub) {
    /** Nothing. */
    public static final Work NONE = new Work(null, Map.of(), List.of(), false);
  }

  /** Reads what {@link #toJson} wrote. */
  public static StoredSchema parse(JsonNode node) {
    JsonNode work = node.path("work");
    return new StoredSchema(
        SchemaJson.schema(node.path("schema")),
        layouts(node.path("tables")),
        node.path("generation").asLong(),
        new Work(
            work.has("target") ? SchemaJson.schema(work.path("target")) : null,
            revisions(work.path("rewrite")),
            layouts(work.path("erase")),
            work.path("scrub").asBoolean()),
        revisions(node.path("graves")));
  }

  private static Map<String, Integer> revisions(JsonNode node) {
    Map<String, Integer> revisions = new TreeMap<>();
    node.properties().forEach(entry -> revisions.put(entry.getKey(), entry.getValue().asInt()));
    return revisions;
  }

  private static List<TableLayout> layouts(JsonNode node) {
    List<TableLayout> tables = new ArrayList<>();
    for (JsonNode table : node) {
      List<IndexLayout> indexes = new ArrayList<>();
      for (JsonNode index : table.path("indexes")) {
        indexes.add(
            new IndexLayout(
                SchemaJson.index(index.path("index"), "A stored table"),
                IndexLayout.Storage.valueOf(index.path("storage").asText()),
                index.path("slot").asInt(),
                index.path("since").asInt(),
                index.path("until").asInt(),
                index.path("ready").asBoolean()));
      }
      tables.add(
          new TableLayout(
              SchemaJson.table(table.path("table")),
              table.path("revision").asInt(),
              indexes,
              table.path("mayExpire").asBoolean()));
    }
    return tables;
  }

  /** The value of the settings row. */
  public ObjectNode toJson() {
    ObjectNode node = SchemaJson.MAPPER.createObjectNode().put("generation", generation);
    node.set("schema", SchemaJson.write(schema));
    write(tables, node.putArray("tables"));
    if (!work.equals(Work.NONE)) {
      ObjectNode left = node.putObject("work").put("scrub", work.scrub());
      if (work.target() != null) {
        left.set("target", SchemaJson.write(work.target()));
      }
      work.rewrite().forEach(left.putObject("rewrite")::put);
      write(work.erase(), left.putArray("erase"));
    }
    if (!graves.isEmpty()) {
      graves.forEach(node.putObject("graves")::put);
    }
    return node;
  }

  private static void write(List<TableLayout> tables, ArrayNode list) {
    for (TableLayout layout : tables) {
      ObjectNode table =
          list.addObject().put("revision", layout.revision()).put("mayExpire", layout.mayExpire());
      table.set("table", SchemaJson.write(layout.table()));
      ArrayNode indexes = table.putArray("indexes");
      for (IndexLayout index : layout.indexes()) {
        indexes
            .addObject()
            .put("storage", index.storage().name())
            .put("slot", index.slot())
            .put("since", index.since())
            .put("until", index.until())
            .put("ready", index.ready())
            .set("index", SchemaJson.write(index.index()));
      }
    }
  }

  /** The layout of one table. */
  public Optional<TableLayout> table(String name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }

  /** Why code that was built for {@code wanted} cannot run on this; empty if it can. */
  public Optional<String> objectionTo(Schema wanted) {
    if (schema.version() < wanted.version()) {
      return Optional.of(
          "is at version " + schema.version() + ", and this code needs " + wanted.version());
    } else if (schema.version() == wanted.version() && !schema.equals(wanted)) {
      return Optional.of(
          "differs from this code's schema, though both are version "
              + wanted.version()
              + "; raise the version");
    }
    return wanted.tables().stream()
        .filter(
            table ->
                table(table.name())
                    .filter(layout -> serves(layout.table(), table) && keepsUp(table, layout))
                    .isEmpty())
        .findFirst()
        .map(
            table ->
                "is at version "
                    + schema.version()
                    + ", whose table '"
                    + table.name()
                    + "' no longer suits this code's version "
                    + wanted.version());
  }

  private static boolean serves(Table stored, Table wanted) {
    return stored.key().equals(wanted.key())
        && wanted.columns().stream()
            .allMatch(
                column ->
                    stored
                        .column(column.name())
                        .filter(kept -> kept.type() == column.type())
                        .filter(kept -> kept.multi() == column.multi())
                        .isPresent())
        && stored.columns().stream()
            .allMatch(column -> column.nullable() || wanted.column(column.name()).isPresent());
  }

  /** Code that cannot derive a column would write rows that its index or retention misses. */
  private static boolean keepsUp(Table wanted, TableLayout stored) {
    Stream<String> indexed =
        stored.indexes().stream()
            .filter(life -> life.covers(stored.revision()))
            .flatMap(
                life -> Stream.concat(life.index().eq().stream(), life.index().sort().stream()));
    return !stored.table().notes().contains(Upgrade.NOTE)
        || Stream.concat(indexed, stored.table().retention().map(Retention::column).stream())
            .allMatch(name -> name.equals(Index.STAMP) || wanted.column(name).isPresent());
  }
}
