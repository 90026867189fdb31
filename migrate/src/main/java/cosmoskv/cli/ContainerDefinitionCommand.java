package cosmoskv.cli;

import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "container-definition",
    description = {
      "Print the container for infrastructure code.",
      "It is the properties.resource of an ARM or Bicep template, or with --db dynamodb a CloudFormation resource. Nothing is sent, and of the other options only --container counts."
    },
    footer = {"", "Example:", "  cosmoskv container-definition --container main > container.json"})
final class ContainerDefinitionCommand extends Subcommand {
  @Mixin Connection connection = new Connection();

  @Override
  void run(Console console) {
    if (connection.db.equals("dynamodb")) {
      console.out().line(DynamoAccount.definition(connection.container));
      return;
    } else if (connection.db.equals("postgres")) {
      throw Failure.wrongCall(
          "PostgreSQL has no definition to print: migrate creates what it needs");
    }
    String id = Objects.requireNonNullElse(connection.container, CosmosConfig.DEFAULT_CONTAINER_ID);
    console.out().line(Cosmos.containerDefinition(id));
  }
}
