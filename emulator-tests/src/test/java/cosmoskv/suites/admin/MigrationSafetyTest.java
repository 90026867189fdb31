package cosmoskv.suites.admin;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.admin.Users.BY_AGE;
import static cosmoskv.suites.admin.Users.BY_CITY;
import static cosmoskv.suites.admin.Users.BY_EMAIL;
import static cosmoskv.suites.admin.Users.BY_TAG;
import static cosmoskv.suites.admin.Users.NOTE;
import static cosmoskv.suites.admin.Users.fill;
import static cosmoskv.suites.admin.Users.keyedBy;
import static cosmoskv.suites.admin.Users.table;
import static cosmoskv.suites.admin.Users.user;
import static cosmoskv.suites.admin.Users.version;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.Version;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.MigrationPlan;
import cosmoskv.admin.Progress;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.suites.admin.Lab.Kind;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Migrations that crash, race, lose replies or must be refused, and what they cost. */
class MigrationSafetyTest {
  private static final Table PETS =
      Table.builder("pets").columns(Column.string("name")).key("name").build();
  private static final Schema FIRST =
      Schema.of("app", 1, table(BY_CITY, BY_TAG).columns(NOTE).build(), PETS);
  private static final Schema SECOND = version(2, BY_CITY);
  private static final Schema THIRD =
      Schema.of("app", 3, table(BY_CITY.inlined(), BY_EMAIL).columns(NOTE).build(), PETS);

  /** Leaves so much to give up that {@link #THIRD} takes every kind of move. */
  private static Traffic prepareSecond(Lab lab, long seed) {
    Database db = lab.start(FIRST);
    var traffic = new Traffic(db, 6, seed);
    db.partition("far").insert("users", user(0).with("note", "gone"));
    db.insert("pets", Row.of("name", "Rex"));
    lab.admin().migrate(MigrationOptions.defaults().allowingLoss("users.note", "pets"), SECOND);
    return traffic;
  }

  private static void assertThird(Lab lab, Traffic traffic) {
    Database db = lab.open(THIRD);
    traffic.assertRows(db);
    lab.assertSound(db);
    assertThat(db.partition("far").require("users", Key.of("u0"))).isEqualTo(user(0));
    assertThat(lab.items("pets#")).isEmpty();
    assertThat(lab.items("users#byTag#1#")).isEmpty();
    assertThat(lab.items("users#byCity#1#").isEmpty())
        .as("moved into a slot")
        .isEqualTo(lab.hasSlots());
    assertThat(lab.admin().status().schemas().get(0).unfinished()).isEmpty();
  }

  static boolean crashes(Runnable work) {
    try {
      work.run();
      return false;
    } catch (DatabaseException e) {
      assertThat(e).hasMessageContaining("has crashed");
      return true;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED", "SQLITE", "POSTGRES", "DYNAMODB"})
  @Tag("long")
  void aCrashAtAnyRequest_leavesTheOldReleaseWorking_andIsResumed(Kind kind) {
    int requests = 0;
    for (boolean crashed = true; crashed; requests++) {
      try (var lab = new Lab(kind)) {
        Traffic traffic = prepareSecond(lab, requests);
        Database old = lab.open(SECOND);
        FaultyStore doomed = lab.connect().crashAfter(requests);
        crashed = crashes(() -> lab.admin(doomed).migrate(THIRD));
        for (int i = 0; i < 3; i++) {
          traffic.write(old);
        }
        lab.assertSound(old);
        lab.admin().migrate(THIRD);
        assertThird(lab, traffic);
      }
    }
    assertThat(requests).isGreaterThan(30);
  }

  /** One container, on which each attempt gets one request further than the last. */
  @Test
  @Tag("long")
  void repeatedCrashesOnCosmosDb_stillEnd() {
    try (var lab = new Lab(Kind.COSMOS)) {
      Traffic traffic = prepareSecond(lab, 0);
      var requests = new AtomicInteger();
      while (crashes(
          () -> lab.admin(lab.connect().crashAfter(requests.getAndIncrement())).migrate(THIRD))) {
        traffic.write(lab.open(SECOND));
      }
      assertThird(lab, traffic);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void aSecondMigrationAtAnyRequest_leavesTheLaterVersionWhole(Kind kind) {
    Schema fourth = Schema.of("app", 4, table(BY_CITY, BY_AGE, BY_TAG).columns(NOTE).build(), PETS);
    for (List<Schema> pair :
        List.of(List.of(THIRD, THIRD), List.of(THIRD, fourth), List.of(fourth, THIRD))) {
      var seen = new AtomicInteger(Integer.MAX_VALUE);
      for (int at = 0; at < seen.get(); at++) {
        try (var lab = new Lab(kind)) {
          Traffic traffic = prepareSecond(lab, at);
          int moment = at;
          seen.set(0);
          FaultyStore first =
              lab.connect()
                  .beforeEachRequest(
                      request -> {
                        if (seen.getAndIncrement() == moment
                            && mayLose(lab, lab.connect(), pair.get(1), fourth, pair)) {
                          lab.open().insert("pets", Row.of("name", "New"));
                        }
                      });
          mayLose(lab, first, pair.get(0), fourth, pair);
          Database db = lab.open(pair.contains(fourth) ? fourth : THIRD);
          traffic.assertRows(db);
          lab.assertSound(db);
          assertThat(db.get("pets", Key.of("Rex"))).isEmpty();
          if (seen.get() > moment && pair.get(0).equals(THIRD)) {
            assertThat(db.get("pets", Key.of("New"))).isPresent();
          }
        }
      }
    }
  }

  /** Only the earlier of two versions may be refused. */
  private static boolean mayLose(
      Lab lab, FaultyStore connection, Schema schema, Schema later, List<Schema> pair) {
    try {
      lab.admin(connection).migrate(Users.WITHOUT_UNIQUE, schema);
      return true;
    } catch (DatabaseException e) {
      if (e.reason() != Reason.MIGRATION_REFUSED || schema.equals(later) || !pair.contains(later)) {
        throw e;
      }
      return false;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void lostRepliesAndThrottling_areSurvived(Kind kind) {
    for (int seed = 0; seed < 20; seed++) {
      try (var lab = new Lab(kind)) {
        for (int i = 0; i < seed; i++) {
          lab.clock.random();
        }
        FaultyStore flaky = flaky(lab);
        lab.admin(flaky).migrate(FIRST);
        Traffic traffic = prepareSecond(lab, seed);
        lab.admin(flaky).migrate(THIRD);
        while (flaky.deliverLate()) {
          traffic.write(lab.open(THIRD));
        }
        assertThird(lab, traffic);
      }
    }
  }

  static FaultyStore flaky(Lab lab) {
    return lab.connect()
        .atRate(Fault.THROTTLE, 0.2)
        .atRate(Fault.DROP_REPLY, 0.2)
        .atRate(Fault.FAIL_BEFORE_COMMIT, 0.1)
        .atRate(Fault.COMMIT_LATE, 0.2)
        .deliverLateAtRate(0.1);
  }

  @Test
  void aResumedBackfill_goesOnFromItsCursor_inFilledBatches() {
    try (var lab = new Lab(Kind.LEASED)) {
      fill(lab.start(version(1)), 1200);
      FaultyStore doomed = lab.connect();
      var admin = lab.admin(doomed);
      crashes(
          () ->
              admin
                  .withProgress(progress -> doomed.crashAfter(progress.rows() == 1050 ? 0 : 99))
                  .migrate(version(2, BY_EMAIL)));
      assertThat(lab.admin().status().schemas().get(0).unfinished())
          .containsExactly("build unique index 'byEmail' of table 'users' for version 2");

      List<Progress> reports = new ArrayList<>();
      List<Integer> batches = new ArrayList<>();
      lab.admin(lab.connect().afterEachCommit(request -> batches.add(request.ops().size())))
          .withProgress(reports::add)
          .migrate(version(2, BY_EMAIL));

      assertThat(reports).map(Progress::rows).containsExactly(50L, 150L);
      // The rows, the settings, and the cursor's removal.
      assertThat(batches).containsExactly(100, 100, 100, 2, 1);
      assertThat(lab.items("_settings#")).hasSize(2);
    }
  }

  @Test
  void finishing_rollsBackAnAbandonedBuild() {
    try (var lab = new Lab(Kind.MEMORY)) {
      Database old = fill(lab.start(version(1)), 3);
      FaultyStore doomed = lab.connect();
      crashes(
          () ->
              lab.admin(doomed)
                  .withProgress(progress -> doomed.crashAfter(0))
                  .migrate(version(3, BY_EMAIL)));
      lab.admin().migrate(version(1));
      failure(Reason.MIGRATION_REFUSED, () -> lab.admin().migrate(version(2, BY_CITY)));
      assertThat(lab.items("users#byEmail#2#")).hasSize(3);

      lab.admin().migrate(MigrationOptions.defaults().finishing(), version(1));

      assertThat(lab.items("users#byEmail#2#")).isEmpty();
      old.insert("users", user(0).with("id", "twin"));
    }
  }

  @Test
  void whatCannotBeDone_isRefusedBeforeAnythingIsWritten() {
    Schema other = Schema.of("other", 1, PETS);
    Map<Schema, String> refusals =
        Map.of(
            version(2, BY_AGE), "raise the version",
            version(3, table().columns(Column.string("name"), NOTE)), "not nullable",
            version(3, table().columns(Column.integer("note").orNull())), "change the type",
            version(3, table().columns(NOTE.limitedTo(5))), "tighten",
            version(3, keyedBy("email").columns(NOTE)), "change the key",
            version(1, keyedBy("email")), "no longer suits");
    try (var lab = new Lab(Kind.MEMORY)) {
      lab.start(version(2, table().columns(NOTE)));
      List<Request.Kind> sent = new ArrayList<>();
      var admin = lab.admin(lab.connect().beforeEachRequest(request -> sent.add(request.kind())));

      refusals.forEach(
          (schema, words) ->
              assertThat(failure(Reason.MIGRATION_REFUSED, () -> admin.migrate(other, schema)))
                  .hasMessageContaining(words));
      failure(Reason.INVALID_SCHEMA, () -> admin.migrate(Schema.of("b", 1, table().build())));

      assertThat(sent).containsOnly(Request.Kind.GET);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"layout\":\"cosmos-kv\",\"format\":4}", "\"v7\"", "not JSON", ""})
  void aForeignEngine_isRefusedUntouched(String value) {
    try (var lab = new Lab(Kind.MEMORY)) {
      lab.store.prepare(Call.start());
      Map<String, Object> row =
          value.isEmpty() ? Map.of("x", 1L) : Map.of("name", "schema.engine", "value", value);
      var key = new ItemKey("_settings#", "schema.engine#");
      lab.tamper(
          new ItemOp.Create(
              new Item(key, row, new Version(0, "u"), 1, Long.MAX_VALUE, Map.of(), null)));
      List<Request.Kind> sent = new ArrayList<>();
      var admin = lab.admin(lab.connect().beforeEachRequest(request -> sent.add(request.kind())));

      assertThat(failure(Reason.MIGRATION_REFUSED, () -> admin.migrate(FIRST)).setting())
          .contains("schema.engine");
      assertThat(sent).containsOnly(Request.Kind.GET);
    }
  }

  @Test
  void aPlan_createsNothing(@TempDir Path folder) {
    try (var admin = Sqlite.admin(folder.resolve("new/app.db"))) {
      assertThat(admin.plan(FIRST).steps()).contains("Schema 'app': add table 'pets'");
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void aPlan_predictsTheWrites_andABudgetSpreadsThem() {
    try (var lab = new Lab(Kind.COSMOS)) {
      fill(lab.start(version(1)), 100);
      Schema next = version(2, BY_EMAIL, BY_AGE);
      List<Request> commits = new ArrayList<>();
      List<Progress> reports = new ArrayList<>();
      var admin = lab.admin(lab.connect().afterEachCommit(commits::add));

      MigrationPlan plan = admin.plan(next);
      assertThat(commits).isEmpty();
      long start = lab.clock.millis();
      admin.withBudget(10).withProgress(reports::add).migrate(next);

      double spent = reports.get(reports.size() - 1).cost().requestUnits();
      assertThat(plan.rows()).isEqualTo(100);
      assertThat(plan.itemWrites()).isEqualTo(200);
      assertThat(plan.waiting()).isEqualTo(Duration.ofSeconds(90));
      assertThat(plan.requestUnits()).isCloseTo(spent, withinPercentage(25));
      assertThat((lab.clock.millis() - start) / 1000.0 - 90)
          .isCloseTo(spent / 10, withinPercentage(10));
      assertThat(admin.plan(next).steps()).isEmpty();
    }
  }
}
