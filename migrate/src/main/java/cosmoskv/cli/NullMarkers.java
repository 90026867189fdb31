package cosmoskv.cli;

import cosmoskv.cli.Literals.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The texts that stand for null in an input: those that the user names, and those that might. */
final class NullMarkers {
  /** What databases and their tools write, here in lower case. */
  private static final Set<String> OF_DATABASES =
      Set.of("null", "\\n", "\\\\n", "(null)", "[null]", "<null>", "{null}");

  /** What people and statistics programs write. In a string column these are text. */
  private static final Set<String> OF_PEOPLE =
      Set.of(
          "na",
          "n/a",
          "#n/a",
          "<na>",
          "nan",
          "nat",
          "none",
          "nil",
          "-",
          ".",
          "?",
          "0000-00-00",
          "0000-00-00 00:00:00");

  private static final int LONGEST = "0000-00-00 00:00:00".length();

  /** By the column's name. */
  private final Map<String, Set<String>> named = new HashMap<>();

  /** Each argument is {@code [COLUMN=]TEXT}. */
  NullMarkers(List<String> given, Table table) {
    table.columns().forEach(column -> named.put(column.name(), new HashSet<>()));
    for (String argument : given) {
      int at = argument.lastIndexOf('=');
      Column column = at < 0 ? null : PerColumn.labelled(table, argument.substring(0, at));
      if (at > 0 && column == null) {
        throw Failure.wrongCall(
            "--null takes a text, alone or after a column's name and =, and '%s' starts with no column of %s"
                .formatted(argument, table));
      }
      String text = argument.substring(column == null ? 0 : at + 1);
      (column == null ? table.columns() : List.of(column))
          .forEach(each -> of(each).addAll(List.of(text, text.strip())));
    }
  }

  /** Whether a database tool writes this for null. A lower-case {@code \n} is a line break. */
  static boolean isOfDatabases(String cell) {
    String text = cell.strip();
    return text.length() <= LONGEST
        && !text.endsWith("\\n")
        && OF_DATABASES.contains(text.toLowerCase(Locale.ROOT));
  }

  private Set<String> of(Column column) {
    return named.getOrDefault(column.name(), Set.of());
  }

  /** Whether the user has named this text. In a string column, white space makes it another. */
  boolean isNamed(Column column, String cell) {
    Set<String> texts = of(column);
    return !texts.isEmpty()
        && texts.contains(Cells.holdsText(column) ? cell : cell.strip())
        && !(cell.isBlank() && (Cells.mayBeAnyText(column) || column.type() == ColumnType.BYTES));
  }

  /**
   * Whether it is a database's marker, and the user has not said which one the file has, if any.
   */
  boolean isOpen(Column column, String cell) {
    return isOfDatabases(cell)
        && !(column.type() == ColumnType.JSON && isJson(cell.strip()))
        && !of(column).contains("")
        && !hasDatabaseMarker(column);
  }

  private static boolean isJson(String marker) {
    return marker.equals("null") || marker.equals("[null]");
  }

  /** A database that has a marker for null writes the empty string as an empty cell. */
  boolean leavesEmptyCellsText(Column column) {
    return !of(column).contains("") && hasDatabaseMarker(column);
  }

  private boolean hasDatabaseMarker(Column column) {
    return of(column).stream().anyMatch(NullMarkers::isOfDatabases);
  }

  static Unfit refusal(String cell) {
    return new Unfit(
        "'%1$s' is how database tools write null. Say --null '%1$s' if it is that, or --null '' if the file has no such marker"
            .formatted(cell));
  }

  /** What to add to the fault of a text that does not suit its column. */
  static String advice(String cell) {
    String text = cell.strip();
    return text.isEmpty()
            || isOfDatabases(text)
            || OF_PEOPLE.contains(text.toLowerCase(Locale.ROOT))
        ? ". If '%1$s' stands for no value, say --null '%1$s'".formatted(text)
        : "";
  }
}
