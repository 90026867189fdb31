package cosmoskv.cli;

import static java.util.Objects.requireNonNull;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index.Casing;
import cosmoskv.schema.Table;
import cosmoskv.schema.Versions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which {@code query} and {@code export} filter, count and print their rows. */
final class RowChoice {
  @Option(
      names = "--where",
      paramLabel = "COLUMN=VALUE",
      order = 80,
      parameterConsumer = AnyText.class,
      description =
          "Only the rows with this value; for a list, with this element. Repeat it for rows that meet them all. The others are read and paid for too.")
  List<String> where = new ArrayList<>();

  @Option(
      names = "--count",
      order = 81,
      description = "Print only the number of rows, without tombstones.")
  boolean count;

  @Mixin Format format = new Format();

  void check() {
    if (count && format.isGiven()) {
      throw Failure.wrongCall("--count prints one number, so it takes no --format");
    }
  }

  /** Prints the chosen rows of a query, or their number. */
  void print(Database database, Table table, Query query, Console console) {
    Supplier<String> hint = () -> OtherPartitions.withRowsOf(database, table.name());
    format.applyToRows(console);
    Query chosen = query;
    boolean liveOnly = true;
    for (String condition : where) {
      Map<String, Column> names = namesOf(table);
      // A name may hold the sign too, so the longest one that starts the condition is meant.
      String name =
          names.keySet().stream()
              .filter(each -> condition.startsWith(each + "="))
              .max(Comparator.comparing(String::length))
              .orElseThrow(
                  () ->
                      Failure.wrongCall(
                          "--where takes COLUMN=VALUE, and '%s' starts with none of the columns %s"
                              .formatted(condition, names.keySet())));
      Column column = requireNonNull(names.get(name));
      String text = condition.substring(name.length() + 1);
      chosen = chosen.where(holds(table, column, text));
      liveOnly &= !column.name().equals(Versions.DELETED);
    }
    if (!count) {
      console.printRows(table, database.stream(chosen), hint);
      return;
    }
    long rows = database.count(liveOnly ? chosen.skipping(Versions.DELETED) : chosen);
    console.out().line(Long.toString(rows));
    console.finish(Console.count(rows, "row") + " counted" + (rows == 0 ? hint.get() : ""));
  }

  /** A renamed column has both of its names, unless another has taken the old one. */
  private static Map<String, Column> namesOf(Table table) {
    Map<String, Column> names = new LinkedHashMap<>();
    table.columns().forEach(column -> names.put(table.labelOf(column.name()), column));
    table.columns().forEach(column -> names.putIfAbsent(column.name(), column));
    return names;
  }

  /** Values are compared as an index would, so that 1.0 finds a decimal that is stored as 1.00. */
  private static Predicate<Row> holds(Table table, Column column, String text) {
    if (column.type() == ColumnType.JSON) {
      throw Failure.wrongCall(
          "--where cannot compare '" + table.labelOf(column.name()) + "', which is a json column");
    }
    Key wanted = Key.of(column.keyValue(Literals.argument(column, text), Casing.EXACT));
    // A live entity has nothing in the column that marks tombstones.
    Object absent = column.name().equals(Versions.DELETED) ? false : null;
    return row -> {
      Object value = row.get(column.name());
      Stream<?> values =
          value instanceof List<?> list
              ? list.stream()
              : Stream.ofNullable(value == null ? absent : value);
      return values
          .map(each -> column.rank(each, Casing.EXACT))
          .anyMatch(rank -> rank != null && Key.of(rank).equals(wanted));
    };
  }
}
