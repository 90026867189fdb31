package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.suites.release.Club.Session;
import cosmoskv.testkit.Conformance;
import cosmoskv.testkit.Conformance.Indexes;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import cosmoskv.testkit.Request;
import cosmoskv.testkit.VerifyingAdapter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Calls what the release's page on testing names. */
class ReleaseTestkitApiTest {
  private static final Schema SCHEMA = Club.CURRENT.schema;

  private final ManualEnvironment time = new ManualEnvironment(42);
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(time);

  @Test
  void memoryAndItsClock() {
    try (Database db = Memory.open(options, SCHEMA);
        Database other = Memory.open(SCHEMA)) {
      db.insert(Club.SESSIONS, new Session("s", "ada", Instant.ofEpochMilli(time.millis())));
      assertThat(other.get(Club.SESSIONS, "s")).isEmpty();
      assertThat(db.get(Club.SESSIONS, "s")).isPresent();
      time.advance(Club.SESSION_LIFE);
      assertThat(db.get(Club.SESSIONS, "s")).isEmpty();
    }
  }

  @Test
  void faults() {
    FaultyStore store =
        FaultyStore.wrap(Memory.store(), time)
            .pagesOf(2)
            .batchesOf(50)
            .likeCosmos(Duration.ofSeconds(15));
    List<Request> sent = new ArrayList<>();
    List<Request> committed = new ArrayList<>();
    try (Database db = Memory.open(store, options, SCHEMA)) {
      db.insert("seats", Data.seat(0));
      store.beforeEachRequest(sent::add).afterEachCommit(committed::add).only(request -> true);
      store
          .atRate(Fault.COMMIT_LATE, 0)
          .atRate(Fault.FAIL_BEFORE_COMMIT, 0)
          .deliverLateAtRate(0)
          .expireAtRate(0);
      store
          .next(Fault.THROTTLE, 2)
          .next(Fault.UNREACHABLE)
          .next(Fault.CONFLICT)
          .next(Fault.DROP_REPLY);

      db.increment("seats", Key.of(0), "taken", 1);

      assertThat(store.struck(Fault.DROP_REPLY)).isEqualTo(1);
      assertThat(committed).hasSize(1).isSubsetOf(sent);
      assertThat(store.deliverLate()).isFalse();
      assertThat(store.expireOne()).isFalse();
      store.crashAfter(0);
      assertThatThrownBy(() -> db.get("seats", Key.of(0))).isInstanceOf(DatabaseException.class);
      store.heal();
      assertThat(db.require("seats", Key.of(0)).getLong("taken")).isEqualTo(1);
    }
  }

  /** Only lists the cases: the conformance suites run them. */
  @Test
  void conformance() {
    Conformance ofStore =
        Conformance.ofStore(environment -> Memory.store()).withBackendClock(time::advance);
    Conformance ofAdapter =
        Conformance.ofAdapter(
            environment -> VerifyingAdapter.verifyAdapter(Memory.referenceAdapter(environment)));

    assertThat(ofStore.tests()).isNotEmpty();
    assertThat(ofAdapter.tests(Indexes.INLINE)).isNotEmpty();
    assertThatThrownBy(() -> ofStore.skipping("no such case", "none"))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
