package cosmoskv.migration;

import com.google.common.collect.Lists;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.catalog.StoredSchema.Work;
import cosmoskv.schema.Column;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Fact;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange;
import cosmoskv.schema.SchemaDiff;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.RangeGuard;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The changes that a migration makes to a stored schema, each noting the work that it leaves. */
public final class Transitions {
  private static final Set<SchemaChange.Kind> DROPS =
      Set.of(
          SchemaChange.Kind.TABLE_DROPPED,
          SchemaChange.Kind.COLUMN_DROPPED,
          SchemaChange.Kind.DEFINITION_DROPPED);

  private Transitions() {}

  /**
   * Starts to build the wanted indexes, and has new upgrade steps tried on the rows of tables with
   * indexes, as are classes whose fields were not recorded. Changes nothing if there is none of
   * these.
   */
  static StoredSchema build(StoredSchema stored, Schema wanted, int slots) {
    StoredSchema next =
        eachTable(stored, wanted, (layout, table) -> Layouts.build(layout, table, slots));
    Work work = next.work();
    Map<String, Integer> rewrite = new TreeMap<>(work.rewrite());
    List<Table> upgraded =
        wanted.tables().stream()
            .filter(table -> hasNewSteps(stored, table) || hasUntriedClass(stored, table))
            .toList();
    upgraded.forEach(table -> rewrite.putIfAbsent(table.name(), 0));
    // What a definition gains starts empty, whatever was stored under its name before.
    List<Definition> grown =
        wanted.definitions().stream()
            .filter(now -> stored.schema().definition(now.id()).filter(now::runsOn).isEmpty())
            .toList();
    return next.equals(stored) && upgraded.isEmpty() && grown.isEmpty()
        ? stored
        : next.with(
            next.tables(),
            new Work(wanted, rewrite, work.erase(), work.scrub(), grown, work.outwait()));
  }

  private static boolean hasNewSteps(StoredSchema stored, Table wanted) {
    return !wanted.indexes().stream().allMatch(wanted::keyServes)
        && stored
            .schema()
            .table(wanted.name())
            .filter(inForce -> wanted.versions().latest() > inForce.versions().latest())
            .isPresent();
  }

  private static boolean hasUntriedClass(StoredSchema stored, Table wanted) {
    return wanted.upgrade().isPresent()
        && stored.schema().table(wanted.name()).stream()
            .flatMap(inForce -> inForce.history().stream())
            .anyMatch(Fact::isUnrecorded);
  }

  /** Gives up the indexes that were being built, and the columns that came with them. */
  public static StoredSchema rollBack(StoredSchema stored) {
    StoredSchema next = narrow(retire(stored));
    return next.with(next.tables(), next.work().with(null, next.work().rewrite()));
  }

  /**
   * Puts the wanted version in force.
   *
   * @param create gives the layout of a new table
   */
  static StoredSchema adopt(
      StoredSchema stored, Schema wanted, Function<Table, TableLayout> create) {
    StoredSchema next = eachTable(stored, wanted, Layouts::adopt);
    List<TableLayout> tables = new ArrayList<>(next.tables());
    wanted.tables().stream()
        .filter(table -> stored.table(table.name()).isEmpty())
        .map(create)
        .forEach(tables::add);
    Work work = next.work();
    List<Definition> kept = new ArrayList<>();
    List<Definition> behind = new ArrayList<>();
    for (Definition old : stored.schema().definitions()) {
      Definition now = wanted.definition(old.id()).orElse(null);
      if (now == null || !old.runsOn(now)) {
        kept.add(old);
      }
      Stream<SchemaChange.Impact> impacts = old.changesTo(now).stream().map(SchemaChange::impact);
      if (now != null && impacts.anyMatch(SchemaChange.Impact.NEEDS_BACKFILL::equals)) {
        behind.add(now);
      }
    }
    boolean outwait =
        work.outwait()
            || wanted.tables().stream().anyMatch(table -> beginsTombstones(stored, table));
    var left = new Work(null, work.rewrite(), work.erase(), work.scrub(), behind, outwait);
    boolean drops =
        SchemaDiff.between(stored.schema(), wanted).changes().stream()
            .anyMatch(change -> DROPS.contains(change.kind()));
    int intactSince = drops ? wanted.version() : next.intactSince();
    return new StoredSchema(
        wanted,
        tables,
        kept,
        next.generation(),
        left,
        next.graves(),
        intactSince,
        next.redatings());
  }

  private static boolean beginsTombstones(StoredSchema stored, Table wanted) {
    return wanted.column(Versions.DELETED).isPresent()
        && stored
            .schema()
            .table(wanted.name())
            .filter(old -> old.column(Versions.DELETED).isEmpty())
            .isPresent();
  }

  /**
   * Drains the indexes and guards that are kept for the previous version, unless the next wants
   * them back.
   */
  static StoredSchema drainKept(StoredSchema stored, Schema wanted) {
    return eachTable(
        stored,
        stored.schema(),
        (layout, declared) ->
            Layouts.drain(
                layout,
                life -> !stays(life, layout, declared, wanted),
                guard -> !stays(guard, declared, wanted)));
  }

  private static boolean stays(RangeGuard guard, Table declared, Schema wanted) {
    return guard.isWantedBy(declared)
        || (wanted.table(declared.name()).filter(guard::isWantedBy).isPresent()
            && guard.eq().stream().allMatch(name -> declared.column(name).isPresent()));
  }

  private static boolean stays(
      IndexLayout life, TableLayout layout, Table declared, Schema wanted) {
    Index index = life.index();
    Predicate<String> used =
        name ->
            index.eq().contains(name) || index.sort().contains(name) || name.equals(index.unless());
    boolean wantedBack =
        wanted
            .table(layout.name())
            .filter(next -> Placement.declares(next, layout, life))
            .isPresent();
    return Placement.declares(declared, layout, life)
        || (wantedBack
            && Layouts.beyond(declared, layout).stream().map(Column::name).noneMatch(used));
  }

  static StoredSchema retire(StoredSchema stored) {
    return eachTable(stored, Layouts::retire);
  }

  /** Changes each table of the version in force. */
  static StoredSchema eachTable(StoredSchema stored, UnaryOperator<TableLayout> change) {
    return eachTable(stored, stored.schema(), (layout, declared) -> change.apply(layout));
  }

  /** Drops the columns, tables and definitions that the version in force does not name. */
  static StoredSchema narrow(StoredSchema stored) {
    StoredSchema next = eachTable(stored, stored.schema(), Layouts::narrow);
    List<TableLayout> tables = new ArrayList<>();
    List<TableLayout> erase = new ArrayList<>(next.work().erase());
    Map<String, Integer> graves = new TreeMap<>(next.graves());
    Map<String, Integer> rewrite = new TreeMap<>(next.work().rewrite());
    for (TableLayout table : next.tables()) {
      if (stored.schema().table(table.name()).isPresent()) {
        tables.add(table);
      } else {
        TableLayout last = Layouts.retire(Layouts.drain(table, life -> true, guard -> true));
        erase.add(last);
        graves.put(table.name(), last.revision());
        rewrite.remove(table.name());
      }
    }
    Work was = next.work();
    List<Definition> behind = Stream.concat(was.behind().stream(), next.kept().stream()).toList();
    var work = new Work(was.target(), rewrite, erase, was.scrub(), behind, was.outwait());
    return new StoredSchema(
        next.schema(),
        tables,
        List.of(),
        next.generation(),
        work,
        graves,
        next.intactSince(),
        next.redatings());
  }

  /** Gives up the earlier versions of the chosen entities, whose rows must then be upgraded. */
  static StoredSchema giveUpVersions(StoredSchema stored, Predicate<Table> chosen) {
    return eachTable(
        stored,
        stored.schema(),
        (layout, declared) ->
            hasOldVersions(layout) && chosen.test(declared)
                ? Layouts.giveUpVersions(layout)
                : layout);
  }

  private static boolean hasOldVersions(TableLayout layout) {
    return layout.table().versions().oldest() < layout.table().versions().latest();
  }

  /**
   * Has the rows rewritten that a store's index cannot count. Changes nothing if that is under way.
   */
  static StoredSchema recount(StoredSchema stored) {
    List<TableLayout> tables = new ArrayList<>(stored.tables());
    Map<String, Integer> rewrite = new TreeMap<>(stored.work().rewrite());
    for (int i = 0; i < tables.size(); i++) {
      TableLayout table = tables.get(i);
      if (table.uncountedBelow() > 0 && !recounts(stored.work(), table)) {
        tables.set(i, table.with(table.table(), table.revision() + 1, table.indexes()));
        rewrite.put(table.name(), table.revision() + 1);
      }
    }
    Work was = stored.work();
    return tables.equals(stored.tables())
        ? stored
        : stored.with(
            tables,
            new Work(was.target(), rewrite, was.erase(), true, was.behind(), was.outwait()));
  }

  /** Only a scrub removes the expired rows too. */
  private static boolean recounts(Work work, TableLayout table) {
    return work.scrub() && work.rewrite().getOrDefault(table.name(), 0) >= table.uncountedBelow();
  }

  /** The schema once a sweep has done all its work. */
  static StoredSchema swept(StoredSchema stored) {
    List<TableLayout> tables = new ArrayList<>(stored.tables());
    tables.replaceAll(
        table -> recounts(stored.work(), table) ? table.withUncountedBelow(0) : table);
    return stored.with(tables, Work.NONE);
  }

  /** What is kept for the previous version's code, in words. */
  public static List<String> kept(StoredSchema stored) {
    List<String> kept = new ArrayList<>();
    for (TableLayout layout : stored.tables()) {
      String table = "table '" + layout.name() + "'";
      Table declared = stored.schema().table(layout.name()).orElse(null);
      if (declared == null) {
        kept.add(table);
        continue;
      }
      if (stored.work().target() == null) {
        Layouts.beyond(declared, layout)
            .forEach(column -> kept.add("column '" + column.name() + "' of " + table));
      }
      layout.current().stream()
          .filter(life -> life.ready() && !Placement.declares(declared, layout, life))
          .forEach(life -> kept.add("index '" + life.name() + "' of " + table));
      layout.guards().stream()
          .filter(guard -> guard.ready() && !guard.isWantedBy(declared))
          .forEach(guard -> kept.add(describe(guard, layout)));
    }
    stored.kept().forEach(definition -> kept.add("the earlier definition of " + definition));
    return kept;
  }

  /** What layers have to do, in words. */
  public static List<String> behind(StoredSchema stored) {
    Predicate<Definition> inForce = each -> stored.schema().definitions().contains(each);
    return Lists.transform(
        stored.work().behind(),
        each ->
            (inForce.test(each) ? "update the rows of " : "erase what is not in force of ") + each);
  }

  /** The indexes and guards that are building or draining, in words. */
  public static List<String> unread(StoredSchema stored) {
    List<String> unread = new ArrayList<>();
    for (TableLayout layout : stored.tables()) {
      for (IndexLayout life : layout.current()) {
        if (!life.ready()) {
          String kind = life.index().unique() ? "unique " : life.slot() >= 0 ? "inline " : "";
          unread.add(kind + "index '" + life.name() + "' of table '" + layout.name() + "'");
        }
      }
      layout.guards().stream()
          .filter(guard -> !guard.ready())
          .forEach(guard -> unread.add(describe(guard, layout)));
    }
    return unread;
  }

  private static String describe(RangeGuard guard, TableLayout layout) {
    return "the guard on " + guard.eq() + " of table '" + layout.name() + "'";
  }

  /** Changes the stored tables that {@code definitions} has, and notes whose rows must follow. */
  private static StoredSchema eachTable(
      StoredSchema stored, Schema definitions, BiFunction<TableLayout, Table, TableLayout> change) {
    List<TableLayout> tables = new ArrayList<>();
    Map<String, Integer> rewrite = new TreeMap<>(stored.work().rewrite());
    boolean scrub = stored.work().scrub();
    for (TableLayout before : stored.tables()) {
      Optional<Table> definition = definitions.table(before.name());
      TableLayout after = definition.isPresent() ? change.apply(before, definition.get()) : before;
      tables.add(after);
      boolean narrowed =
          !Layouts.beyond(after.table(), before).isEmpty()
              || after.table().versions().oldest() > before.table().versions().oldest();
      scrub |= narrowed;
      if (narrowed || !after.table().retention().equals(before.table().retention())) {
        rewrite.put(after.name(), after.revision());
      } else if (after.indexes().stream()
          .anyMatch(life -> life.covers(before.revision()) != life.covers(after.revision()))) {
        rewrite.putIfAbsent(after.name(), 0);
      }
    }
    Work was = stored.work();
    return stored.with(
        tables, new Work(was.target(), rewrite, was.erase(), scrub, was.behind(), was.outwait()));
  }
}
