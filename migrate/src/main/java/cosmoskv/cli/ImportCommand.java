package cosmoskv.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import cosmoskv.Database;
import cosmoskv.cli.RowSource.BadRow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Load rows from JSON Lines, a JSON array, CSV or TSV, gzipped or not, or from a Cosmos DB container.",
      "It stops at the first bad row, with the rows before it written. Rows that are already there unchanged are skipped, so running it again finishes the job."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv import --db sqlite:geo.db --table places places.jsonl",
      "  cosmoskv import --table places --replace places.json.gz",
      "  cosmoskv import --table places --rename Town=name --ignore Notes places.csv",
      "  cosmoskv import --table places --from-container towns --budget 400"
    })
final class ImportCommand extends PartitionCommand {
  @Option(names = "--table", required = true, paramLabel = "T", description = "The table.")
  String table = "";

  @Option(names = "--replace", description = "Overwrite a different row under the same key.")
  boolean replace;

  @Option(
      names = "--rename",
      paramLabel = "FROM=TO",
      order = 1,
      parameterConsumer = AnyText.class,
      description = "Put the input's field FROM in the column TO. Repeat it for several.")
  List<String> renames = new ArrayList<>();

  @Option(
      names = "--ignore",
      paramLabel = "FIELD",
      order = 2,
      parameterConsumer = AnyText.class,
      description = "Skip a field of the input. Repeat it for several.")
  List<String> ignored = new ArrayList<>();

  @Option(
      names = "--budget",
      paramLabel = "RU",
      order = 90,
      description = "Spend at most this many request units a second, on reads and writes together.")
  @Nullable Double unitsPerSecond;

  @Mixin FileOptions format = new FileOptions();
  @Mixin ValueOptions values = new ValueOptions();
  @Mixin ContainerOptions source = new ContainerOptions();

  @Parameters(paramLabel = "FILE", arity = "0..1", description = "The rows; - is standard input.")
  @Nullable Path file;

  @Override
  void check() {
    Budget.check(unitsPerSecond);
    if ((file == null) == (source.container == null)) {
      throw Failure.wrongCall("import takes either a FILE or --from-container ID");
    } else if (file != null && source.hasDetails()) {
      throw Failure.wrongCall(
          "--from-database, --from-endpoint and --checkpoint are for --from-container");
    } else if (file == null && format.isGiven()) {
      throw Failure.wrongCall("--format and --encoding are for a FILE");
    } else if (file == null) {
      values.refuseThoseOfCsv("a container");
    }
  }

  @Override
  void run(Database database, Console console) {
    // The SDK reads its switches once, so the source's are set before the target's client starts.
    ContainerImport container =
        source.container == null
            ? null
            : new ContainerImport(source.container, source, connection, console);
    boolean piped = String.valueOf(file).equals("-");
    String name =
        container != null ? container.name() : piped ? "standard input" : String.valueOf(file);
    var budget = new Budget(unitsPerSecond, console.host().options().environment());
    database.onOperation(operation -> budget.spend(operation.cost()));
    var fields = new Fields(table(database, table), renames, ignored);
    var importer = new Importer(database, fields.table(), replace);
    Runnable onProgress = () -> console.progress(() -> importer.summary() + " so far");
    try {
      if (container != null) {
        String target =
            "table '%s' in partition '%s' of %s"
                .formatted(fields.table().name(), database.partitionName(), connection.place);
        var objects = new JsonObjects(fields, values);
        container.run(importer, objects, target, source.checkpoint, budget, onProgress);
      } else {
        try (InputStream in =
            piped ? console.host().in() : Files.newInputStream(requireNonNull(file))) {
          importer.load(format.rows(name, in, fields, values, console::note), onProgress);
        }
      }
    } catch (BadRow e) {
      String fault = CharMatcher.is('.').trimTrailingFrom(String.valueOf(e.getMessage()));
      throw Failure.of(name + ", " + fault + ". Before it, " + importer.summary() + ".");
    } catch (IOException e) {
      throw Failure.inFile(name, e);
    }
    console.finish(importer.summary());
  }
}
