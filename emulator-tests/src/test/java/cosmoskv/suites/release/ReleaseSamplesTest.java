package cosmoskv.suites.release;

import static cosmoskv.suites.release.Checks.assertEnds;
import static cosmoskv.suites.release.Checks.assertFails;
import static cosmoskv.suites.release.Data.ADA;
import static cosmoskv.suites.release.Data.BEGAN;
import static cosmoskv.suites.release.Data.BOB;
import static cosmoskv.suites.release.Data.CY;
import static cosmoskv.suites.release.Data.DAY_BEFORE;
import static cosmoskv.suites.release.Data.DEE;
import static cosmoskv.suites.release.Data.JAM;
import static cosmoskv.suites.release.Data.TEA;
import static cosmoskv.suites.release.Usage.visit;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Snapshot;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Totals;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.suites.release.Members.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Opens what the release of stored format 1 wrote, as its users will with each later release. A
 * failure here is mended in the library, never by changing the samples or the application.
 */
class ReleaseSamplesTest {
  enum Source {
    SQLITE_FILE,
    COSMOS_ITEMS,
    BACKUP_ON_MEMORY,
    BACKUP_ON_SQLITE
  }

  @TempDir Path folder;
  private CosmosSimulator simulator;

  @AfterEach
  void stopSimulator() {
    if (simulator != null) {
      simulator.close();
    }
  }

  private Site open(Source source) throws IOException {
    return switch (source) {
      case SQLITE_FILE -> new Samples(folder).sqlite("club.db");
      case COSMOS_ITEMS -> {
        simulator = CosmosSimulator.start();
        yield Samples.cosmos(simulator);
      }
      case BACKUP_ON_MEMORY -> restored(Site.memory(Samples.clock()));
      case BACKUP_ON_SQLITE -> restored(Site.sqlite(folder.resolve("new.db"), Samples.clock()));
    };
  }

  private Site restored(Site site) throws IOException {
    Path backup = new Samples(folder).copy("club.backup");
    site.administer(admin -> admin.restore(backup));
    return site;
  }

  private Site migrated(Source source) throws IOException {
    Site site = open(source);
    site.migrate(Club.LOSSES, Club.CURRENT.schema, Usage.CURRENT);
    return site;
  }

  @ParameterizedTest
  @EnumSource
  void openedDirectly_isWhole_andTakesWrites(Source source) throws IOException {
    Site site = open(source);

    Contents.RELEASED.assertWhole(site);
    Contents.assertKept(site);
    assertTakesWrites(site);
  }

  @ParameterizedTest
  @EnumSource
  void afterTheSameMigration_isWhole_andTakesWrites(Source source) throws IOException {
    Site site = migrated(source);

    Contents.RELEASED.assertWhole(site);
    Contents.assertKept(site);
    assertTakesWrites(site);
  }

  @ParameterizedTest
  @EnumSource
  void afterTheNextVersion_isWhole_andKeepsNothing(Source source) throws IOException {
    Site site = open(source);

    site.migrate(MigrationOptions.defaults(), Club.NEXT.schema, Usage.NEXT);

    new Contents(Club.NEXT, Usage.NEXT, Usage.LONGER_VISITS, Data.SEATS).assertWhole(site);
    assertThat(site.state(Club.NEXT.schema).kept()).isEmpty();
    assertThat(site.state(Usage.NEXT).kept()).isEmpty();
    assertFails(
        Reason.MIGRATION_REQUIRED,
        () -> site.use(Club.PREVIOUS, Usage.NEXT, db -> db.get("drafts", Key.of("d1"))));
  }

  @ParameterizedTest
  @EnumSource
  void afterTheSameMigration_everythingExpiresWhenItWasDue(Source source) throws IOException {
    Site site = migrated(source);

    site.use(
        Club.CURRENT,
        Usage.CURRENT,
        db -> {
          assertThat(db.get(Club.SESSIONS, Data.STALE.token())).isEmpty();
          assertEnds(
              site,
              BEGAN.plus(Club.SESSION_LIFE),
              () -> db.get(Club.SESSIONS, Data.LIVE.token()).isPresent());
          assertEnds(
              site,
              BEGAN.plus(Duration.ofDays(5)),
              () -> db.get("stock", Data.keyOf(JAM)).isPresent());
          site.clock().setTime(BEGAN.plus(Duration.ofDays(7)));
          assertThat(db.transactionOnce("order-1", tx -> tx.put("seats", Data.seat(0)))).isFalse();
          site.clock().setTime(BEGAN.plus(Duration.ofDays(8)));
          assertThat(db.transactionOnce("order-1", tx -> tx.put("seats", Data.seat(0)))).isTrue();
          assertEnds(
              site,
              BEGAN.plus(Duration.ofDays(31)),
              () -> !Totals.of(db).range(Selection.of(Usage.VISITS)).isEmpty());
          assertThat(Contents.rows(db, Query.of("stock", "byLabel", "dry"))).containsExactly(TEA);
        });
    Checks.assertSound(site);
  }

  @Test
  void snapshots_stillMatchTheSchemas() throws IOException {
    var samples = new Samples(folder);
    Snapshot club = Snapshot.read(samples.copy("club.snapshot.json"));
    Snapshot totals = Snapshot.read(samples.copy("totals.snapshot.json"));

    assertThat(club.diff(Club.CURRENT.schema).changes()).isEmpty();
    assertThat(totals.diff(Usage.CURRENT).changes()).isEmpty();
    assertThat(club.diff(Club.NEXT.schema).impact()).isEqualTo(Impact.NEEDS_BACKFILL);
    assertThat(totals.diff(Usage.NEXT).impact()).isEqualTo(Impact.NEEDS_BACKFILL);
  }

  /** New writes must meet the entries, counters and sketches that the release stored. */
  private static void assertTakesWrites(Site site) {
    site.use(
        Club.CURRENT,
        Usage.CURRENT,
        db -> {
          changeMembers(db);
          changeRows(db);
          addToTotals(db);
        });
    Checks.assertSound(site);
  }

  private static void changeMembers(Database db) {
    Members members = Club.CURRENT.members;
    assertFails(
        Reason.ALREADY_EXISTS, () -> db.insert(members.entity, CY.moved("new@two.example", "red")));
    assertFails(
        Reason.UNIQUE_VIOLATION, () -> db.put(members.entity, DEE.moved(ADA.email(), "red")));

    Member moved =
        db.getAndUpdate(members.entity, "ada", ada -> ada.moved("ada@three.example", "blue"));
    assertThat(db.restore(members.entity, "bob")).isEqualTo(BOB);
    assertThat(db.delete(members.entity, "cy")).isTrue();

    assertThat(db.get(members.byEmail, ADA.email())).isEmpty();
    assertThat(db.get(members.byEmail, BOB.email())).contains(BOB);
    assertThat(db.query(members.byTeam, "blue").stream()).containsExactly(moved);
    assertThat(db.query(members.byTag, "go").stream()).containsExactly(BOB);
  }

  private static void changeRows(Database db) {
    assertThat(db.increment("seats", Key.of(1), "taken", 2).getLong("taken")).isEqualTo(3);
    assertFails(Reason.COUNTER_OVERFLOW, () -> db.increment("stock", Data.keyOf(JAM), "sold", 1));

    db.increment("stock", Data.keyOf(TEA), "sold", 1);
    db.delete(db.require("stock", Data.keyOf(JAM)));

    assertThat(Contents.rows(db, Query.of("stock", "byLabel", "dry")))
        .containsExactly(TEA.with("sold", 6));
  }

  /** Values that a sketch has seen must not count again, which they would under another hash. */
  private static void addToTotals(Database db) {
    Totals totals = Totals.of(db);
    Tally before = totals.get(Usage.VISITS, BEGAN, "/", "de");

    db.useTransaction(
        tx -> {
          visit(Usage.VISITS.in(tx, BEGAN, "/", "de"), 1, 1000);
          visit(Usage.VISITS.in(tx, DAY_BEFORE, "/", "fr"), 1, 5);
        });

    assertThat(totals.get(Usage.VISITS, BEGAN, "/", "de").values())
        .isEqualTo(
            Map.of("count", 2400L, "users", before.get("users"), "devices", before.get("devices")));
    assertThat(totals.get(Usage.VISITS, DAY_BEFORE, "/", "fr").values())
        .isEqualTo(Map.of("count", 10L, "users", 5L, "devices", 5L));
  }
}
