package cosmoskv.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify-account",
    description = {
      "Check what Cosmos KV relies on against your account.",
      "It makes a throw-away container in a database of its own, checks each service fact there, prints billed beside modelled RU, and removes both. The requests are billed. It exits 1 if a fact fails."
    },
    footer = {
      "",
      "The account is the one in COSMOS_CONNECTION_STRING.",
      "",
      "Examples:",
      "  cosmoskv verify-account --dry-run",
      "  cosmoskv verify-account > facts.txt"
    })
final class VerifyAccountCommand extends Subcommand {
  @Option(names = "--dry-run", description = "Tell the time and the cost, and create nothing.")
  boolean dryRun;

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description =
          "The account to sign in to with Microsoft Entra. Azure lets only a key create the container.")
  @Nullable String endpoint;

  @Override
  void run(Console console) {
    AccountCheck.run(console, endpoint, dryRun);
  }
}
