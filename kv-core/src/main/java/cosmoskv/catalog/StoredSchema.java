package cosmoskv.catalog;

import com.google.common.collect.Lists;
import cosmoskv.schema.Column;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Inheritance;
import cosmoskv.schema.Retention;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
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
 * @param intactSince the earliest version of which no table, column or definition has been dropped.
 *     A name of an earlier one may mean something else by now.
 * @param redatings those that are known, the earliest first
 */
public record StoredSchema(
    Schema schema,
    List<TableLayout> tables,
    List<Definition> kept,
    long generation,
    Work work,
    Map<String, Integer> graves,
    int intactSince,
    List<Redating> redatings) {
  /**
   * What a migration has still to do.
   *
   * @param target the definition whose indexes are being built, or null
   * @param rewrite the tables to go through, each with the revision that all its rows must reach
   *     whatever their entries
   * @param erase the dropped tables that may still have rows
   * @param scrub whether rows may still hold the values of a dropped column
   * @param behind the definitions whose rows a layer must bring in line with those in force
   * @param outwait whether writers must act differently, so that their leases must run out first
   */
  public record Work(
      @Nullable Schema target,
      Map<String, Integer> rewrite,
      List<TableLayout> erase,
      boolean scrub,
      List<Definition> behind,
      boolean outwait) {
    /** Nothing. */
    public static final Work NONE = new Work(null, Map.of(), List.of(), false, List.of(), false);

    /** This work, towards another definition and with other tables to go through. */
    public Work with(@Nullable Schema newTarget, Map<String, Integer> newRewrite) {
      return new Work(newTarget, newRewrite, erase, scrub, behind, outwait);
    }
  }

  /** This state with other layouts and work. */
  public StoredSchema with(List<TableLayout> newTables, Work newWork) {
    return new StoredSchema(
        schema, newTables, kept, generation, newWork, graves, intactSince, redatings);
  }

  /** This state as another generation. */
  public StoredSchema as(long newGeneration, Map<String, Integer> newGraves) {
    return new StoredSchema(
        schema, tables, kept, newGeneration, work, newGraves, intactSince, redatings);
  }

  /** The layout of one table. */
  public Optional<TableLayout> table(String name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst();
  }

  /** This state as it is stored at a time, in place of an earlier one. */
  public StoredSchema storedAt(long now, @Nullable StoredSchema before) {
    return before == null
        ? this
        : new StoredSchema(
            schema,
            tables,
            kept,
            generation,
            work,
            graves,
            intactSince,
            Redating.of(before, this, now));
  }

  /** Code's schema, with what it {@linkplain Inheritance inherits} from this. */
  public Schema resolve(Schema code) {
    Schema target = work.target();
    if (code.version() >= schema.version()) {
      return Inheritance.of(
          code, target != null && target.version() == code.version() ? target : schema);
    }
    return Inheritance.of(
        code,
        schema,
        name ->
            Stream.concat(
                    schema.table(name).stream().flatMap(table -> table.indexes().stream()),
                    // Each has the name that it was built under, which a later one may have taken.
                    table(name).stream()
                        .flatMap(layout -> Lists.reverse(layout.current()).stream())
                        .filter(IndexLayout::ready)
                        .map(IndexLayout::index))
                .toList());
  }

  /** Why code that was built for a schema cannot run on this; empty if it can. */
  public Optional<String> objectionTo(Schema code) {
    Schema wanted = resolve(code);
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
    for (Definition own : wanted.definitions()) {
      if (Stream.concat(schema.definitions().stream(), kept.stream()).noneMatch(own::runsOn)) {
        return Optional.of(fault.formatted(schema.version(), own, wanted.version()));
      }
    }
    return Optional.empty();
  }

  private static boolean serves(Table stored, Table wanted) {
    for (Column column : stored.columns()) {
      Column own = wanted.column(column.name()).orElse(null);
      if (own == null
          ? !column.nullable() && column.fallback() == null
          : own.type() != column.type() || own.multi() != column.multi()) {
        return false;
      }
    }
    return stored.key().equals(wanted.key())
        && wanted.columns().stream().allMatch(own -> stored.column(own.name()).isPresent());
  }

  /**
   * Code that cannot derive a column would write rows that its index or retention misses. So may a
   * version that is given up.
   */
  private static boolean keepsUp(Table wanted, TableLayout stored) {
    Table table = stored.table();
    int own = wanted.versions().latest();
    Stream<String> indexed =
        stored.current().stream().flatMap(life -> life.index().columns().stream());
    Stream<String> used = Stream.concat(indexed, table.retention().map(Retention::column).stream());
    Predicate<String> filled =
        name ->
            wanted.column(name).isPresent() || table.column(name).map(Column::fallback).isPresent();
    return own >= table.versions().oldest()
        && (own >= table.versions().latest() || used.allMatch(filled));
  }
}
