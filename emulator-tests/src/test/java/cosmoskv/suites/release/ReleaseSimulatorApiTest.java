package cosmoskv.suites.release;

import static cosmoskv.suites.release.Data.ADA;
import static cosmoskv.suites.release.Data.CY;
import static cosmoskv.suites.release.Data.DEE;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.simulator.Consistency;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.RequestKind;
import cosmoskv.simulator.Stats;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls the controls that the release's page on the simulator names. */
class ReleaseSimulatorApiTest {
  private final CosmosSimulator simulator = CosmosSimulator.start();

  @AfterEach
  void close() {
    simulator.close();
  }

  @Test
  void settingsAndCounts() throws IOException {
    simulator
        .settings()
        .consistency(Consistency.STRONG)
        .multipleWriteRegions(false)
        .emptyQueryPlans(false)
        .maxPageItems(2)
        .emptyPages(true)
        .reindexPolls(0)
        .lingeringExpiry(false)
        .partitionBytes(1L << 30)
        .entraRoleAssigned(true);

    Samples.cosmos(simulator)
        .use(
            Club.CURRENT,
            Usage.CURRENT,
            db -> {
              assertThat(db.query(Club.CURRENT.members.entity).stream())
                  .containsExactly(ADA, CY, DEE);
              Stats before = simulator.stats();
              simulator.clearRequests();
              assertThat(db.get(Club.SETTINGS)).isEqualTo(Data.CLOSED);
              Stats used = simulator.stats().minus(before);

              assertThat(simulator.requests()).hasSize(1);
              assertThat(
                      List.of(
                          used.requests(),
                          used.dataRequests(),
                          used.pointReads(),
                          used.itemsRead()))
                  .containsOnly(1L);
              assertThat(
                      List.of(
                          used.metadataRequests(),
                          used.writes(),
                          used.queries(),
                          used.queryPlans(),
                          used.itemsWritten(),
                          used.requestBytes()))
                  .containsOnly(0L);
              assertThat(used.responseBytes()).isPositive();
              assertThat(used.requestUnits()).isPositive();
            });
  }

  @Test
  void faultsThatMeetNoRequest_strikeNothing() {
    for (Fault fault :
        List.of(
            Fault.throttle(Duration.ofMillis(1)),
            Fault.conflict(),
            Fault.fail(503, 0),
            Fault.failAfterCommit(503, 0),
            Fault.dropRequest(),
            Fault.dropReply(),
            Fault.commitLate(),
            Fault.stall(),
            Fault.expireOne())) {
      simulator.faults().add(fault.on(RequestKind.BATCH).after(1).times(2).atRate(0.5, 1));
    }
    simulator.faults().clear();

    assertThat(simulator.faults().struck()).isZero();
    assertThat(simulator.faults().held()).isZero();
    assertThat(simulator.faults().releaseHeld()).isZero();
    assertThat(simulator.expireOne()).isFalse();
  }
}
