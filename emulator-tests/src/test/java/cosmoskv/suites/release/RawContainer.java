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
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** A sample's container on the simulator, made and loaded without the library. */
public record RawContainer(CosmosSimulator simulator, String id) {
  /** The default names are part of a sample: a deployment that set none has its data there. */
  private static final String DATABASE = "hot-updater";

  /** Creates it by the definition that a release printed. */
  public static RawContainer create(CosmosSimulator simulator, String json) throws IOException {
    JsonNode definition = new ObjectMapper().readTree(json);
    try (CosmosClient client =
        new CosmosClientBuilder()
            .endpoint(simulator.endpoint())
            .key(simulator.key())
            .gatewayMode()
            .buildClient()) {
      client.createDatabase(DATABASE);
      client.getDatabase(DATABASE).createContainer(container(definition));
    }
    return new RawContainer(simulator, definition.get("id").asText());
  }

  /** Adds items, each given as JSON. */
  public void load(List<String> items) {
    simulator.loadItems(DATABASE, id, "[" + String.join(",", items) + "]");
  }

  /** The items with their system properties, oldest first. */
  public JsonNode items() throws IOException {
    return new ObjectMapper().readTree(simulator.dumpItems(DATABASE, id));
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
