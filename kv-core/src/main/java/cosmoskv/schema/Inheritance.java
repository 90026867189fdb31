package cosmoskv.schema;

import cosmoskv.schema.Index.Casing;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What code's schema takes over from a stored one, since the code cannot say it: how a stored index
 * compares accents, and that the fields of a class were not recorded. Not API.
 */
public final class Inheritance {
  private Inheritance() {}

  /** The schema as it stands beside a stored one. */
  public static Schema of(Schema wanted, Schema stored) {
    return of(wanted, stored, name -> stored.table(name).map(Table::indexes).orElse(List.of()));
  }

  /** The same, where {@code indexes} gives the stored ones of each table. */
  public static Schema of(Schema wanted, Schema stored, Function<String, List<Index>> indexes) {
    boolean newer = wanted.version() > stored.version();
    List<Table> tables =
        wanted.tables().stream()
            .map(
                table -> {
                  List<Index> old = indexes.apply(table.name());
                  List<Fact> facts =
                      stored
                          .table(table.name())
                          .filter(any -> !newer)
                          .map(Table::history)
                          .orElse(List.of());
                  return table.with(
                      table.indexes().stream()
                          .map(index -> inherit(index, old, table, newer))
                          .toList(),
                      table.history().stream().map(fact -> inherit(fact, facts)).toList());
                })
            .toList();
    return new Schema(wanted.id(), wanted.version(), tables, wanted.definitions());
  }

  /** An index continues one that it keeps or renames. One that is added beside it is new. */
  private static Index inherit(Index index, List<Index> stored, Table table, boolean newer) {
    Optional<Casing> casing =
        stored.stream()
            .filter(old -> old.ignoreCase() && index.ignoreCase())
            .filter(old -> old.answersLike(index.comparing(old.casing())))
            .filter(
                old ->
                    !newer || old.name().equals(index.name()) || table.index(old.name()).isEmpty())
            .min(Comparator.comparing(old -> !old.name().equals(index.name())))
            .map(Index::casing);
    return casing.map(index::comparing).orElse(index);
  }

  private static Fact inherit(Fact fact, List<Fact> stored) {
    return !fact.isClass()
        ? fact
        : stored.stream()
            .filter(old -> old.version() == fact.version() && old.path().equals(fact.path()))
            .filter(old -> old.isClass() && (old.isUnrecorded() || fact.isUnrecorded()))
            .findFirst()
            .orElse(fact);
  }
}
