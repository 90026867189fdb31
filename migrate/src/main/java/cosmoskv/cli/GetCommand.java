package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Print the row with a key; exit 1 if there is none.",
    footer = {
      "",
      "Examples:",
      "  cosmoskv get --db sqlite:geo.db --table places CH-ZH",
      "  cosmoskv get --table readings --partition tenant-42 sensor-7 -15"
    })
final class GetCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      parameterConsumer = AnyText.class,
      description =
          "One value for each key column. Put -- before one that is the name of an option.")
  List<String> key = new ArrayList<>();

  @Override
  void run(Database database, Console console) {
    Table target = table(database, table);
    if (key.size() != target.key().size()) {
      throw Failure.wrongCall(
          "Table '%s' takes one value for each of its key columns %s, but got %s"
              .formatted(table, target.key(), key));
    }
    Key values = Key.of(Literals.arguments(target, target.key(), key));
    console.printRows(target, Stream.of(database.require(target.name(), values)));
  }
}
