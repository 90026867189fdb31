package cosmoskv.cli;

import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an option of the form {@code [COLUMN=]VALUE} says.
 *
 * @param usual for the columns that it does not name
 * @param own for the others, by their names
 */
record PerColumn<V>(@Nullable V usual, Map<String, V> own) {
  /**
   * Reads an option's arguments.
   *
   * @param takes names the values, for a message
   * @param suits whether the option means anything for a type
   * @param parser gives nothing for a text that is no value
   */
  static <V> PerColumn<V> of(
      String option,
      String takes,
      List<String> given,
      Table table,
      Predicate<ColumnType> suits,
      Function<String, Optional<V>> parser) {
    V usual = null;
    Map<String, V> own = new HashMap<>();
    for (String argument : given) {
      int at = argument.lastIndexOf('=');
      V value = parser.apply(argument.substring(at + 1)).orElse(null);
      Column column = at < 0 ? null : labelled(table, argument.substring(0, at));
      if (value == null || (at >= 0 && column == null)) {
        throw Failure.wrongCall(
            "%s takes %s, alone or after a column's name and =, not '%s'"
                .formatted(option, takes, argument));
      } else if (column != null && !suits.test(column.type())) {
        throw Failure.wrongCall(
            "%s %s means nothing for a column of type %s"
                .formatted(option, argument, column.type()));
      } else if (column == null ? usual != null : own.put(column.name(), value) != null) {
        throw Failure.wrongCall(
            "%s may be given once alone, and once for each column, and '%s' is a second time"
                .formatted(option, argument));
      }
      usual = column == null ? value : usual;
    }
    return new PerColumn<>(usual, own);
  }

  static @Nullable Column labelled(Table table, String label) {
    return table.columns().stream()
        .filter(column -> table.labelOf(column.name()).equals(label))
        .findFirst()
        .orElse(null);
  }

  @Nullable V of(Column column) {
    return own.getOrDefault(column.name(), usual);
  }
}
