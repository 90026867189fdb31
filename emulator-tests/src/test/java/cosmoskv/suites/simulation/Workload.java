package cosmoskv.suites.simulation;

import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A few rows for clients to fight over. Each workload has a table with indexes, and a side table
 * without any that holds the row {@link #TALLY}.
 */
public enum Workload {
  BANK(Programs::bank, false, false, "a", "b", "c"),
  NAMES(Programs::names, true, false, "a", "b", "c", "d"),
  QUEUE(Programs::queue, false, false, "a", "b", "c", "d", "e"),
  COUNTERS(Programs::counters, false, false, "a", "b"),
  GUARDS(Programs::guards, false, false, "a", "b"),
  MESSAGES(Programs::messages, false, false, "a", "b"),
  LEASES(Programs::leases, true, true, "a", "b", "c"),
  EXPIRING_COUNTERS(Programs::counters, false, true, "a", "b"),
  ANYTHING(Programs::anything, true, false, "a", "b", "c"),
  ANYTHING_EXPIRING(Programs::anything, true, true, "a", "b", "c");

  static final String TALLY = "tally";
  static final Index BY_NAME = Index.uniqueOn("byName", "name");
  static final Index BY_AMOUNT = Index.on("byAmount").sortedBy("amount");

  @SuppressWarnings("ImmutableEnumChecker") // The programs are static methods.
  private final Function<Dice, Action> programs;

  final boolean unique;
  final boolean expiring;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  final List<String> ids;

  final String table = name().toLowerCase(Locale.ROOT);
  private final String side = table + "_side";

  Workload(Function<Dice, Action> programs, boolean unique, boolean expiring, String... ids) {
    this.programs = programs;
    this.unique = unique;
    this.expiring = expiring;
    this.ids = List.of(ids);
  }

  Action action(Dice dice) {
    return programs.apply(dice);
  }

  String tableOf(String id) {
    return id.equals(TALLY) ? side : table;
  }

  /** The first version of the workload's schema. */
  public Schema schema(boolean inline) {
    return schema(1, List.of(BY_AMOUNT), inline ? UnaryOperator.identity() : Index::copied);
  }

  /** A schema with these indexes, beside the unique one. */
  Schema schema(int version, List<Index> indexes, UnaryOperator<Index> storage) {
    List<Index> all = new ArrayList<>(indexes);
    if (unique) {
      all.add(BY_NAME);
    }
    all.replaceAll(storage);
    Table.Builder main = columns(table).indexes(all.toArray(Index[]::new));
    if (expiring) {
      main.retention("until", Duration.ZERO);
    }
    return Schema.of(table, version, main.build(), columns(side).build());
  }

  private static Table.Builder columns(String name) {
    return Table.builder(name)
        .columns(
            Column.string("id"),
            Column.string("name").orNull(),
            Column.integer("amount"),
            Column.counter("hits"),
            Column.integer("until").orNull(),
            Column.string("mark"))
        .key("id");
  }
}
