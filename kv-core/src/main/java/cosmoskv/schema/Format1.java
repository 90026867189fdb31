package cosmoskv.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads what format 1 kept otherwise: history as sentences, and totals as empty tables. It never
 * changes.
 */
final class Format1 {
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

  /** The key held the dimensions and the bucket, and a sketch's {@code maxLength} its precision. */
  static Optional<Definition> definition(String schemaId, Table table) {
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
