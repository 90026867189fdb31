package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "query",
    description = {
      "Print a range of an index as JSON Lines or CSV.",
      "Rows rank by the index's sort columns and then by the rest of the key. --from and --to give values for the first of those columns, and are inclusive."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv query --db sqlite:geo.db --table places --index byTag --eq lake",
      "  cosmoskv query --table places --index byName --eq CH --from B --to M --desc",
      "  cosmoskv query --table places --index byTag --eq lake --format table"
    })
final class QueryCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Option(names = "--index", required = true, paramLabel = "I", description = "The index.")
  String index = "";

  @Option(
      names = "--eq",
      paramLabel = "V",
      parameterConsumer = AnyText.class,
      description = "Once for each of its eq columns.")
  List<String> eq = new ArrayList<>();

  @Option(
      names = "--from",
      paramLabel = "V",
      parameterConsumer = AnyText.class,
      description = "The lower bound, also with --desc.")
  List<String> from = new ArrayList<>();

  @Option(
      names = "--to",
      paramLabel = "V",
      parameterConsumer = AnyText.class,
      description = "The upper bound.")
  List<String> to = new ArrayList<>();

  @Option(names = "--desc", description = "Read from the top.")
  boolean descending;

  @Option(names = "--limit", paramLabel = "N", description = "At most N rows (default: all).")
  @Nullable Long limit;

  @Mixin RowChoice choice = new RowChoice();

  @Override
  void check() {
    choice.check();
    if (limit != null && limit < 1) {
      throw Failure.wrongCall("--limit must be 1 or more");
    }
  }

  @Override
  void run(Database database, Console console) {
    Table target = table(database, table);
    Index chosen = target.index(index).orElseThrow(() -> noIndex(target));
    if (eq.size() != chosen.eq().size()) {
      throw Failure.wrongCall(
          "Index '%s' takes one --eq for each of %s, but got %d"
              .formatted(index, chosen.eq(), eq.size()));
    }
    List<String> order = target.orderOf(chosen);
    if (Math.max(from.size(), to.size()) > order.size()) {
      throw Failure.wrongCall(
          "Index '%s' takes at most one --from and one --to for each of %s"
              .formatted(index, order));
    }
    Query query = Query.of(target.name(), index, Literals.arguments(target, chosen.eq(), eq));
    query = from.isEmpty() ? query : query.from(Literals.arguments(target, order, from));
    query = to.isEmpty() ? query : query.to(Literals.arguments(target, order, to));
    query = descending ? query.descending() : query;
    choice.print(database, target, limit == null ? query : query.limit(limit), console);
  }

  private Failure noIndex(Table target) {
    return Failure.of(
        "Table '%s' has no index '%s'; it has %s"
            .formatted(table, index, target.indexes().stream().map(Index::name).toList()));
  }
}
