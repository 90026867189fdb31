package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.benchmarks.Items.Place;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;

/** The time from starting a JVM until it has printed a value of its first row. */
final class Startup {
  private Startup() {}

  /** A probe takes the endpoint, the key and the database, and then these two arguments. */
  private record Probe(String system, Class<?> main, String place, String id) {}

  /** Cosmos KV. */
  static final class Library {
    private Library() {}

    public static void main(String[] args) {
      var config =
          CosmosConfig.ofKey(args[0], args[1]).withDatabaseId(args[2]).withContainerId(args[3]);
      Database db = Cosmos.cosmosDatabase(config, Schemas.shop());
      System.out.println(db.require(Order.TABLE, Key.of(args[4])).getString("id"));
    }
  }

  /** The plain SDK. */
  static final class Sdk {
    private Sdk() {}

    public static void main(String[] args) {
      CosmosClient client =
          new CosmosClientBuilder().endpoint(args[0]).key(args[1]).gatewayMode().buildClient();
      CosmosContainer container = client.getDatabase(args[2]).getContainer(args[3]);
      ObjectNode item =
          container
              .readItem(args[4], new PartitionKey(Items.PARTITION_VALUE), ObjectNode.class)
              .getItem();
      System.out.println(item.get("row").get("id").textValue());
    }
  }

  static void measure(Run run) throws IOException, InterruptedException {
    Order order = run.data().order(0);
    try (Account account = Account.simulated(run);
        Shop library = account.shop()) {
      library.load(List.of(order));
      new SdkShop(account.container(SdkShop.SYSTEM)).load(List.of(order));
      String item = Place.ofRow(Order.TABLE, order.id()).id();
      List<Probe> probes =
          List.of(
              new Probe(library.system(), Library.class, library.system(), order.id()),
              new Probe(SdkShop.SYSTEM, Sdk.class, SdkShop.SYSTEM, item));
      var samples = new Samples();
      for (int round = 0; round < run.size(7, 3); round++) {
        for (Probe probe : Samples.inTurn(probes, round)) {
          ProcessBuilder jvm =
              Jvm.of(
                  run,
                  List.of(),
                  probe.main(),
                  account.endpoint,
                  account.key,
                  account.database,
                  probe.place(),
                  probe.id());
          long start = System.nanoTime();
          Process process = jvm.start();
          try (BufferedReader out = process.inputReader(UTF_8)) {
            checkState(order.id().equals(out.readLine()), "%s read no row", probe.system());
            samples.add("start", probe.system(), "millis", (System.nanoTime() - start) / 1e6);
          } finally {
            process.destroyForcibly().waitFor();
          }
        }
      }
      samples.report();
    }
  }
}
