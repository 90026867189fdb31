package cosmoskv.facts;

import static cosmoskv.facts.Expect.expect;
import static cosmoskv.facts.Expect.require;
import static cosmoskv.facts.Fact.Basis.DOCUMENTED;
import static cosmoskv.facts.Fact.Basis.UNDOCUMENTED;

import com.azure.cosmos.models.CosmosPatchOperations;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;

final class ExpiryFacts extends Probe {
  ExpiryFacts(Sandbox sandbox) {
    super(sandbox);
  }

  @Fact(basis = DOCUMENTED, evidence = "Time to Live")
  void underADefaultOfMinusOneOnlyItemsWithAPositiveTtlExpire() {
    insert(item("brief").put("ttl", 1));
    insert(item("longest").put("ttl", Integer.MAX_VALUE));
    insert(item("never").put("ttl", -1));
    insert(item("plain"));

    sandbox.letPass(Duration.ofSeconds(3));

    expect(storedIds()).containsExactlyInAnyOrder("longest", "never", "plain");
  }

  @Fact(basis = UNDOCUMENTED, evidence = "Time to Live says so of queries only")
  void anExpiredItemIsAbsentForReadsAndWrites() {
    insert(item("a").put("ttl", 1));

    sandbox.letPass(Duration.ofSeconds(3));

    expect(failure(() -> read("a"))).isEqualTo(404);
    expect(statuses(batch -> batch.deleteItemOperation("a"))).containsExactly(404);
    expect(statuses(batch -> batch.createItemOperation(item("a")))).containsExactly(201);
  }

  @Fact(basis = DOCUMENTED, evidence = "Time to Live: counted from the last modification")
  void aWriteStartsTheTtlAgain() {
    insert(item("upserted").put("ttl", 8));
    insert(item("patched").put("ttl", 8));
    insert(item("idle").put("ttl", 8));

    sandbox.letPass(Duration.ofSeconds(5));
    container.upsertItem(item("upserted").put("ttl", 8));
    container.patchItem("patched", key, patch().set("/n", 1), JsonNode.class);
    sandbox.letPass(Duration.ofSeconds(5));

    expect(storedIds()).containsExactlyInAnyOrder("upserted", "patched");
  }

  @Fact(basis = DOCUMENTED, evidence = "Partial document update FAQ: ttl can be patched")
  void aPatchSetsAndLiftsTheTtl() {
    insert(item("set"));
    insert(item("lifted").put("ttl", 3));

    execute(
        batch -> {
          batch.patchItemOperation("set", patch().set("/ttl", 1));
          batch.patchItemOperation("lifted", patch().set("/ttl", -1));
        });
    sandbox.letPass(Duration.ofSeconds(5));

    expect(storedIds()).containsExactly("lifted");
  }

  @Fact(basis = DOCUMENTED, evidence = "Time to Live; Partial document update: increment")
  void anIncrementThatLeavesTheTtlAloneKeepsTheItem() {
    insert(item("a").put("ttl", 60).put("_c", 0));

    sandbox.letPass(Duration.ofSeconds(2));
    expect(statuses(batch -> batch.patchItemOperation("a", count(), where("c._c = 0"))))
        .containsExactly(200);
    sandbox.letPass(Duration.ofSeconds(2));

    JsonNode kept = read("a");
    expect(List.of(kept.get("ttl").asInt(), kept.get("_c").asInt())).containsExactly(60, 1);
  }

  /** Otherwise the time that is left would count from the earlier write, and end too soon. */
  @Fact(basis = DOCUMENTED, evidence = "Time to Live: counted from the last modification")
  void aPatchThatSetsTheTtlMovesTheTimestamp() {
    movesTheTimestamp(count().set("/ttl", 58));
  }

  @Fact(
      basis = DOCUMENTED,
      evidence =
          "Time to Live: counted from the last modification. One user of the .NET SDK reports otherwise")
  void aPatchThatLeavesTheTtlAloneMovesTheTimestamp() {
    movesTheTimestamp(count());
  }

  private static CosmosPatchOperations count() {
    return patch().increment("/_c", 1);
  }

  private void movesTheTimestamp(CosmosPatchOperations steps) {
    insert(item("a").put("ttl", 60).put("_c", 0));
    long before = read("a").get("_ts").asLong();

    sandbox.letPass(Duration.ofSeconds(2));
    expect(statuses(batch -> batch.patchItemOperation("a", steps, where("c._c = 0"))))
        .containsExactly(200);

    long after = read("a").get("_ts").asLong();
    require(after > before, "a _ts later than " + before, after);
  }
}
