package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.insights.Measure;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "totals",
    description = {
      "Print totals as JSON Lines.",
      "Without --total it prints their definitions. Reading folds in the pending log first."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv totals --total installs --from 2027-01-01 --where version=1.2",
      "  cosmoskv totals --total installs --from 2027-01-01 --to 2027-01-30 --merge",
      "  cosmoskv totals --total installs --by version",
      "  cosmoskv totals --total installs --by version --top 5 --measure devices"
    })
final class TotalsCommand extends PartitionCommand {
  @Option(names = "--total", paramLabel = "NAME", description = "The total to read.")
  @Nullable String name;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The first bucket: 2027-01-31 (in the total's zone), or 2027-01-31T09:00Z.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "The last bucket; a date includes its whole day.")
  @Nullable String to;

  @Option(
      names = "--where",
      paramLabel = "DIMENSION=V",
      description = "Only those with this value.")
  List<String> where = new ArrayList<>();

  @Option(names = "--merge", description = "Merge the chosen totals into one.")
  boolean merge;

  @Option(
      names = "--by",
      paramLabel = "DIMENSION",
      description = "Merge, but keep this dimension's values apart.")
  List<String> by = new ArrayList<>();

  @Option(names = "--by-bucket", description = "Merge, but keep the buckets apart.")
  boolean byBucket;

  @Option(
      names = "--top",
      paramLabel = "N",
      description =
          "Only the N greatest. Without --by or --by-bucket it ranks the combinations of all dimensions, over all the chosen time.")
  @Nullable Integer top;

  @Option(
      names = "--measure",
      paramLabel = "NAME",
      description = "What --top ranks by; needed if the total has several measures.")
  @Nullable String measure;

  @Mixin Format format = new Format();

  /** The stored definitions, of which there must be some. */
  static List<Total> definitions(Database database) {
    if (database.schemas().stream().noneMatch(schema -> schema.id().equals(Totals.SCHEMA_ID))) {
      throw Failure.of(
          "The database has no totals: no migration has stored the schema '"
              + Totals.SCHEMA_ID
              + "'");
    }
    return Totals.of(database).definitions();
  }

  @Override
  void run(Database database, Console console) {
    format.applyTo(console);
    List<Total> all = definitions(database);
    if (name == null) {
      boolean chooses = from != null || to != null || !where.isEmpty() || top != null;
      if (chooses || merge || !by.isEmpty() || byBucket || partition != null) {
        throw Failure.wrongCall("Name one of " + names(all) + " with --total");
      }
      all.forEach(total -> console.out().object(describe(total)));
      console.finish(Console.count(all.size(), "definition"));
      return;
    }
    Total total =
        all.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () -> Failure.of("There is no total '" + name + "'; the totals are " + names(all)));
    long count = 0;
    for (Iterator<Tally> tallies = read(Totals.of(database), total).iterator();
        tallies.hasNext();
        count++) {
      console.out().object(describe(tallies.next(), total.zone()));
    }
    // Merging gives one total even of none.
    String hint =
        count == 0 || merge
            ? OtherPartitions.holding(database, "totals", "totals.values", "totals.log")
            : "";
    console.finish(Console.count(count, "total") + hint);
  }

  @Override
  void check() {
    if (top == null && measure != null) {
      throw Failure.wrongCall("--measure says what --top ranks by, so it needs --top N");
    } else if (top != null && top < 1) {
      throw Failure.wrongCall("--top takes a number of 1 or more, not " + top);
    } else if (merge && (!by.isEmpty() || byBucket)) {
      throw Failure.wrongCall(
          "--merge leaves one total, and --by and --by-bucket keep several apart. They merge the rest, so leave --merge out");
    } else if (Set.copyOf(by).size() < by.size()) {
      throw Failure.wrongCall("--by takes each dimension once");
    } else if (top != null && merge) {
      throw Failure.wrongCall("--merge leaves one total, and so nothing for --top to rank");
    }
  }

  private String rankedBy(Total total) {
    List<String> measures = total.measures().stream().map(Measure::name).toList();
    if (measure == null && measures.size() > 1) {
      throw Failure.wrongCall("Name one of " + measures + " with --measure, for --top to rank by");
    }
    return measure == null ? measures.get(0) : measure;
  }

  private Selection select(Total total) {
    if (total.bucket().isEmpty() && (from != null || to != null || byBucket)) {
      throw Failure.wrongCall(
          "Total '" + name + "' has no buckets, so it takes no --from, --to or --by-bucket");
    }
    Selection selection = Selection.of(total);
    selection = from == null ? selection : bound(from, selection::from, selection::from);
    selection = to == null ? selection : bound(to, selection::to, selection::to);
    Set<String> named = new HashSet<>();
    for (String condition : where) {
      String[] parts = condition.split("=", 2);
      if (parts.length < 2 || !named.add(parts[0])) {
        throw Failure.wrongCall("--where takes DIMENSION=VALUE, once for a dimension");
      }
      selection = selection.where(parts[0], parts[1]);
    }
    return selection;
  }

  private Stream<Tally> read(Totals totals, Total total) {
    Selection selection = select(total);
    String[] kept = by.toArray(String[]::new);
    if (top != null) {
      return byBucket
          ? totals.topByBucket(selection, top, rankedBy(total), kept).stream()
          : totals.top(selection, top, rankedBy(total), kept).stream();
    } else if (byBucket) {
      return totals.streamByBucket(selection, kept);
    } else if (!by.isEmpty()) {
      return totals.streamBy(selection, kept);
    }
    return merge
        ? Stream.of(totals.merged(selection))
        : totals.streamByBucket(selection, total.dimensions().toArray(String[]::new));
  }

  private static Selection bound(
      String text, Function<Instant, Selection> atTime, Function<LocalDate, Selection> onDate) {
    try {
      return text.contains("T")
          ? atTime.apply(OffsetDateTime.parse(text).toInstant())
          : onDate.apply(LocalDate.parse(text));
    } catch (DateTimeParseException e) {
      throw Failure.wrongCall(
          "'"
              + text
              + "' is neither a date like 2027-01-31 nor a time with its offset like 2027-01-31T09:00Z");
    }
  }

  private static List<String> names(List<Total> totals) {
    return totals.stream().map(Total::name).toList();
  }

  private static Map<String, Object> describe(Total total) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("total", total.name());
    total.bucket().ifPresent(bucket -> fields.put("per", bucket.toString()));
    if (!total.zone().equals(ZoneOffset.UTC)) {
      fields.put("zone", total.zone().getId());
    }
    total.retention().ifPresent(time -> fields.put("retentionMs", time.toMillis()));
    fields.put("dimensions", total.dimensions());
    Map<String, String> measures = new LinkedHashMap<>();
    total.measures().forEach(measure -> measures.put(measure.name(), measure.kind().toString()));
    fields.put("measures", measures);
    return fields;
  }

  private static Map<String, Object> describe(Tally tally, ZoneId zone) {
    Map<String, Object> fields = new LinkedHashMap<>();
    tally
        .bucket()
        .map(start -> start.atZone(zone).format(DateTimeFormatter.ISO_OFFSET_DATE_TIME))
        .ifPresent(start -> fields.put("bucket", start));
    fields.put("dimensions", tally.dimensions());
    fields.put("values", tally.values());
    if (!tally.estimated().isEmpty()) {
      fields.put("estimated", List.copyOf(tally.estimated()));
    }
    return fields;
  }
}
