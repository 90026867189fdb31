package cosmoskv.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Index.Casing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads what format 1 kept otherwise: history as sentences, totals as empty tables, and an entity's
 * decimals, times and enums as strings, some with a companion column for their order or epoch
 * milliseconds. Not API.
 */
public final class Format1 {
  private static final String ORDER = ".order";
  private static final String MILLIS = ".ms";
  private static final Pattern SENTENCE =
      Pattern.compile(
          "version (\\d{1,9}): (?:the record|(\\S+)) (has|is like|is a|is written by|is|may be) (.+)");
  private static final Splitter NAMES = Splitter.on(CharMatcher.anyOf("[], ")).omitEmptyStrings();

  private Format1() {}

  static List<Fact> history(List<String> notes) {
    Map<String, Fact> facts = new LinkedHashMap<>();
    for (Matcher words : notes.stream().map(SENTENCE::matcher).filter(Matcher::matches).toList()) {
      int version = Integer.parseInt(words.group(1));
      String path = Strings.nullToEmpty(words.group(2));
      String object = words.group(4);
      boolean boxed = object.equals("null");
      Fact fact =
          switch (words.group(3)) {
            case "has" -> new Fact(version, path, "record", NAMES.splitToList(object), false);
            case "is like" -> new Fact(version, path, "recursive", List.of(object), false);
            case "is written by" -> new Fact(version, path, "jackson", List.of(), false);
            case "may be" ->
                new Fact(version, path, "", boxed ? List.of() : List.of(object), boxed);
            default -> new Fact(version, path, object, List.of(), false);
          };
      facts.merge(version + " " + path, fact, Format1::merge);
    }
    return facts.values().stream()
        .sorted(Comparator.comparing(Fact::version).thenComparing(Fact::path))
        .toList();
  }

  private static Fact merge(Fact a, Fact b) {
    List<String> names = Stream.concat(a.names().stream(), b.names().stream()).toList();
    return new Fact(
        a.version(), a.path(), a.type() + b.type(), names, a.nullable() || b.nullable());
  }

  /**
   * The table with the types that an entity's history gives its columns, and without companions.
   */
  public static Table typed(Table table, List<Fact> history) {
    var versions = new Versions(history, Lists.transform(table.columns(), Column::name));
    Table.Builder typed = Table.builder(table.name()).history(table.history());
    List<String> key = Lists.transform(table.key(), name -> owner(name, versions));
    for (Column column : table.columns()) {
      if (owner(column.name(), versions).equals(column.name())) {
        typed.columns(typed(column, versions, key.contains(column.name())));
      }
    }
    if (table.column(Versions.VERSION).isPresent() && table.column(Versions.WAS).isEmpty()) {
      typed.columns(Column.json(Versions.WAS).orNull());
    }
    table.indexes().forEach(index -> typed.indexes(typed(index, versions)));
    table
        .retention()
        .ifPresent(kept -> typed.retention(owner(kept.column(), versions), kept.duration()));
    return typed.key(key.toArray(String[]::new)).build();
  }

  private static Column typed(Column column, Versions versions, boolean inKey) {
    ColumnType type = column.type();
    List<String> constants = new ArrayList<>();
    for (int version = versions.oldest(); version <= versions.latest(); version++) {
      for (Fact fact :
          column.type() == ColumnType.JSON
              ? List.<Fact>of()
              : versions.factsOf(version, column.name()).values()) {
        TextForm<?> form = TextForm.named(fact.type());
        type = form != null ? form.column() : fact.type().equals("enum") ? ColumnType.ENUM : type;
        constants.addAll(fact.names());
      }
    }
    return new Column(
        column.name(),
        type,
        column.nullable() && !inKey,
        column.multi(),
        false,
        0,
        constants,
        null);
  }

  /** The index on the columns whose companions it named. */
  public static Index typed(Index index, Versions versions) {
    List<String> eq = Lists.transform(index.eq(), name -> owner(name, versions));
    List<String> sort = Lists.transform(index.sort(), name -> owner(name, versions));
    return new Index(
        index.name(), eq, sort, index.unique(), index.storage(), index.unless(), false, false);
  }

  private static String owner(String column, Versions versions) {
    String owner = column.replaceFirst("\\.(order|ms)$", "");
    return versions.has(owner) ? owner : column;
  }

  /**
   * The companions of a row's values, which a library of format 1 reads while it shares the table.
   */
  public static Map<String, Object> companions(Table table, Row row) {
    Map<String, Object> companions = new HashMap<>();
    for (Column column : table.columns()) {
      Object value = row.get(column.name());
      if (value instanceof String && column.type() == ColumnType.INSTANT) {
        companions.put(
            column.name() + MILLIS, new Retention(column.name(), Duration.ZERO).expiryOf(row));
      } else if (value != null && isRanked(column)) {
        Function<Object, String> order =
            each ->
                column.rank(each, Casing.EXACT) instanceof Key.Ranked ranked ? ranked.order() : "";
        companions.put(
            column.name() + ORDER,
            value instanceof List<?> list ? list.stream().map(order).toList() : order.apply(value));
      }
    }
    return companions;
  }

  private static boolean isRanked(Column column) {
    TextForm<?> form = TextForm.of(column.type());
    return form != null && form.order() != null;
  }

  /**
   * Whether other writers than entities may have left its keys, entries or expiries out of step.
   */
  public static boolean mayBeOutOfStep(Table table) {
    Stream<String> used =
        Stream.concat(
            table.indexes().stream().flatMap(index -> index.columns().stream()),
            table.retention().map(Retention::column).stream());
    return Stream.concat(used, table.key().stream())
        .anyMatch(name -> TextForm.of(table.column(name).orElseThrow().type()) != null);
  }

  /** The key held the dimensions and the bucket, and a sketch's {@code maxLength} its precision. */
  public static Optional<Definition> definition(String schemaId, Table table) {
    String bucket = table.key().get(table.key().size() - 1);
    if (!schemaId.equals("totals")
        || !table.name().startsWith("total:")
        || !bucket.startsWith("bucket:")) {
      return Optional.empty();
    }
    ObjectNode data = SchemaJson.object();
    table.key().subList(0, table.key().size() - 1).forEach(data.putArray("dimensions")::add);
    if (!bucket.equals("bucket:none")) {
      data.put("bucket", afterColon(bucket));
    }
    table.retention().ifPresent(kept -> data.put("retentionMs", kept.duration().toMillis()));
    ObjectNode measures = data.putObject("measures");
    for (Column column : table.columns()) {
      if (!table.key().contains(column.name())) {
        ObjectNode measure = measures.putObject(afterColon(column.name()));
        measure.put("kind", column.name().replaceFirst(":.*", ""));
        if (column.maxLength() > 0) {
          measure.put("precision", Integer.numberOfTrailingZeros(column.maxLength()));
        }
      }
    }
    return Optional.of(new Definition("total", afterColon(table.name()), data));
  }

  private static String afterColon(String text) {
    return text.substring(text.indexOf(':') + 1);
  }
}
