package cosmoskv.cli;

import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.schema.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "migrate",
    description = {
      "Set a database up, or change its schemas.",
      "Applications may keep running. It is safe twice, at once, and after a crash."
    },
    footer = {
      "",
      "Examples:",
      "  cosmoskv migrate --db sqlite:geo.db --schema geo.json",
      "  cosmoskv migrate --schema geo.json --schema keys.json --dry-run",
      "  cosmoskv migrate --schema geo.json --allow-loss places.note --budget 400",
      "  cosmoskv migrate --classpath app.jar --java com.example.Schemas.ALL"
    })
final class MigrateCommand extends AdminCommand {
  @Option(names = "--schema", paramLabel = "FILE", description = "A schema file.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--java",
      paramLabel = "CLASS.MEMBER",
      description = "A static field or method that gives a Schema, or several.")
  List<String> members = new ArrayList<>();

  @Option(
      names = "--classpath",
      paramLabel = "PATH",
      description = "The application's jars for --java, as for java -cp.")
  @Nullable String classPath;

  @Option(names = "--dry-run", description = "Print the plan and its cost, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--allow-loss",
      paramLabel = "NAME",
      description =
          "Allow a change that loses data: TABLE, TABLE.COLUMN, TABLE:INDEX or TABLE:retention.")
  List<String> losses = new ArrayList<>();

  @Option(
      names = "--finish",
      description =
          "Remove what is kept for the previous version's code, and upgrade entities' rows. That code may then no longer run.")
  boolean finish;

  @Override
  void run(Admin admin, Console console) {
    try (var application = new JavaSchemas()) {
      migrate(admin, console, schemas(application).toArray(Schema[]::new));
    }
  }

  private void migrate(Admin admin, Console console, Schema[] schemas) {
    var options = new MigrationOptions(Set.copyOf(losses), finish);
    if (dryRun) {
      console.out().line(admin.plan(options, schemas).toString());
      console.finish("Nothing was changed in " + connection.place);
      return;
    }
    admin.migrate(options, schemas);
    console.finish(
        Arrays.stream(schemas)
            .map(schema -> "version " + schema.version() + " of '" + schema.id() + "'")
            .collect(
                Collectors.joining(
                    ", ", "The database is ready for ", ", in " + connection.place)));
  }

  private List<Schema> schemas(JavaSchemas application) {
    if (files.isEmpty() && members.isEmpty()) {
      throw Failure.wrongCall("Give --schema FILE, or --classpath and --java");
    } else if (members.isEmpty() != (classPath == null)) {
      throw Failure.wrongCall("--classpath and --java go together");
    }
    List<Schema> schemas = new ArrayList<>(files.stream().map(Schema::read).toList());
    if (classPath != null) {
      schemas.addAll(application.load(classPath, members));
    }
    Set<String> ids = new HashSet<>();
    for (Schema schema : schemas) {
      if (!ids.add(schema.id())) {
        throw Failure.wrongCall("--schema and --java give the schema '" + schema.id() + "' twice");
      }
    }
    return schemas;
  }
}
