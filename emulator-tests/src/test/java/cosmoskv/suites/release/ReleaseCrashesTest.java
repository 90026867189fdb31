package cosmoskv.suites.release;

import static cosmoskv.suites.release.Checks.assertFails;
import static cosmoskv.suites.release.Data.ADA;
import static cosmoskv.suites.release.Data.BEGAN;
import static cosmoskv.suites.release.Data.CY;
import static cosmoskv.suites.release.Data.DEE;
import static cosmoskv.suites.release.Data.JAM;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.admin.Admin;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Totals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finishes the migrations and the restore that the release of stored format 1 died in. */
class ReleaseCrashesTest {
  private static final Contents MANY_SEATS =
      new Contents(Club.CURRENT, Usage.CURRENT, Usage.VISITS, Data.MANY_SEATS);

  @TempDir Path folder;

  private Site open(String name) throws IOException {
    return new Samples(folder).sqlite(name);
  }

  /** The stock has been rewritten, the seats up to a saved position, and the members not yet. */
  @Test
  void indexBuild_isFinishedByMigratingAgain() throws IOException {
    Site site = open("crashed-index.db");
    assertThat(site.state(Club.NEXT.schema).unfinished()).isNotEmpty();

    site.migrate(Club.LOSSES, Club.NEXT.schema, Usage.CURRENT);

    assertThat(site.state(Club.NEXT.schema).unfinished()).isEmpty();
    new Contents(Club.NEXT, Usage.CURRENT, Usage.VISITS, Data.MANY_SEATS).assertWhole(site);
    site.use(
        Club.NEXT,
        Usage.CURRENT,
        db -> {
          for (int tier = 0; tier < 2; tier++) {
            assertThat(Contents.rows(db, Query.of("seats", "byTier", tier)))
                .isEqualTo(
                    IntStream.iterate(tier, id -> id < Data.MANY_SEATS, id -> id + 2)
                        .mapToObj(Data::seat)
                        .toList());
          }
          assertThat(Contents.rows(db, Query.of("stock", "byHidden", true))).containsExactly(JAM);
          var byDomain = Club.NEXT.members.byDomain;
          assertThat(db.query(byDomain, "one.example").stream()).containsExactly(ADA);
          assertThat(db.query(byDomain, "two.example").stream()).containsExactly(CY, DEE);
          assertThat(db.partition(Data.TENANT).query(byDomain, "one.example").stream())
              .containsExactly(Data.OTHER_ADA);
        });
  }

  @Test
  void indexBuild_leavesTheVersionInForceServing_andCanBeRolledBack() throws IOException {
    Site site = open("crashed-index.db");
    MANY_SEATS.assertWhole(site);

    site.migrate(Club.LOSSES.finishing(), Club.CURRENT.schema, Usage.CURRENT);

    assertThat(site.state(Club.CURRENT.schema).unfinished()).isEmpty();
    MANY_SEATS.assertWhole(site);
  }

  /** The longer retention is in force, while the totals and the log have their old expiries. */
  @Test
  void longerRetention_reachesTheStoredTotalsByMigratingAgain() throws IOException {
    Site site = open("crashed-retention.db");
    assertThat(site.state(Usage.NEXT).unfinished()).isNotEmpty();

    site.migrate(Club.LOSSES, Club.CURRENT.schema, Usage.NEXT);

    assertThat(site.state(Usage.NEXT).unfinished()).isEmpty();
    new Contents(Club.CURRENT, Usage.NEXT, Usage.LONGER_VISITS, Data.SEATS).assertWhole(site);
    site.clock().setTime(BEGAN.plus(Duration.ofDays(89)));
    site.administer(Admin::prune);
    site.use(
        Club.CURRENT,
        Usage.NEXT,
        db -> {
          Selection visits = Selection.of(Usage.LONGER_VISITS);
          assertThat(Totals.of(db).merged(visits).get("count")).isEqualTo(1406);
          assertThat(Totals.of(db.partition(Data.TENANT)).merged(visits).get("count")).isEqualTo(3);
          site.clock().setTime(BEGAN.plus(Duration.ofDays(91)));
          assertThat(Totals.of(db).range(visits)).isEmpty();
        });
  }

  /** The dropped total and measure are no longer kept, but their removal is unfinished. */
  @Test
  void removalOfATotal_isFinishedByMigratingAgain() throws IOException {
    Site site = open("crashed-removal.db");
    assertThat(site.state(Usage.CURRENT).unfinished()).isNotEmpty();

    site.migrate(Club.LOSSES.finishing(), Club.CURRENT.schema, Usage.CURRENT);

    assertThat(site.state(Usage.CURRENT).unfinished()).isEmpty();
    assertThat(site.state(Usage.CURRENT).kept()).isEmpty();
    Contents.RELEASED.assertWhole(site);
    assertFails(
        Reason.MIGRATION_REQUIRED,
        () ->
            site.use(Club.CURRENT, Usage.PREVIOUS, db -> Totals.of(db).get(Usage.CLICKS, "join")));
  }

  /** The stock has been restored, and the seats up to a saved position. */
  @Test
  void restore_isFinishedByRestoringAgain() throws IOException {
    Site site = open("crashed-restore.db");
    Path backup = new Samples(folder).copy("crashed-restore.backup");
    Path another = new Samples(folder).copy("club.backup");
    assertFails(
        Reason.MIGRATION_REQUIRED,
        () -> site.use(Club.CURRENT, Usage.CURRENT, db -> db.get(Club.SETTINGS)));

    site.administer(
        admin -> {
          assertThat(admin.status().restoring()).isTrue();
          assertFails(Reason.MIGRATION_REFUSED, () -> admin.restore(another));
          admin.restore(backup);
          assertThat(admin.status().restoring()).isFalse();
        });

    MANY_SEATS.assertWhole(site);
    site.migrate(Club.LOSSES, Club.CURRENT.schema, Usage.CURRENT);
    MANY_SEATS.assertWhole(site);
    Contents.assertKept(site);
  }
}
