package cosmoskv.suites.release;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.models.CompositePath;
import com.azure.cosmos.models.CompositePathSortOrder;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.ExcludedPath;
import com.azure.cosmos.models.IncludedPath;
import com.azure.cosmos.models.IndexingMode;
import com.azure.cosmos.models.IndexingPolicy;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Gives a test its own copy of a file that {@link SampleMaker} wrote. */
record Samples(Path folder) {
  /** A clock at {@link Data#OPENED}, whose seed none of the samples' writers had. */
  static ManualEnvironment clock() {
    var clock = new ManualEnvironment(1000);
    clock.setTime(Data.OPENED);
    return clock;
  }

  static String text(String name) {
    return new String(bytes(name), StandardCharsets.UTF_8);
  }

  private static byte[] bytes(String name) {
    try (InputStream in = Samples.class.getResourceAsStream("format-1/" + name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path copy(String name) throws IOException {
    return Files.write(folder.resolve(name), bytes(name));
  }

  Site sqlite(String name) throws IOException {
    return Site.sqlite(copy(name), clock());
  }

  /** Creates the container as the release defined it, and loads its items, without the library. */
  static Site cosmos(CosmosSimulator simulator) throws IOException {
    Site site = Site.cosmos(simulator, clock());
    JsonNode definition = new ObjectMapper().readTree(text("cosmos-container.json"));
    // The default names are part of the sample: a deployment that set none has its data there.
    String database = "hot-updater";
    try (CosmosClient client =
        new CosmosClientBuilder()
            .endpoint(simulator.endpoint())
            .key(simulator.key())
            .gatewayMode()
            .buildClient()) {
      client.createDatabase(database);
      client.getDatabase(database).createContainer(container(definition));
    }
    String items = String.join(",", text("cosmos-items.jsonl").lines().toList());
    simulator.loadItems(database, definition.get("id").asText(), "[" + items + "]");
    return site;
  }

  private static CosmosContainerProperties container(JsonNode definition) {
    var key =
        new PartitionKeyDefinition()
            .setPaths(List.of(definition.at("/partitionKey/paths/0").asText()))
            .setKind(PartitionKind.HASH)
            .setVersion(PartitionKeyDefinitionVersion.V2);
    JsonNode policy = definition.get("indexingPolicy");
    List<CompositePath> composite =
        paths(
            policy.at("/compositeIndexes/0"),
            path -> new CompositePath().setPath(path).setOrder(CompositePathSortOrder.ASCENDING));
    return new CosmosContainerProperties(definition.get("id").asText(), key)
        .setDefaultTimeToLiveInSeconds(definition.get("defaultTtl").asInt())
        .setIndexingPolicy(
            new IndexingPolicy()
                .setAutomatic(true)
                .setIndexingMode(IndexingMode.CONSISTENT)
                .setIncludedPaths(paths(policy.get("includedPaths"), IncludedPath::new))
                .setExcludedPaths(paths(policy.get("excludedPaths"), ExcludedPath::new))
                .setCompositeIndexes(List.of(composite)));
  }

  private static <T> List<T> paths(JsonNode list, Function<String, T> make) {
    return list.findValuesAsText("path").stream().map(make).toList();
  }
}
