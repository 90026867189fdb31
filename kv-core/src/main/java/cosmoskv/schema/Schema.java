package cosmoskv.schema;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tables that are versioned and migrated together. An application may run several schemas.
 *
 * @param id names the schema in the database
 * @param version 1 or more, raised with every change
 * @param definitions what layers define, such as totals
 */
public record Schema(String id, int version, List<Table> tables, List<Definition> definitions) {
  /** Refuses a bad id or version, and tables that share a name. */
  public Schema {
    tables = List.copyOf(tables);
    definitions = List.copyOf(definitions);
    require(TableRules.isName(id), id, "its id " + TableRules.NAME_RULE);
    require(!id.equals("engine"), id, "that id is reserved");
    require(version > 0, id, "its version must be 1 or more");
    Set<String> names = new HashSet<>();
    for (Table table : tables) {
      String name = table.name();
      require(names.add(name), id, "table '" + name + "' is given twice");
      require(!name.startsWith("_"), id, "table '" + name + "' starts with _, which is reserved");
    }
    definitions.forEach(each -> require(names.add(each.id()), id, each + " is given twice"));
  }

  /** A schema without definitions. */
  public Schema(String id, int version, List<Table> tables) {
    this(id, version, tables, List.of());
  }

  /** A schema of tables and entities. */
  public static Schema of(String id, int version, TableSource... tables) {
    return new Schema(id, version, Arrays.stream(tables).map(TableSource::table).toList());
  }

  /**
   * Reads a schema file.
   *
   * @throws DatabaseException naming the file and the fault
   */
  public static Schema read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return SchemaJson.read(in);
    } catch (NoSuchFileException e) {
      throw new DatabaseException(Reason.INVALID_SCHEMA, file + ": there is no such file", e);
    } catch (IOException | DatabaseException e) {
      throw new DatabaseException(Reason.INVALID_SCHEMA, file + ": " + e.getMessage(), e);
    }
  }

  /** Reads the text of a schema file. */
  public static Schema parse(String json) {
    return SchemaJson.schema(SchemaJson.tree(json));
  }

  /** The text of a schema file that holds this schema. */
  public String toJson() {
    return SchemaJson.write(this).toString();
  }

  /** The table with this name. */
  public Optional<Table> table(String name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }

  /** The definition with this {@link Definition#id()}. */
  public Optional<Definition> definition(String definitionId) {
    return definitions.stream().filter(each -> each.id().equals(definitionId)).findFirst();
  }

  /** Equal schemas have the same tables, columns, indexes and definitions, in any order. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema that
        && id.equals(that.id)
        && version == that.version
        && Set.copyOf(tables).equals(Set.copyOf(that.tables))
        && Set.copyOf(definitions).equals(Set.copyOf(that.definitions));
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, version);
  }

  private static void require(boolean holds, String id, String fault) {
    if (!holds) {
      throw new DatabaseException(Reason.INVALID_SCHEMA, "Schema '" + id + "': " + fault);
    }
  }
}
