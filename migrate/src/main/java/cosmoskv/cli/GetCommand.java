package cosmoskv.cli;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.schema.Table;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "get",
    description = "Print the row with a key; exit 1 if there is none.",
    footer = {
      "",
      "Examples:",
      "  cosmoskv get --db sqlite:geo.db --table places CH-ZH",
      "  cosmoskv get --table readings --partition tenant-42 sensor-7 -15"
    })
final class GetCommand extends KeyCommand {
  @Mixin Format format = new Format();

  @Override
  void run(Database database, Table target, Key values, Console console) {
    format.applyToRows(console);
    console.printRows(target, Stream.of(database.require(target.name(), values)), () -> "");
  }
}
