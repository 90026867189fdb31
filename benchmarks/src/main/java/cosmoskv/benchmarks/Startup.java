package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.benchmarks.Account.Usage;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** The time from starting a JVM until it has printed a value of its first row. */
final class Startup {
  private Startup() {}

  /** Cosmos KV. It takes the endpoint, the key, the database, the container and an order's id. */
  static final class Library {
    private Library() {}

    public static void main(String[] args) {
      var config =
          CosmosConfig.ofKey(args[0], args[1]).withDatabaseId(args[2]).withContainerId(args[3]);
      Database db = Cosmos.cosmosDatabase(config, Schemas.shop());
      System.out.println(db.require(Order.TABLE, Key.of(args[4])).getString("id"));
    }
  }

  /**
   * The plain SDK. In place of the order's id it takes those of the items that the library reads:
   * its settings, which go together, and then the order's.
   */
  static final class Sdk {
    private Sdk() {}

    /** A client with the library's settings. */
    static CosmosAsyncClient client(String endpoint, String key) {
      return new CosmosClientBuilder()
          .endpoint(endpoint)
          .key(key)
          .gatewayMode()
          .endpointDiscoveryEnabled(false)
          .sessionCapturingOverrideEnabled(true)
          .buildAsyncClient();
    }

    public static void main(String[] args) {
      CosmosAsyncContainer container =
          client(args[0], args[1]).getDatabase(args[2]).getContainer(args[3]);
      var partition = new PartitionKey(Items.PARTITION_VALUE);
      Flux.fromIterable(List.of(args).subList(4, args.length - 1))
          .flatMap(id -> container.readItem(id, partition, ObjectNode.class))
          .blockLast();
      var order = container.readItem(args[args.length - 1], partition, ObjectNode.class).block();
      System.out.println(requireNonNull(order).getItem().get("row").get("id").textValue());
    }
  }

  /** One system's JVM, which must print {@code expected}. */
  private record Probe(String system, ProcessBuilder jvm, String expected) {
    @CanIgnoreReturnValue
    double millis() {
      try {
        long start = System.nanoTime();
        Process process = jvm.start();
        try (BufferedReader out = process.inputReader(UTF_8)) {
          checkState(expected.equals(out.readLine()), "%s read no row", system);
          return (System.nanoTime() - start) / 1e6;
        } finally {
          process.destroyForcibly().onExit().join();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static ProcessBuilder jvm(Run run, Account account, Class<?> main, List<String> ids) {
    Stream<String> place =
        Stream.of(account.endpoint, account.key, account.database, RowShop.DEFAULT);
    return Jvm.of(run, List.of(), main, Stream.concat(place, ids.stream()).toArray(String[]::new));
  }

  static void measure(Run run) throws IOException {
    Order order = run.data().order(0);
    String id = order.id();
    try (Account account = Account.simulated(run);
        Shop shop = account.shop()) {
      shop.load(List.of(order));
      var library = new Probe(RowShop.DEFAULT, jvm(run, account, Library.class, List.of(id)), id);
      Usage before = account.usage();
      List<String> items = account.pointReadsOf(library::millis);
      Usage ours = account.usage().minus(before);
      var sdk = new Probe(SdkShop.SYSTEM, jvm(run, account, Sdk.class, items), id);
      Usage plain = account.usageOf(sdk::millis);
      checkState(
          plain.isLike(ours),
          "The plain SDK no longer sends what the library does at its start: %s, %s",
          plain,
          ours);

      var samples = new Samples();
      for (int round = 0; round < run.size(7, 3); round++) {
        for (Probe probe : Samples.inTurn(List.of(library, sdk), round)) {
          samples.add("start", probe.system(), "millis", probe.millis());
        }
      }
      samples.report();
    }
  }
}
