package cosmoskv.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Index;
import cosmoskv.schema.Retention;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaJson;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.StorageLayout;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings row of one schema.
 *
 * @param schema the definition that the last migration to get that far was given
 * @param tables how its tables are stored. They may hold more than it names: what is kept for the
 *     version before, and what is being built for the next.
 * @param kept the previous version's definitions, where its code cannot run on the present ones
 * @param generation counts the changes to this row; the engine's row repeats it
 * @param work what a migration has still to do
 * @param graves the last revision of each table that was dropped. A table that takes the name
 *     starts above it, so that no process mistakes the one's rows for the other's.
 */
public record StoredSchema(
    Schema schema,
    List<TableLayout> tables,
    List<Definition> kept,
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
   * @param behind the ids of the definitions whose rows a layer must bring in line
   */
  public record Work(
      @Nullable Schema target,
      Map<String, Integer> rewrite,
      List<TableLayout> erase,
      boolean scrub,
      Set<String> behind) {
    /** Nothing. */
    public static final Work NONE = new Work(null, Map.of(), List.of(), false, Set.of());

    /** This work, towards another definition and with other tables to go through. */
    public Work with(@Nullable Schema newTarget, Map<String, Integer> newRewrite) {
      return new Work(newTarget, newRewrite, erase, scrub, behind);
    }
  }

  /** Reads what {@link #toJson} wrote, in this or an earlier format. */
  public static StoredSchema parse(JsonNode node) {
    Schema schema = SchemaJson.schema(node.path("schema"));
    JsonNode work = node.path("work");
    Schema target = work.has("target") ? SchemaJson.schema(work.path("target")) : null;
    List<TableLayout> tables = layouts(node.path("tables"));
    List<TableLayout> erase = layouts(work.path("erase"));
    Map<String, Integer> rewrite = revisions(work.path("rewrite"));
    List<Definition> kept = new ArrayList<>();
    node.path("kept").forEach(definition -> kept.add(SchemaJson.definition(definition)));
    Set<String> behind = new TreeSet<>();
    work.path("behind").forEach(id -> behind.add(id.asText()));

    // Format 1 kept definitions as empty tables, and had a layer's work follow their rewrite.
    erase.removeIf(table -> SchemaJson.definitionIn(schema.id(), table.table()).isPresent());
    for (TableLayout table : List.copyOf(tables)) {
      Definition stored = SchemaJson.definitionIn(schema.id(), table.table()).orElse(null);
      if (stored != null) {
        tables.remove(table);
        if (rewrite.remove(table.name()) != null) {
          behind.add(stored.id());
        }
        if (!schema.definitions().contains(stored)) {
          kept.add(stored);
        }
      }
    }
    var left = new Work(target, rewrite, erase, work.path("scrub").asBoolean(), behind);
    return new StoredSchema(
        schema,
        tables,
        kept,
        node.path("generation").asLong(),
        left,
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
    ObjectNode node = SchemaJson.MAPPER.createObjectNode();
    node.put("format", StorageLayout.FORMAT).put("generation", generation);
    node.set("schema", SchemaJson.write(schema));
    write(tables, node.putArray("tables"));
    kept.forEach(definition -> node.withArrayProperty("kept").add(SchemaJson.write(definition)));
    if (!work.equals(Work.NONE)) {
      ObjectNode left = node.putObject("work").put("scrub", work.scrub());
      if (work.target() != null) {
        left.set("target", SchemaJson.write(work.target()));
      }
      work.rewrite().forEach(left.putObject("rewrite")::put);
      write(work.erase(), left.putArray("erase"));
      work.behind().forEach(left.putArray("behind")::add);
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

  /** This state with other layouts and work. */
  public StoredSchema with(List<TableLayout> newTables, Work newWork) {
    return new StoredSchema(schema, newTables, kept, generation, newWork, graves);
  }

  /** The definitions in force whose rows a layer must bring in line. */
  public List<Definition> behind() {
    return schema.definitions().stream().filter(each -> work.behind().contains(each.id())).toList();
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
    String fault = "is at version %s, whose %s no longer suits this code's version %s";
    for (Table table : wanted.tables()) {
      TableLayout layout = table(table.name()).orElse(null);
      if (layout == null || !serves(layout.table(), table) || !keepsUp(table, layout)) {
        return Optional.of(
            fault.formatted(schema.version(), "table '" + table.name() + "'", wanted.version()));
      }
    }
    return wanted.definitions().stream()
        .filter(
            own ->
                Stream.concat(schema.definitions().stream(), kept.stream()).noneMatch(own::runsOn))
        .findFirst()
        .map(own -> fault.formatted(schema.version(), own, wanted.version()));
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
        stored.current().stream()
            .flatMap(
                life -> Stream.concat(life.index().eq().stream(), life.index().sort().stream()));
    return !stored.table().hasEvolved()
        || Stream.concat(indexed, stored.table().retention().map(Retention::column).stream())
            .allMatch(name -> name.equals(Index.STAMP) || wanted.column(name).isPresent());
  }
}
