package cosmoskv.suites.account;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** Microsoft's Linux emulator in Docker. Testcontainers removes it when the JVM ends. */
final class Emulator {
  /** Names another image, which must then run, or is {@code none} to leave the emulator out. */
  static final String IMAGE_VARIABLE = "COSMOS_KV_TEST_EMULATOR_IMAGE";

  static final String PINNED_IMAGE =
      "mcr.microsoft.com/cosmosdb/linux/azure-cosmos-emulator:vnext-EN20260907";

  private static final String NAMED_IMAGE =
      System.getenv().getOrDefault(IMAGE_VARIABLE, "").strip();
  private static final int HEALTH_PORT = 8080;
  private static final Path DOCKER_SOCKET = Path.of("/var/run/docker.sock");

  /** The key that Microsoft publishes for every emulator. */
  private static final String PUBLIC_KEY =
      "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==";

  private static final Supplier<Optional<String>> UNAVAILABLE = Suppliers.memoize(Emulator::probe);

  /** A future, so that a failed start is remembered and not waited for again by every test. */
  private static final Supplier<CompletableFuture<String>> STARTED =
      Suppliers.memoize(() -> CompletableFuture.supplyAsync(Emulator::start, Runnable::run));

  private Emulator() {}

  static Optional<String> unavailable() {
    return UNAVAILABLE.get();
  }

  static String connectionString() {
    return "AccountEndpoint=" + STARTED.get().join() + ";AccountKey=" + PUBLIC_KEY + ";";
  }

  private static Optional<String> probe() {
    return leftOut(NAMED_IMAGE, Emulator::noDocker)
        .or(() -> refusesOurContainers(STARTED.get().join(), PUBLIC_KEY));
  }

  /** Why it is not started. Whoever names an image wants it run, so no Docker is then a failure. */
  static Optional<String> leftOut(String namedImage, Supplier<Optional<String>> noDocker) {
    if (namedImage.equals("none")) {
      return Optional.of("No emulator: " + IMAGE_VARIABLE + " is none");
    }
    Optional<String> reason = noDocker.get();
    if (reason.isPresent() && !namedImage.isEmpty()) {
      throw new IllegalStateException(IMAGE_VARIABLE + " names an image. " + reason.get());
    }
    return reason;
  }

  /**
   * Every suite needs a container of hash version 2. The report is of a hierarchical key, which is
   * defined with that version too, so only an image that shows the fault is skipped for it.
   */
  static Optional<String> refusesOurContainers(String endpoint, String key) {
    var definition = new CosmosContainerProperties("probe", "/partition");
    definition.getPartitionKeyDefinition().setVersion(PartitionKeyDefinitionVersion.V2);
    try (CosmosClient client =
        new CosmosClientBuilder().endpoint(endpoint).key(key).gatewayMode().buildClient()) {
      client.createDatabase("probe");
      CosmosDatabase database = client.getDatabase("probe");
      try {
        database.createContainer(definition);
        return Optional.empty();
      } catch (CosmosException e) {
        if (e.getStatusCode() != 500) {
          throw e;
        }
        // Fails if the emulator is broken in some other way.
        database.createContainer("plain", "/partition");
        return Optional.of(EmulatorFault.PARTITION_KEY_DEFINITION.reason());
      } finally {
        database.delete();
      }
    }
  }

  /** Testcontainers is not asked to look for Docker unless there is a sign of it. */
  private static Optional<String> noDocker() {
    if (System.getenv().getOrDefault("DOCKER_HOST", "").isBlank() && !Files.exists(DOCKER_SOCKET)) {
      return Optional.of("No Docker: DOCKER_HOST is not set and there is no " + DOCKER_SOCKET);
    }
    return DockerClientFactory.instance().isDockerAvailable()
        ? Optional.empty()
        : Optional.of("No Docker: its daemon does not answer");
  }

  /** Gives the endpoint. The emulator tells clients its own port, so that is the same outside. */
  private static String start() {
    int port = freePort();
    GenericContainer<?> container =
        new GenericContainer<>(NAMED_IMAGE.isEmpty() ? PINNED_IMAGE : NAMED_IMAGE);
    container
        .withEnv(
            Map.of(
                "PORT",
                Integer.toString(port),
                "PROTOCOL",
                "http",
                "ENABLE_EXPLORER",
                "false",
                "ENABLE_TELEMETRY",
                "false"))
        .withExposedPorts(HEALTH_PORT, port)
        .withCreateContainerCmdModifier(
            command ->
                command
                    .getHostConfig()
                    .withPortBindings(
                        new PortBinding(Ports.Binding.empty(), ExposedPort.tcp(HEALTH_PORT)),
                        new PortBinding(Ports.Binding.bindPort(port), ExposedPort.tcp(port))))
        .waitingFor(
            Wait.forHttp("/ready").forPort(HEALTH_PORT).withStartupTimeout(Duration.ofMinutes(3)))
        .start();
    return "http://" + container.getHost() + ":" + port + "/";
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
