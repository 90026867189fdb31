package cosmoskv.cli;

import com.google.common.net.InetAddresses;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.spi.KeyValueStore;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;

/** Reaches Cosmos DB. It stands apart so that a command on SQLite loads nothing of Azure's. */
final class CosmosAccount {
  private static final List<String> VARIABLES =
      List.of("COSMOS_CONNECTION_STRING", "HOT_UPDATER_AZURE_COSMOS_CONNECTION_STRING");

  private CosmosAccount() {}

  static KeyValueStore store(Connection connection, Host host) {
    // Netty passes over a silent SLF4J and logs here instead.
    LogManager.getLogManager().reset();
    CosmosConfig config =
        connection.endpoint != null
            ? CosmosConfig.ofCredential(connection.endpoint, host.entra().get())
            : CosmosConfig.ofConnectionString(connectionString(host));
    sdkSwitches(config.endpoint()).forEach(System::setProperty);
    if (connection.database != null) {
      config = config.withDatabaseId(connection.database);
    }
    if (connection.container != null) {
      config = config.withContainerId(connection.container);
    }
    return Cosmos.store(config.withOptions(host.options()));
  }

  static String connectionString(Host host) {
    return VARIABLES.stream()
        .map(name -> host.variables().getOrDefault(name, ""))
        .filter(value -> !value.isBlank())
        .findFirst()
        .orElseThrow(
            () ->
                Failure.wrongCall(
                    "No database is named. Set %s (or %s), sign in with --endpoint URL, or use --db sqlite:FILE."
                        .formatted(VARIABLES.get(0), VARIABLES.get(1))));
  }

  /** The system properties that the SDK reads once, as its classes load. */
  static Map<String, String> sdkSwitches(URI endpoint) {
    String name = endpoint.getHost();
    boolean loopback =
        name.equalsIgnoreCase("localhost")
            || (InetAddresses.isUriInetAddress(name)
                && InetAddresses.forUriString(name).isLoopbackAddress());
    return loopback
        ? Map.of(
            "COSMOS.DISABLE_IMDS_ACCESS", "true",
            "COSMOS.HTTP_CONNECTION_WITHOUT_TLS_ALLOWED", "true",
            "COSMOS.EMULATOR_SERVER_CERTIFICATE_VALIDATION_DISABLED", "true")
        : Map.of("COSMOS.DISABLE_IMDS_ACCESS", "true");
  }
}
