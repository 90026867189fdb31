package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.schema.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Print a table as JSON Lines or CSV, in key order.",
    footer = {
      "",
      "Examples:",
      "  cosmoskv export --db sqlite:geo.db --table places > places.jsonl",
      "  cosmoskv export --table places --format csv > places.csv",
      "  cosmoskv export --table places --where country=CH --count"
    })
final class ExportCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Mixin RowChoice choice = new RowChoice();

  @Override
  void check() {
    choice.check();
  }

  @Override
  void run(Database database, Console console) {
    Table target = table(database, table);
    choice.print(database, target, Query.of(target.name()), console);
  }
}
