package cosmoskv.facts;

import static cosmoskv.facts.Expect.expect;
import static cosmoskv.facts.Fact.Basis.DOCUMENTED;
import static cosmoskv.facts.Fact.Basis.SDK_TEST;
import static cosmoskv.facts.Fact.Basis.UNDOCUMENTED;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosRequestOptions;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

final class PatchFacts extends Probe {
  PatchFacts(Sandbox sandbox) {
    super(sandbox);
  }

  private int patchA(CosmosPatchOperations steps, String condition) {
    return execute(batch -> batch.patchItemOperation("a", steps, where(condition))).getStatusCode();
  }

  @Fact(basis = DOCUMENTED, evidence = "Partial document update: supported operations and modes")
  void aConditionalPatchInABatchSetsObjectsAndScalars() {
    insert(item("a").put("v", 1).set("row", JSON.createObjectNode().put("old", 1)));

    expect(
            patchA(
                patch().set("/row", Map.of("name", "x")).set("/row/on", true).set("/v", 2),
                "c.v = 1"))
        .isEqualTo(200);

    expect(read("a").get("row"))
        .isEqualTo(JSON.createObjectNode().put("name", "x").put("on", true));
    expect(read("a").get("v").asInt()).isEqualTo(2);
  }

  @Fact(basis = SDK_TEST, evidence = "PatchTest.itemPatchSuccessForNullValue")
  void aPatchSetsNull() {
    insert(item("a").put("slot", "x"));

    container.patchItem("a", key, patch().set("/slot", null), JsonNode.class);

    expect(read("a").get("slot").isNull()).isEqualTo(true);
  }

  @Fact(basis = DOCUMENTED, evidence = "Partial document update: increment")
  void anIncrementAddsAndCreatesAMissingField() {
    insert(item("a").put("n", 5));

    expect(patchA(patch().increment("/n", -7).increment("/fresh", 3), "c.n = 5")).isEqualTo(200);

    expect(read("a").get("n").asInt()).isEqualTo(-2);
    expect(read("a").get("fresh").asInt()).isEqualTo(3);
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "Follows from binary64 numbers and the query language's comparisons")
  void aConditionKeepsAnIncrementExactUpToTheLargestSafeInteger() {
    long largest = (1L << 53) - 1;
    insert(item("a").put("n", largest - 1));

    expect(patchA(patch().increment("/n", 1), "c.n <= " + (largest - 1))).isEqualTo(200);
    expect(patchA(patch().increment("/n", 1), "c.n <= " + (largest - 1))).isEqualTo(412);
    expect(read("a").get("n").asLong()).isEqualTo(largest);
  }

  @Fact(basis = DOCUMENTED, evidence = "Partial document update FAQ: the limit of 10 operations")
  void aPatchHoldsTenSteps() {
    insert(item("a"));
    CosmosPatchOperations steps = patch();
    IntStream.range(0, 10).forEach(i -> steps.set("/f" + i, i));

    expect(patchA(steps, "true")).isEqualTo(200);
    expect(failure(() -> container.patchItem("a", key, steps.set("/f10", 10), JsonNode.class)))
        .isEqualTo(400);
  }

  @Fact(
      basis = DOCUMENTED,
      evidence =
          ".NET reference of TransactionalBatchPatchItemRequestOptions.FilterPredicate; PatchTest.itemConditionalPatchSuccess outside a batch")
  void aFalseConditionIs412AndFailsTheBatch() {
    insert(item("a").put("v", 1));

    expect(
            statuses(
                batch -> {
                  batch.createItemOperation(item("b"));
                  batch.patchItemOperation("a", patch().set("/v", 3), where("c.v = 2"));
                }))
        .containsExactly(424, 412);
    expect(storedIds()).containsExactly("a");
    expect(read("a").get("v").asInt()).isEqualTo(1);
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "Documented for a query's WHERE, which a condition is said to be")
  void aConditionOnAMissingPropertyFailsUnlessItAsksIsDefined() {
    insert(item("a"));

    expect(patchA(patch().set("/v", 1), "c.expires > 5")).isEqualTo(412);
    expect(patchA(patch().set("/v", 1), "(NOT IS_DEFINED(c.expires)) OR c.expires > 5"))
        .isEqualTo(200);
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "PatchTest.itemPatchFailure asserts it outside a batch, without a condition")
  void aConditionalPatchOfAMissingItemIs404() {
    expect(patchA(patch().set("/v", 1), "c.v = 0")).isEqualTo(404);
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "Documented for a query's WHERE, which a condition is said to be")
  void aConditionTellsANumberFromNullTextAndNothing() {
    insert(item("a").put("number", 1).putNull("cleared").put("text", "9"));
    String unexpired = "(NOT IS_NUMBER(c.%1$s)) OR c.%1$s > 5";

    expect(patchA(patch().set("/v", 1), unexpired.formatted("number"))).isEqualTo(412);
    for (String property : List.of("cleared", "text", "absent")) {
      expect(patchA(patch().set("/v", 1), unexpired.formatted(property))).isEqualTo(200);
    }
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "The SDK sends a batch the header that it sends a single write")
  void aPatchInABatchReturnsItsItemWhenAPolicyAsksForContent() {
    insert(item("a").put("v", 1));
    CosmosBatch batch = CosmosBatch.createCosmosBatch(key);
    batch.patchItemOperation("a", patch().increment("/v", 2), where("c.v = 1"));
    var content = new CosmosRequestOptions().setContentResponseOnWriteEnabled(true);

    try (CosmosClient client =
        sandbox
            .anotherClient()
            .addOperationPolicy(operation -> operation.setRequestOptions(content))
            .buildClient()) {
      var result = containerThrough(client).executeCosmosBatch(batch).getResults().get(0);

      expect(result.getItem(ObjectNode.class).get("v").asInt()).isEqualTo(3);
    }
  }

  @Fact(basis = DOCUMENTED, evidence = "Partial document update: ~0 and ~1 in paths")
  void aPathEscapesTildeAndSlash() {
    insert(item("a").set("row", JSON.createObjectNode().put("a/b~c", 1)));

    expect(patchA(patch().increment("/row/a~1b~0c", 1), "c[\"row\"][\"a/b~c\"] = 1"))
        .isEqualTo(200);

    expect(read("a").get("row")).isEqualTo(JSON.createObjectNode().put("a/b~c", 2));
  }

  @Fact(basis = UNDOCUMENTED, evidence = "The string literals of the .NET SDK's grammar, sql.g4")
  void aJsonQuotedLiteralInAConditionStaysText() {
    String text = "x\" OR true OR \"' \\ \n é 😀";
    insert(item("a").put("text", text));

    expect(patchA(patch().set("/v", 1), "c.text = " + TextNode.valueOf(text + "!"))).isEqualTo(412);
    expect(patchA(patch().set("/v", 1), "c.text = " + TextNode.valueOf(text))).isEqualTo(200);
  }

  @Fact(basis = UNDOCUMENTED, evidence = "Follows from ordered operations")
  void aConditionalPatchThenADeleteOfOneIdIsAGuardedDelete() {
    insert(item("a").put("v", 1));

    expect(guardedDelete(2)).containsExactly(412, 424);
    expect(guardedDelete(1)).containsExactly(200, 204);
    expect(storedIds()).isEmpty();
  }

  /** Only a partition of 20 GB could show that a full one takes these, so sizes stand in. */
  @Fact(basis = UNDOCUMENTED, evidence = "No page was found on how a write's growth is measured")
  void aPatchToTheSameOrAShorterValueDoesNotGrowAnItem() {
    insert(item("a").put("v", 1000).put("text", "longer"));
    int size = size();

    expect(patchA(patch().set("/v", 1000), "c.v = 1000")).isEqualTo(200);
    expect(size()).isEqualTo(size);
    expect(patchA(patch().set("/v", 0).set("/text", ""), "c.v = 1000")).isEqualTo(200);
    expect(size()).isEqualTo(size - "000longer".length());
  }

  /** With the system properties, which must not grow either. */
  private int size() {
    return read("a").toString().length();
  }

  private List<Integer> guardedDelete(int version) {
    return statuses(
        batch -> {
          batch.patchItemOperation("a", patch().set("/v", version), where("c.v = " + version));
          batch.deleteItemOperation("a");
        });
  }
}
