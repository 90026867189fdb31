package cosmoskv.cli;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: finds the command, runs it, and turns its end into an exit code. */
@Command(
    name = "cosmoskv",
    mixinStandardHelpOptions = true,
    synopsisSubcommandLabel = "COMMAND",
    description = "Sets up, loads, reads and looks after a Cosmos KV database.",
    footer = {
      "",
      "Examples:",
      "  cosmoskv migrate --db sqlite:geo.db --schema geo.json",
      "  cosmoskv import --db sqlite:geo.db --table places places.jsonl",
      "  cosmoskv get --db sqlite:geo.db --table places CH-ZH",
      "  cosmoskv query --db sqlite:geo.db --table places --index byName --eq CH",
      "  cosmoskv export --database geo --container main --table places > places.jsonl",
      "  cosmoskv query --help",
      "",
      "Cosmos DB is the default. Its connection string comes from the environment,",
      "COSMOS_CONNECTION_STRING or else HOT_UPDATER_AZURE_COSMOS_CONNECTION_STRING;",
      "--endpoint signs in with Microsoft Entra instead.",
      "",
      "Exit codes: 0 done; 1 a refusal, a failure or a missing row; 2 a wrong call."
    })
public final class Main {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          MigrateCommand.class,
          ImportCommand.class,
          ExportCommand.class,
          GetCommand.class,
          QueryCommand.class,
          DeleteCommand.class,
          PartitionsCommand.class,
          DropPartitionCommand.class,
          TotalsCommand.class,
          CompactCommand.class,
          OutboxCommand.class,
          StatusCommand.class,
          CheckCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          PruneCommand.class,
          VerifyAccountCommand.class,
          ContainerDefinitionCommand.class);

  /** What the JVM puts in place of the bytes of an argument that its locale cannot read. */
  private static final char REPLACEMENT = 0xFFFD;

  private Main() {}

  /** Runs one command and exits. */
  public static void main(String[] args) {
    // From Java 24 on, the JVM prints a warning when the SDK's Netty uses sun.misc.Unsafe.
    System.setProperty("io.netty.noUnsafe", "true");
    // The Cosmos DB SDK cannot read a container's definition in every locale.
    Locale.setDefault(Locale.ROOT);
    // System.out would swallow a failed write.
    var host =
        new Host(
            System.in,
            new FileOutputStream(FileDescriptor.out),
            System.err,
            System.getenv(),
            System.getProperty("sun.jnu.encoding", "UTF-8"),
            new DefaultEntra(),
            DatabaseOptions.defaults());
    System.exit(run(host, args));
  }

  static int run(Host host, String... args) {
    var console = new Console(host);
    try {
      requireIntact(args, host.argumentEncoding());
      dispatch(parser(args).parseArgs(args), console);
      console.out().flush();
      return 0;
    } catch (Output.ReaderGone e) {
      return 0;
    } catch (ParameterException e) {
      var text = new StringWriter();
      var lines = new PrintWriter(text);
      lines.println(e.getMessage());
      UnmatchedArgumentException.printSuggestions(e, lines);
      lines.print("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
      console.fail(text.toString());
      return Failure.WRONG_CALL;
    } catch (Failure e) {
      console.fail(String.valueOf(e.getMessage()));
      return e.exitCode();
    } catch (DatabaseException e) {
      console.fail(String.valueOf(e.getMessage()));
      return Failure.FAILED;
    } catch (RuntimeException e) {
      var trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      console.fail("Unexpected failure: " + trace);
      return Failure.FAILED;
    }
  }

  private static void dispatch(ParseResult parsed, Console console) {
    CommandLine last =
        (parsed.hasSubcommand() ? parsed.subcommand() : parsed).commandSpec().commandLine();
    if (parsed.isUsageHelpRequested() || last.isUsageHelpRequested()) {
      console.out().line(last.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
    } else if (parsed.isVersionHelpRequested()) {
      String version = Main.class.getPackage().getImplementationVersion();
      console.out().line("cosmoskv " + Objects.requireNonNullElse(version, "(not packaged)"));
    } else if (last.getCommand() instanceof Subcommand command) {
      command.run(console);
    } else {
      throw Failure.wrongCall(
          "Name a command.\n" + last.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
    }
  }

  /** Reading a command's annotations takes time, so only the one that is called is read. */
  static CommandLine parser(String[] args) {
    List<Class<? extends Subcommand>> called =
        COMMANDS.stream().filter(type -> args.length > 0 && nameOf(type).equals(args[0])).toList();
    var parser = new CommandLine(new Main());
    (called.isEmpty() ? COMMANDS : called).forEach(parser::addSubcommand);
    // Keys and bounds are users' text, whatever they start with.
    return parser
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setPosixClusteredShortOptionsAllowed(false)
        .setUnmatchedOptionsArePositionalParams(
            called.stream().anyMatch(KeyCommand.class::isAssignableFrom));
  }

  static List<String> commandNames() {
    return COMMANDS.stream().map(Main::nameOf).toList();
  }

  private static String nameOf(Class<?> command) {
    return command.getAnnotation(Command.class).name();
  }

  private static void requireIntact(String[] args, String encoding) {
    for (int i = 0; i < args.length; i++) {
      if (args[i].indexOf(REPLACEMENT) >= 0
          && !Charset.forName(encoding).equals(StandardCharsets.UTF_8)) {
        throw Failure.wrongCall(
            "Argument %d has characters that Java lost, because the locale's character set is %s. Run again in a UTF-8 locale, such as LC_ALL=C.UTF-8."
                .formatted(i + 1, encoding));
      }
    }
  }
}
