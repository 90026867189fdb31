package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.schema.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Print a table as JSON Lines, in key order.",
    footer = {"", "Example:", "  cosmoskv export --db sqlite:geo.db --table places > places.jsonl"})
final class ExportCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Override
  void run(Database database, Console console) {
    Table target = table(database, table);
    console.printRows(target, database.stream(Query.of(target.name())));
  }
}
