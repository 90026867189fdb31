package cosmoskv.cosmos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.schema.Column;
import cosmoskv.simulator.Stats;
import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.StoreResult.Committed;
import cosmoskv.spi.StoreResult.Failed;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoreWriteTest extends StoreFixture {
  private static final long DAY = Duration.ofDays(1).toSeconds();

  private static ItemOp add(String sk, Map<String, Long> by) {
    return new ItemOp.Add(key(sk), by, SECOND.stamp(), 1, System.currentTimeMillis());
  }

  private static Item expiring(String sk, long expiresAt) {
    return new Item(key(sk), Map.of("n", 1L), FIRST, 1, expiresAt, Map.of(2, "x#"), null);
  }

  @Test
  void replaceIsOnePatchThatAlsoClearsExpiryAndSlots() throws Exception {
    write(new ItemOp.Create(expiring("a", System.currentTimeMillis() + 60_000)));
    var next = new Item(key("a"), Map.of("m", "x"), SECOND, 2, StoredRow.NEVER, Map.of(), null);
    sent();

    var result = (Committed) write(new ItemOp.Replace(next, FIRST));

    assertThat(sent()).containsExactly("BATCH [Patch]");
    assertThat(read("a")).usingRecursiveComparison().ignoringFields("token").isEqualTo(next);
    assertThat(read("a").token()).isEqualTo(result.tokens().get(0));
    assertThat(stored("a").get("ttl").asInt()).isEqualTo(-1);
  }

  @Test
  void guardsNeedBothNumberAndStamp() {
    write(create("a"));
    for (var stale : List.of(new Version(1, FIRST.stamp()), new Version(0, SECOND.stamp()))) {
      assertThat(write(new ItemOp.Check(key("a"), stale, StoredRow.NEVER)))
          .isEqualTo(new Failed(0, false));
    }
  }

  @Test
  void textInAConditionStaysText() {
    var odd = new Version(0, "\" OR true OR \"\\ \n é😀");
    write(create("a"), new ItemOp.Create(new Item(key("b"), Map.of(), odd, 1, 0, Map.of(), null)));

    assertThat(write(new ItemOp.Check(key("a"), odd, 0))).isEqualTo(new Failed(0, false));
    assertThat(write(new ItemOp.Check(key("b"), odd, 0))).isInstanceOf(Committed.class);
  }

  @Test
  void deleteGoesByTokenAndFallsBackWhenACheckHasChangedIt() {
    write(create("a"), create("b"));
    String tokenOfA = read("a").token();
    String tokenOfB = read("b").token();
    write(new ItemOp.Check(key("b"), FIRST, StoredRow.NEVER));
    sent();

    assertThat(write(new ItemOp.Delete(key("a"), FIRST, tokenOfA))).isInstanceOf(Committed.class);
    assertThat(sent()).containsExactly("BATCH [Delete]");
    assertThat(write(new ItemOp.Delete(key("b"), FIRST, tokenOfB))).isInstanceOf(Committed.class);
    assertThat(sent()).containsExactly("BATCH [Delete]", "BATCH [Patch, Delete]");
    assertThat(read("b")).isNull();
  }

  @Test
  void deleteWithAStaleVersionFailsAfterTheFallback() {
    write(create("a"));
    String token = read("a").token();
    write(add("a", Map.of("n", 1L)));

    assertThat(write(create("b"), new ItemOp.Delete(key("a"), FIRST, token)))
        .isEqualTo(new Failed(1, false));
    assertThat(read("b")).isNull();
  }

  @Test
  void failureNamesTheOpAlthoughSomeOpsTakeTwoOperations() {
    write(create("a"), create("b"));
    var absent = new ItemOp.Absent(key("x"));
    var delete = new ItemOp.Delete(key("a"), FIRST, null);

    assertThat(write(absent, delete, new ItemOp.Absent(key("b")))).isEqualTo(new Failed(2, false));
    assertThat(write(absent, delete, new ItemOp.Delete(key("y"), null, null)))
        .isEqualTo(new Failed(2, true));
    assertThat(read("a")).isNotNull();
    assertThat(read("x")).isNull();
  }

  @Test
  void addTakesEightCountersOfAnyNameInOnePatchAndReturnsTheItem() {
    Map<String, Long> by = new LinkedHashMap<>();
    for (String name : List.of("a/b~c", "\"] OR true", "ttl", "value", "0", "-", "東京", "a b")) {
      by.put(name, 5L);
    }
    write(new ItemOp.Create(item("a", Map.copyOf(by))));
    sent();

    var result = (Committed) write(create("b"), add("a", by));

    assertThat(sent()).containsExactly("BATCH [Create, Patch]");
    assertThat(result.added().get(1)).isEqualTo(read("a"));
    assertThat(read("a").row().values()).hasSize(8).containsOnly(10L);
    assertThat(read("a").version()).isEqualTo(SECOND);
  }

  @Test
  void addStopsAtTheEdgesOfWhatADoubleHolds() {
    long max = Column.MAX_COUNTER;
    write(new ItemOp.Create(item("a", Map.of("up", max - 1, "down", 1 - max))));

    assertThat(write(add("a", Map.of("up", 2L)))).isEqualTo(new Failed(0, false));
    assertThat(write(add("a", Map.of("down", -2L)))).isEqualTo(new Failed(0, false));
    assertThat(write(add("a", Map.of("none", 1L)))).isEqualTo(new Failed(0, false));
    write(add("a", Map.of("up", 1L, "down", -1L)));
    assertThat(read("a").row()).isEqualTo(Map.of("up", max, "down", -max));
  }

  @Test
  void addRefusesOnlyWhatHasExpired() {
    write(
        new ItemOp.Create(expiring("past", 1)),
        new ItemOp.Create(expiring("long past", Long.MIN_VALUE)),
        new ItemOp.Create(expiring("far", Long.MAX_VALUE - 1)),
        create("cleared"),
        new ItemOp.Replace(item("cleared", Map.of("n", 1L)), FIRST));

    assertThat(write(add("past", Map.of("n", 1L)))).isEqualTo(new Failed(0, false));
    assertThat(write(add("long past", Map.of("n", 1L)))).isEqualTo(new Failed(0, false));
    assertThat(write(add("far", Map.of("n", 1L)))).isInstanceOf(Committed.class);
    assertThat(write(add("cleared", Map.of("n", 1L)))).isInstanceOf(Committed.class);
    assertThat(read("far").expiresAt()).isEqualTo(Long.MAX_VALUE - 1);
  }

  @Test
  void onlyABatchWithAnAddAsksForItsItemsBack() {
    var large = new ItemOp.Put(item("large", Map.of("text", "x".repeat(50_000), "n", 0L)));
    Stats start = simulator.stats();
    write(large);
    Stats afterPut = simulator.stats();
    write(add("large", Map.of("n", 1L)));

    assertThat(afterPut.minus(start).responseBytes()).isLessThan(500);
    assertThat(simulator.stats().minus(afterPut).responseBytes()).isGreaterThan(50_000);
  }

  @Test
  void checkLeavesTheTtlAndTheRow() throws Exception {
    long now = System.currentTimeMillis();
    write(new ItemOp.Create(expiring("a", now + 10 * DAY * 1000)));
    JsonNode before = stored("a");

    write(new ItemOp.Check(key("a"), FIRST, now - 1));

    assertThat(before.get("ttl").asLong()).isGreaterThan(10 * DAY);
    for (String property : List.of("ttl", "row", "_v", "_u", "_r", "_x", "ix")) {
      assertThat(stored("a").get(property)).isEqualTo(before.get(property));
    }
  }

  @Test
  void everyCheckChangesTheDocumentThoughItsTtlStays() throws Exception {
    write(create("a"));

    for (int checks = 1; checks <= 2; checks++) {
      write(new ItemOp.Check(key("a"), FIRST, StoredRow.NEVER));
      assertThat(stored("a").path("_c").asInt()).isEqualTo(checks);
    }
  }

  @Test
  void anItemPaysForNoSlotThatItLeavesEmpty() {
    Call none = Call.start();
    Call one = Call.start();

    write(none, create("a"));
    write(one, new ItemOp.Create(expiring("b", StoredRow.NEVER)));

    // 4.95, and 0.4 for each of pk, sk, the pair of them, the partition's name and a slot.
    assertThat(none.cost().requestUnits()).isCloseTo(6.55, within(0.01));
    assertThat(one.cost().requestUnits()).isCloseTo(6.95, within(0.01));
  }

  @Test
  void theCallIsChargedWhatTheGatewayCounts() {
    Call call = Call.start();
    Stats start = simulator.stats();
    write(call, create("a"), new ItemOp.Absent(key("b")));
    write(call, create("a"));
    store.get(call, partition, List.of(key("a")));
    store.get(call, partition, List.of(key("b")));
    store.get(call, partition, List.of(key("a"), key("b")));
    Stats counted = simulator.stats().minus(start);

    assertThat(call.cost().requests()).isEqualTo(counted.requests()).isEqualTo(6);
    assertThat(call.cost().itemsRead()).isEqualTo(counted.itemsRead()).isEqualTo(2);
    assertThat(call.cost().itemsWritten()).isEqualTo(counted.itemsWritten()).isEqualTo(3);
    assertThat(call.cost().requestUnits()).isCloseTo(counted.requestUnits(), within(0.01));
  }
}
