package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import cosmoskv.Database;
import cosmoskv.cli.RowReader.BadRow;
import cosmoskv.schema.Table;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Load rows from JSON Lines or a JSON array.",
      "It stops at the first bad row, with the rows before it written. Rows that are already there unchanged are skipped, so running it again finishes the job."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv import --db sqlite:geo.db --table places places.jsonl",
      "  gunzip -c places.json.gz | cosmoskv import --table places --replace -"
    })
final class ImportCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Option(names = "--replace", description = "Overwrite a different row under the same key.")
  boolean replace;

  @Parameters(paramLabel = "FILE", description = "The rows; - is standard input.")
  Path file = Path.of("");

  @Override
  void run(Database database, Console console) {
    boolean piped = file.toString().equals("-");
    String name = piped ? "standard input" : file.toString();
    try (InputStream in = piped ? console.host().in() : Files.newInputStream(file)) {
      Table target = table(database, table);
      var importer = new Importer(database, target, replace);
      try {
        importer.load(
            new RowReader(target, in),
            () -> console.progress(() -> importer.summary() + " so far"));
      } catch (BadRow e) {
        String fault = CharMatcher.is('.').trimTrailingFrom(String.valueOf(e.getMessage()));
        throw Failure.of(name + ", " + fault + ". Before it, " + importer.summary() + ".");
      }
      console.finish(importer.summary());
    } catch (IOException e) {
      throw Failure.inFile(name, e);
    }
  }
}
