package cosmoskv.suites.stress;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.admin.Admin;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.RequestKind;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.suites.backend.Backend;
import cosmoskv.suites.simulation.Connection;
import cosmoskv.suites.simulation.Outcome;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class WireStressTest {
  private static final int THREADS = 32;
  private static final int CALLS = 25;

  @Test
  void thirtyTwoThreads_stayStrictlySerializable_throughTheSdkAndWireFaults() throws Exception {
    var crowd = new Crowd();
    try (CosmosSimulator simulator = CosmosSimulator.start();
        DatabaseAdapter adapter =
            Backend.container(simulator.connectionString(), "stress")
                .adapter(crowd.options.environment())) {
      Admin admin = Admin.on(adapter, crowd.options);
      admin.migrate(Crowd.SCHEMAS);
      // Two databases, so that not all the threads take turns within one.
      List<Database> databases =
          List.of(
              Database.open(adapter, crowd.options, Crowd.SCHEMAS),
              Database.open(adapter, crowd.options, Crowd.SCHEMAS));
      List<Fault> faults =
          List.of(
              Fault.throttle(Duration.ofMillis(5)),
              Fault.conflict(),
              Fault.fail(503, 0).on(RequestKind.BATCH),
              Fault.failAfterCommit(408, 0),
              Fault.dropRequest(),
              Fault.dropReply(),
              Fault.commitLate());
      for (int i = 0; i < faults.size(); i++) {
        simulator.faults().add(faults.get(i).atRate(0.01, i));
      }

      Threads.run(
          THREADS,
          thread -> {
            Runnable client =
                crowd.client(thread, new Connection(databases.get(thread % 2))::perform);
            for (int call = 0; call < CALLS; call++) {
              client.run();
              if (call % 10 == 9) {
                simulator.faults().releaseHeld();
              }
              if (crowd.isFullOfDoubt()) {
                simulator.faults().clear();
              }
            }
          });
      simulator.faults().clear();
      simulator.faults().releaseHeld();

      assertThat(simulator.faults().struck()).isGreaterThan(10);
      assertThat(crowd.count(Outcome.Kind.DONE)).isGreaterThan(THREADS * CALLS / 2);
      crowd.verify(databases.get(0));
      assertThat(admin.check().findings()).isEmpty();
    }
  }
}
