package cosmoskv.examples.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import cosmoskv.Row;
import cosmoskv.admin.Admin;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalyticsTest {
  private static final List<Row> REQUESTS =
      IntStream.range(0, 12)
          .mapToObj(
              i ->
                  Row.of(
                      "seq",
                      100 - i,
                      "at",
                      i,
                      "client",
                      "c" + i % 5,
                      "method",
                      "GET",
                      "path",
                      "/",
                      "status",
                      200,
                      "bytes",
                      1L << i))
          .toList();

  private final ManualEnvironment environment = new ManualEnvironment(1);

  private Database open(KeyValueStore store, Batching.Mode mode) {
    DatabaseOptions options =
        DatabaseOptions.defaults()
            .withEnvironment(environment)
            .withBatching(new Batching(mode, Duration.ofSeconds(4)));
    DatabaseAdapter adapter = KvAdapters.createKvAdapter(store, environment);
    Admin.on(adapter, options).migrate(Analytics.schemas());
    return Database.open(adapter, options, Analytics.schemas());
  }

  /** Says whether the run was killed before its end. */
  private boolean runUntilKilled(KeyValueStore store, Batching.Mode mode, int requests) {
    FaultyStore faults = FaultyStore.wrap(store, environment);
    Database db = open(faults, mode);
    faults
        .crashAfter(requests)
        .afterEachCommit(write -> environment.advance(Duration.ofSeconds(1)));
    try {
      var analytics = new Analytics(db);
      analytics.record(REQUESTS);
      analytics.report();
      return false;
    } catch (DatabaseException e) {
      assertThat(e).hasMessageContaining("crashed");
      return true;
    }
  }

  @ParameterizedTest
  @CsvSource({"LOG,LOG", "OFF,OFF", "MEMORY,MEMORY", "MEMORY,LOG", "MEMORY,OFF", "LOG,MEMORY"})
  @Tag("long")
  void rerun_afterTwoCrashesAtAnyRequest_givesExactTotals(Batching.Mode first, Batching.Mode then) {
    boolean killed = true;
    for (int requests = 0; killed; requests++) {
      KeyValueStore store = Memory.store();
      killed = runUntilKilled(store, first, requests);
      runUntilKilled(store, then, requests / 2);

      var analytics = new Analytics(open(store, then));
      analytics.record(REQUESTS);

      JsonNode report = analytics.report();
      assertThat(report.get("events").asLong()).isEqualTo(12);
      assertThat(report.get("bytes").asLong()).isEqualTo(4_095);
      assertThat(report.get("distinctClients").asLong()).isEqualTo(5);
      assertThat(killed || requests > REQUESTS.size()).isTrue();
    }
  }
}
