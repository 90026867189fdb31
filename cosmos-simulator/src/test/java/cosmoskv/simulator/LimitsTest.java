package cosmoskv.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBulkOperations;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.UniqueKey;
import com.azure.cosmos.models.UniqueKeyPolicy;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest extends SdkFixture {
  /** The status of a create, in a batch so that the SDK checks nothing itself. */
  private int statusOfCreate(ObjectNode item) {
    CosmosBatch batch = CosmosBatch.createCosmosBatch(P);
    batch.createItemOperation(item);
    return container.executeCosmosBatch(batch).getStatusCode();
  }

  @Test
  void anIdIsOneTo1023BytesWithoutSlashes() {
    assertThat(statusOfCreate(item("é".repeat(511) + "x"))).isEqualTo(200);
    assertThat(List.of("é".repeat(512), "", "a/b", "a\\b"))
        .extracting(id -> statusOfCreate(item(id)))
        .containsOnly(400);
    assertThat(statusOfCreate(item("a").put("id", 1))).isEqualTo(400);
  }

  @Test
  void anIdOutsideAsciiIsSignedAndFound() {
    container.createItem(item("Zürich 東京+%20"));

    assertThat(read("Zürich 東京+%20").get("id").asText()).isEqualTo("Zürich 東京+%20");
  }

  @Test
  void anItemIsAtMostTwoMegabytesHoweverItGrows() {
    int room = Limits.ITEM_BYTES - item("a").put("text", "").toString().length();

    container.createItem(item("a").put("text", "x".repeat(room)));

    assertThat(failure(() -> container.createItem(item("b").put("text", "x".repeat(room + 1)))))
        .isEqualTo("413/0");
    assertThat(
            failure(
                () ->
                    container.patchItem(
                        "a", P, CosmosPatchOperations.create().set("/n", 1), JsonNode.class)))
        .isEqualTo("413/0");
  }

  @Test
  void aBatchWhoseReplyPassesFourMegabytesFailsWith413() {
    container.createItem(item("a").put("text", "x".repeat(1_500_000)));
    CosmosBatch batch = CosmosBatch.createCosmosBatch(P);
    IntStream.range(0, 4).forEach(i -> batch.readItemOperation("a"));

    assertThat(container.executeCosmosBatch(batch).getResults())
        .extracting(CosmosBatchOperationResult::getStatusCode)
        .containsExactly(424, 424, 413, 424);
  }

  @Test
  void anItemNests128Deep() {
    assertThat(statusOfCreate(item("a").set("deep", Json.parse("[".repeat(128) + "]".repeat(128)))))
        .isEqualTo(200);
    assertThat(statusOfCreate(item("b").set("deep", Json.parse("[".repeat(129) + "]".repeat(129)))))
        .isEqualTo(400);
  }

  @ParameterizedTest
  @CsvSource({
    "1,200",
    "-1,200",
    "2147483647,200",
    "0,400",
    "-2,400",
    "null,400",
    "1.5,400",
    "2147483648,400",
    "\"5\",400"
  })
  void aTtlIsPositiveOrMinusOne(String ttl, int status) {
    container = create(properties -> properties.setDefaultTimeToLiveInSeconds(-1));

    assertThat(statusOfCreate(item("a").set("ttl", Json.parse(ttl)))).isEqualTo(status);
  }

  @Test
  void numbersAreRoundedToBinary64() {
    container.createItem(
        item("a").put("big", (1L << 53) + 1).put("whole", 2.0).put("fraction", 0.1));

    assertThat(read("a").retain("big", "whole", "fraction"))
        .hasToString("{\"big\":9007199254740992,\"whole\":2,\"fraction\":0.1}");
  }

  @Test
  void theItemAndTheHeaderMustAgreeOnThePartition() {
    assertThat(failure(() -> container.createItem(item("a"), new PartitionKey("q"), null)))
        .isEqualTo("400/1001");
  }

  @Test
  void aPartitionKeyOutsideAsciiIsQueried() {
    container.createItem(item("a").put("partition", "Zürich-東京😀"));

    assertThat(
            container.queryItems(
                "SELECT * FROM c ORDER BY c.id",
                new CosmosQueryRequestOptions().setPartitionKey(new PartitionKey("Zürich-東京😀")),
                JsonNode.class))
        .hasSize(1);
  }

  @Test
  void underHashVersionOneKeysCollidePast101Bytes() {
    container.createItem(item("a").put("partition", "k".repeat(100) + "1"));
    container.createItem(item("a").put("partition", "k".repeat(100) + "2"));
    container.createItem(item("a").put("partition", "k".repeat(101) + "1"));

    assertThat(
            failure(() -> container.createItem(item("a").put("partition", "k".repeat(101) + "2"))))
        .isEqualTo("409/0");
  }

  @Test
  void underHashVersionTwoAKeyIsAtMost2048Bytes() {
    container =
        create(
            properties ->
                properties
                    .getPartitionKeyDefinition()
                    .setVersion(PartitionKeyDefinitionVersion.V2));
    container.createItem(item("a").put("partition", "k".repeat(2048)));

    assertThat(failure(() -> container.createItem(item("a").put("partition", "k".repeat(2049)))))
        .isEqualTo("400/0");
  }

  @Test
  void aFullPartitionRefusesToGrowAndStillDeletes() {
    SIMULATOR.settings().partitionBytes(40);
    container.createItem(item("a"));

    assertThat(failure(() -> container.createItem(item("b")))).isEqualTo("403/1014");
    container.deleteItem("a", P, null);
    container.createItem(item("b"));
  }

  @Test
  void aUniqueKeyHoldsWithinAPartition() {
    container =
        create(
            properties ->
                properties.setUniqueKeyPolicy(
                    new UniqueKeyPolicy()
                        .setUniqueKeys(List.of(new UniqueKey(List.of("/email"))))));
    container.createItem(item("a").put("email", "x"));
    container.upsertItem(item("a").put("email", "x"));
    container.createItem(item("b").put("email", "x").put("partition", "q"));

    assertThat(failure(() -> container.createItem(item("b").put("email", "x")))).isEqualTo("409/0");
  }

  @Test
  void whatIsNotImplementedIsRefused() {
    assertThat(failure(() -> container.deleteAllItemsByPartitionKey(P, null))).isEqualTo("501/0");
    assertThat(failure(container::readThroughput)).isEqualTo("501/0");
    assertThat(failure(() -> query("SELECT c.n FROM c GROUP BY c.n", JsonNode.class)))
        .isEqualTo("400/0");
  }

  @Test
  void bulkOperationsFailOneByOne() {
    container.createItem(item("a"));

    List<Integer> statuses = new ArrayList<>();
    container
        .executeBulkOperations(
            Stream.of("none", "a")
                .map(id -> CosmosBulkOperations.getDeleteItemOperation(id, P))
                .toList())
        .forEach(result -> statuses.add(result.getResponse().getStatusCode()));

    assertThat(statuses).containsExactlyInAnyOrder(404, 204);
    assertThat(storedIds()).isEmpty();
  }

  @Test
  void aFullPartitionRefusesABatchInWhichAnyOperationGrowsAnItem() {
    container.createItem(item("a").put("n", 9));
    container.createItem(item("b"));
    SIMULATOR.settings().partitionBytes(0);
    CosmosBatch growing = CosmosBatch.createCosmosBatch(P);
    growing.deleteItemOperation("b");
    growing.patchItemOperation("a", CosmosPatchOperations.create().set("/n", 10));
    growing.deleteItemOperation("a");
    CosmosBatch level = CosmosBatch.createCosmosBatch(P);
    level.patchItemOperation("a", CosmosPatchOperations.create().set("/n", 8));
    level.deleteItemOperation("a");

    assertThat(container.executeCosmosBatch(growing).getResults())
        .extracting(result -> result.getStatusCode() + "/" + result.getSubStatusCode())
        .containsExactly("424/0", "403/1014", "424/0");
    assertThat(container.executeCosmosBatch(level).isSuccessStatusCode()).isTrue();
    assertThat(storedIds()).containsExactly("b");
  }
}
