package cosmoskv.facts;

import static cosmoskv.facts.Expect.expect;
import static cosmoskv.facts.Fact.Basis.DOCUMENTED;
import static cosmoskv.facts.Fact.Basis.SDK_TEST;
import static cosmoskv.facts.Fact.Basis.UNDOCUMENTED;

import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBatchResponse;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

final class BatchFacts extends Probe {
  BatchFacts(Sandbox sandbox) {
    super(sandbox);
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchOrdered")
  void operationsRunInOrder() {
    expect(
            statuses(
                batch -> {
                  batch.createItemOperation(item("a").put("n", 1));
                  batch.replaceItemOperation("a", item("a").put("n", 2));
                }))
        .containsExactly(201, 200);
    expect(read("a").get("n").asInt()).isEqualTo(2);
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchWithCreateConflict")
  void aFailedBatchWritesNothingAndAnswers424ForTheOthers() {
    insert(item("taken"));

    CosmosBatchResponse response =
        execute(
            batch -> {
              batch.createItemOperation(item("before"));
              batch.createItemOperation(item("taken"));
              batch.createItemOperation(item("after"));
            });

    expect(response.getStatusCode()).isEqualTo(409);
    expect(response.getResults().stream().map(CosmosBatchOperationResult::getStatusCode).toList())
        .containsExactly(424, 409, 424);
    expect(storedIds()).containsExactly("taken");
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchWithCreateConflict")
  void creatingATakenIdIs409() {
    insert(item("a").put("n", 1));

    expect(statuses(batch -> batch.createItemOperation(item("a").put("n", 2))))
        .containsExactly(409);
    expect(read("a").get("n").asInt()).isEqualTo(1);
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchCrud")
  void anUpsertCreatesOrReplacesWhole() {
    insert(item("old").put("gone", true));

    expect(
            statuses(
                batch -> {
                  batch.upsertItemOperation(item("new"));
                  batch.upsertItemOperation(item("old"));
                }))
        .containsExactly(201, 200);
    expect(read("old").has("gone")).isEqualTo(false);
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchWithDeleteOfNonExistentEntity")
  void deletingAMissingItemIs404() {
    expect(statuses(batch -> batch.deleteItemOperation("none"))).containsExactly(404);
  }

  @Fact(basis = DOCUMENTED, evidence = "Javadoc of CosmosBatchItemRequestOptions.setIfMatchETag")
  void aDeleteWithAStaleEtagIs412() {
    String stale = insert(item("a"));
    String current = container.upsertItem(item("a").put("n", 1)).getETag();

    expect(deleteIfMatch(stale)).containsExactly(412);
    expect(deleteIfMatch(current)).containsExactly(204);
  }

  @Fact(basis = DOCUMENTED, evidence = "Javadoc of CosmosBatchItemRequestOptions.setIfMatchETag")
  void aDeleteUnderAnEtagLeavesTheItemAsItWasOrRemovesIt() {
    String stale = insert(item("a"));
    String current = container.upsertItem(item("a").put("n", 1)).getETag();
    var before = read("a");

    deleteIfMatch(stale);
    expect(read("a")).isEqualTo(before);
    deleteIfMatch(current);
    expect(storedIds()).isEmpty();
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "An ETag is documented to change with each update, not across a delete")
  void anItemCreatedAgainHasANewEtag() {
    String first = insert(item("a"));
    container.deleteItem("a", key, null);

    expect(insert(item("a"))).isNotEqualTo(first);
  }

  private List<Integer> deleteIfMatch(String etag) {
    return statuses(
        batch ->
            batch.deleteItemOperation(
                "a", new CosmosBatchItemRequestOptions().setIfMatchETag(etag)));
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "Follows from ordered operations; only create then replace is tested by the SDK")
  void createThenDeleteOfOneIdAssertsThatItIsAbsent() {
    Consumer<CosmosBatch> assertAbsent =
        batch -> {
          batch.createItemOperation(item("a"));
          batch.deleteItemOperation("a");
        };

    expect(statuses(assertAbsent)).containsExactly(201, 204);
    expect(storedIds()).isEmpty();
    insert(item("a"));
    expect(statuses(assertAbsent)).containsExactly(409, 424);
  }

  @Fact(basis = UNDOCUMENTED, evidence = "Follows from ordered operations")
  void upsertThenDeleteOfOneIdRemovesItIfPresent() {
    insert(item("there"));

    expect(
            statuses(
                batch -> {
                  for (String id : List.of("there", "absent")) {
                    batch.upsertItemOperation(item(id));
                    batch.deleteItemOperation(id);
                  }
                }))
        .containsExactly(200, 204, 201, 204);
    expect(storedIds()).isEmpty();
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchItemETagTest")
  void resultsCarryTheNewEtags() {
    CosmosBatchResponse response = execute(batch -> batch.createItemOperation(item("a")));

    expect(response.getResults().get(0).getETag()).isEqualTo(read("a").get("_etag").asText());
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchWithTooManyOperationsTest")
  void aBatchHolds100Operations() {
    expect(failure(() -> execute(creates(101, 0)))).isEqualTo(400);
    expect(statuses(creates(100, 0))).isEqualTo(Collections.nCopies(100, 201));
  }

  @Fact(basis = SDK_TEST, evidence = "TransactionalBatchTest.batchLargerThanServerRequest")
  void aBatchWellOverTwoMegabytesIs413() {
    expect(failure(() -> execute(creates(20, 128_000)))).isEqualTo(413);
    expect(storedIds()).isEmpty();
  }

  @Fact(
      basis = UNDOCUMENTED,
      evidence = "Service quotas says 2 MB, but not how the bytes are counted")
  void aBatchJustUnderTwoMillionBytesIsAccepted() {
    expect(statuses(creates(20, 99_800))).isEqualTo(Collections.nCopies(20, 201));
  }

  private Consumer<CosmosBatch> creates(int count, int padding) {
    return batch ->
        IntStream.range(0, count)
            .forEach(
                i -> batch.createItemOperation(item("i" + i).put("text", "x".repeat(padding))));
  }
}
