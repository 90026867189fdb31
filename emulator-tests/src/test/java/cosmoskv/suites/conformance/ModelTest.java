package cosmoskv.suites.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.kv.KvAdapters;
import cosmoskv.limits.DynamoDbLimits;
import cosmoskv.memory.Memory;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.spi.WriteResult.Cause;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random schemas and calls give the same answers as on the reference adapter. {@code
 * -Dmodel.seed=FIRST -Dmodel.seeds=COUNT} runs other seeds.
 */
@Tag("long")
class ModelTest {
  private static final int STEPS = 150;

  private static void run(Function<Environment, KeyValueStore> stores, int usualSeeds) {
    long first = Long.getLong("model.seed", 1);
    int seeds = Integer.getInteger("model.seeds", usualSeeds);
    var clock = new ManualEnvironment(first);
    Set<String> outcomes = new HashSet<>();
    try (DatabaseAdapter adapter = KvAdapters.createKvAdapter(stores.apply(clock), clock)) {
      adapter.prepare(Call.start(), List.of());
      for (long seed = first; seed < first + seeds; seed++) {
        try {
          outcomes.addAll(new Model(seed, adapter, clock).run(STEPS));
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("Replay with -Dmodel.seed=" + seed + " -Dmodel.seeds=1", e);
        }
      }
    }
    if (seeds >= usualSeeds) {
      assertThat(outcomes).as("ways in which writes ended").hasSize(Cause.values().length + 1);
    }
  }

  @Test
  void memory() {
    run(Backend.MEMORY::store, 100);
  }

  @Test
  void memoryThatExpiresAndPagesLikeCosmos() {
    run(
        clock ->
            FaultyStore.wrap(Memory.store(), clock)
                .likeCosmos(Duration.ofSeconds(15))
                .pagesOf(1)
                .expireAtRate(0.02),
        50);
  }

  @Test
  void sqlite() {
    run(Backend.SQLITE::store, 30);
  }

  @Test
  void postgres() {
    run(Backend.POSTGRES::store, 30);
  }

  @Test
  void memoryWithTheLimitsOfDynamoDb() {
    run(clock -> Memory.store(DynamoDbLimits.LIMITS), 30);
  }

  @Test
  void dynamoDb() {
    run(Backend.DYNAMODB::store, 5);
  }

  @Test
  void cosmos() {
    run(Backend.COSMOS::store, 8);
  }
}
