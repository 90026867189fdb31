package cosmoskv.schema;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import cosmoskv.schema.SchemaChange.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Collects the changes to an entity's versions. */
record HistoryDiff(TableDiff diff) {
  private static final String UNREADABLE =
      "the previous release will fail on a row that uses what is new%s, and on any page or message that has it. Take two deploys: this one, which must not write it yet, and then one that does";
  private static final List<List<String>> WIDTHS =
      List.of(List.of("byte", "short", "int", "long"), List.of("float", "double"));

  void compare() {
    Versions before = diff.before().versions();
    Versions after = diff.after().versions();
    if (before.isEmpty() || after.isEmpty()) {
      if (before.isEmpty() != after.isEmpty()) {
        diff.add(Kind.HISTORY_EDITED, null, "change between rows and entities in");
      }
      return;
    } else if (after.latest() < before.latest() || after.oldest() > before.latest()) {
      String advice =
          after.latest() < before.latest()
              ? "keep its record and step; if the earlier ones are deleted, write .atVersion("
                  + before.latest()
                  + ")"
              : "rows of it remain, so first migrate and finish with a release that has its step";
      diff.add(
          Kind.HISTORY_EDITED,
          null,
          "remove version " + before.latest() + " of the entity from",
          advice);
      return;
    } else if (after.oldest() > before.oldest()) {
      diff.add(Kind.HISTORY_TRIMMED, null, "forget the versions before " + after.oldest() + " of");
    }
    for (int version = Math.max(before.oldest(), after.oldest());
        version <= before.latest();
        version++) {
      compare(version, before, after);
    }
    if (after.latest() > before.latest()) {
      evolve(before, after);
    }
  }

  /**
   * One version that both have. It may gain what old rows do not need, and lose a dropped column.
   */
  private void compare(int version, Versions before, Versions after) {
    List<String> required =
        requireNonNullElse(
                after.factsOf(version).get(""), new Fact(version, "", "", List.of(), false))
            .names();
    for (String column : Sets.union(before.columnsOf(version), after.columnsOf(version))) {
      Map<String, Fact> had = before.factsOf(version, column);
      Map<String, Fact> has = after.factsOf(version, column);
      String component = Versions.componentOf(column);
      if (had.isEmpty() && required.contains(component)) {
        String advice =
            "stored rows have no value for it, so write .added(...::%1$s, DEFAULT), or .renamed(\"STORED_NAME\", ...::%1$s) if it is stored under another name";
        diff.add(
            Kind.REQUIRED_COLUMN_ADDED,
            column,
            "add component '" + component + "' to",
            advice.formatted(component));
      } else if (had.isEmpty() && diff.before().column(column).isPresent()) {
        diff.add(
            Kind.HISTORY_EDITED,
            column,
            "add component '" + component + "' to version " + version + " of",
            "an earlier version had a column of that name, so give it another with .renamed(\""
                + component
                + "2\", ...)");
      } else if (!had.isEmpty() && diff.after().column(column).isPresent()) {
        compare(column, had, has);
      }
    }
  }

  private void compare(String column, Map<String, Fact> had, Map<String, Fact> has) {
    for (Fact fact : had.values()) {
      Fact now = has.get(fact.path());
      if (now != null && fact.isClass() && now.isClass()) {
        compareClasses(column, fact, now);
      } else if (now == null || !fact.isKeptBy(now)) {
        String edit = now == null ? "remove " + fact : "change " + fact + " to " + now.content();
        diff.add(
            Kind.HISTORY_EDITED,
            column,
            edit + " in",
            "keep the old record, and add a version with evolve; to remove a component, take it out of every version");
        return;
      }
    }
    has.values().stream()
        .filter(
            fact -> !had.containsValue(fact) && !(fact.isClass() && had.containsKey(fact.path())))
        .findFirst()
        .ifPresent(
            fact ->
                diff.add(
                    Kind.VALUES_ADDED, column, "add " + fact + " to", UNREADABLE.formatted("")));
  }

  private void compareClasses(String column, Fact had, Fact has) {
    String place = "the class of '" + had.path() + "' in version " + had.version();
    if (had.isUnrecorded() || has.isUnrecorded()) {
      diff.add(
          Kind.CLASS_UNRECORDED,
          column,
          "record the fields of " + place + " of",
          "they are unknown so far, so leave the class unchanged in this version, or the previous release may fail on new rows");
    } else if (!had.equals(has)) {
      Set<String> fields =
          Sets.symmetricDifference(new TreeSet<>(had.names()), new TreeSet<>(has.names()));
      diff.add(
          Kind.COMPONENT_REPLACED,
          column,
          "change the fields " + fields + " of " + place + " of",
          "one release may fail on the other's rows, or drop a field. Keep the class as it was, and put the new one in a new component");
    }
  }

  /** New versions, as the release on the last stored one meets them. */
  private void evolve(Versions before, Versions after) {
    List<String> wider = new ArrayList<>();
    for (String column : before.columnsOf(before.latest())) {
      Map<String, Fact> stated = after.factsOf(before.latest(), column);
      Map<String, Fact> had = new HashMap<>(before.factsOf(before.latest(), column));
      had.replaceAll((path, fact) -> fact.isUnrecorded() ? stated.getOrDefault(path, fact) : fact);
      Map<String, Fact> has = after.factsOf(after.latest(), column);
      boolean indexed =
          diff.after().indexes().stream().anyMatch(index -> index.columns().contains(column));
      if (diff.after().column(column).isEmpty()) {
        continue;
      }
      if (has.isEmpty() || !isAlike(had, has)) {
        String notice =
            "the previous release cannot read the rows that the new one writes. To rename the component, write .renamed(\"%s\", ...) and no step; to remove it, take it out of the record";
        diff.add(
            Kind.COMPONENT_REPLACED,
            column,
            "replace component '" + Versions.componentOf(column) + "' by a step in",
            notice.formatted(column));
      } else if (indexed && !holdsAll(has, had)) {
        diff.add(Kind.TOO_EARLY, column, "narrow the indexed component '" + column + "' in");
      } else if (!holdsAll(had, has)) {
        wider.add(column);
      }
    }
    diff.add(
        wider.isEmpty() ? Kind.HISTORY_ADDED : Kind.VALUES_ADDED,
        null,
        "add version " + after.latest() + " of the entity to",
        wider.isEmpty() ? null : UNREADABLE.formatted(" in " + wider));
  }

  /** Whether both have the same structure, whatever their widths, constants and variants. */
  private static boolean isAlike(Map<String, Fact> had, Map<String, Fact> has) {
    Map<String, Fact> old = plain(had);
    Map<String, Fact> now = plain(has);
    Set<String> shared = Sets.intersection(old.keySet(), now.keySet());
    return !shared.isEmpty()
        && shared.stream()
            .allMatch(
                path ->
                    holds(old.get(path), now.get(path))
                        || holds(now.get(path), old.get(path))
                        || (isEnum(old.get(path)) && isEnum(now.get(path))));
  }

  private static boolean isEnum(@Nullable Fact fact) {
    return fact != null && fact.type().equals("enum");
  }

  /** Whether a reader with the first facts can read all that a writer with the second writes. */
  private static boolean holdsAll(Map<String, Fact> reader, Map<String, Fact> writer) {
    Map<String, Fact> own = plain(reader);
    return plain(writer).entrySet().stream()
        .allMatch(each -> holds(own.get(each.getKey()), each.getValue()));
  }

  private static boolean holds(@Nullable Fact reader, @Nullable Fact writer) {
    if (reader == null
        || writer == null
        || (ShapeCheck.isPrimitive(reader)
            && !ShapeCheck.isPrimitive(writer)
            && !reader.path().endsWith("[]"))) {
      return false;
    }
    boolean wider =
        WIDTHS.stream()
            .anyMatch(
                types ->
                    types.contains(writer.type())
                        && types.indexOf(reader.type()) > types.indexOf(writer.type()));
    return wider
        || (reader.type().equals(writer.type())
            && (isEnum(reader)
                ? reader.names().containsAll(writer.names())
                : reader.type().equals("recursive") || reader.names().equals(writer.names())));
  }

  /** An Optional is stored as its content or null. */
  private static Map<String, Fact> plain(Map<String, Fact> facts) {
    Map<String, Fact> plain = new HashMap<>();
    facts.forEach(
        (path, fact) ->
            plain.put(
                path.replace("?", ""),
                new Fact(
                    fact.version(),
                    path,
                    fact.type(),
                    fact.names(),
                    fact.nullable() || path.endsWith("?"))));
    return plain;
  }
}
