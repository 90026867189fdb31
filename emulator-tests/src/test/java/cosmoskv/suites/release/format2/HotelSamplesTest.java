package cosmoskv.suites.release.format2;

import static cosmoskv.suites.release.Checks.assertEnds;
import static cosmoskv.suites.release.Checks.assertFails;
import static cosmoskv.suites.release.Checks.assertSound;
import static cosmoskv.suites.release.format2.Hotel.BEGAN;
import static cosmoskv.suites.release.format2.Hotel.FIRST;
import static cosmoskv.suites.release.format2.Hotel.NEXT;
import static cosmoskv.suites.release.format2.Hotel.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Snapshot;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.suites.backend.DynamoServer;
import cosmoskv.suites.release.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens what the release of stored format 2 wrote, as its users will with each later release. A
 * failure here is mended in the library, never by changing the samples or the application.
 */
class HotelSamplesTest {
  @TempDir Path folder;
  private Stores stores;

  @BeforeEach
  void createStores() {
    stores = new Stores(folder);
  }

  @AfterEach
  void removeStores() throws SQLException {
    stores.close();
  }

  @Test
  void snapshots_stillMatchTheSchemas() throws IOException {
    for (Schema schema : RELEASED.schemas()) {
      Snapshot saved = Snapshot.read(stores.copy(schema.id() + ".snapshot.json"));
      assertThat(saved.diff(schema).changes()).isEmpty();
    }
    assertThat(Snapshot.read(stores.copy("hotel.snapshot.json")).diff(NEXT.schemas()[0]).impact())
        .isEqualTo(Impact.NEEDS_BACKFILL);
  }

  /** What holds for a database that the release left, and for one restored from its backup. */
  abstract static class AnySample {
    abstract Site open() throws IOException, SQLException;

    /** What a backup does not hold. */
    void assertOwnContents(Database db) {
      String cursor = db.get(Hotel.BOOKMARKS).sealed();
      assertThat(db.query(Hotel.BY_ROOM, 1L).where(it -> it.cents() > 0).resume(cursor).stream())
          .containsExactly(Hotel.SUNDAY, Hotel.LATEST);
    }

    @Test
    void openedDirectly_isWhole_andTakesWrites() throws Exception {
      Site site = open();

      assertFirstVersionRuns(site);
      assertWholeAndWritable(site, RELEASED);
    }

    @Test
    void afterTheSameMigration_isWhole_andTakesWrites() throws Exception {
      Site site = open();

      site.migrate(Hotel.LOSSES, RELEASED.schemas());

      assertFirstVersionRuns(site);
      assertWholeAndWritable(site, RELEASED);
    }

    @Test
    void afterTheNextVersion_isWhole_andTakesWrites() throws Exception {
      Site site = open();

      site.migrate(MigrationOptions.defaults(), NEXT.schemas());

      site.use(
          NEXT.schemas(),
          db -> {
            assertThat(db.query(NEXT.guests.byDomain, "two.example").stream())
                .containsExactly(Guests.MOVED);
            assertThat(db.count(Query.of("readings", "byFee", "1.5"))).isEqualTo(2);
          });
      assertFails(
          Reason.MIGRATION_REQUIRED,
          () -> site.use(FIRST.schemas(), db -> db.get(Rooms.FIRST, 1L)));
      assertWholeAndWritable(site, NEXT);
    }

    @Test
    void everythingExpiresWhenItWasDue() throws Exception {
      Site site = open();

      site.use(
          RELEASED.schemas(),
          db -> {
            assertEnds(
                site, BEGAN.plus(Hotel.HOLD_LIFE), () -> db.get(Hotel.BY_CODE, "L").isPresent());
            site.clock().setTime(BEGAN.plus(Duration.ofDays(7)).minusMillis(1));
            assertThat(db.transactionOnce("number", long.class, tx -> 1L))
                .isEqualTo(Long.MAX_VALUE);
            site.clock().setTime(BEGAN.plus(Duration.ofDays(8)));
            assertThat(db.transactionOnce("number", long.class, tx -> 1L)).isEqualTo(1);
            assertEnds(
                site,
                Instant.parse("2030-04-30T22:00:00Z"),
                () ->
                    Totals.of(db).get(RELEASED.daily, Hotel.SUNDAY.placed(), "1").get("cents") > 0);
          });
      assertSound(site);
    }

    private void assertWholeAndWritable(Site site, Hotel hotel) {
      assertSound(site);
      site.use(
          hotel.schemas(),
          db -> {
            new HotelContents(hotel, db).assertWhole();
            assertOwnContents(db);
            new HotelMessages(hotel, db).assertDelivered();
            new HotelWrites(hotel, site, db).assertTaken();
          });
      assertSound(site);
    }

    /** It finds the component that version 2 removed, or the stand-in for it. */
    private static void assertFirstVersionRuns(Site site) {
      site.use(
          FIRST.schemas(),
          db -> {
            assertThat(db.query(Rooms.FIRST).stream())
                .containsExactly(
                    Rooms.chamber(Rooms.ATTIC, "101", 3), Rooms.chamber(Rooms.LOFT, "none", 0));
            assertThat(db.get(Guests.FIRST, "g2")).contains(Guests.COMBINING.first());
          });
    }
  }

  abstract static class Restored extends AnySample {
    /** The key of sealed cursors is in no backup. */
    @Override
    void assertOwnContents(Database db) {
      assertFails(Reason.INVALID_QUERY, () -> super.assertOwnContents(db));
    }
  }

  @Nested
  class OnSqlite extends AnySample {
    @Override
    Site open() throws IOException {
      return stores.sqlite();
    }
  }

  @Nested
  @Tag("long")
  class OnCosmos extends AnySample {
    @Override
    Site open() throws IOException {
      return stores.cosmos();
    }
  }

  @Nested
  @Tag("long")
  class OnPostgres extends AnySample {
    @Override
    Site open() throws IOException, SQLException {
      return stores.postgres();
    }

    @Test
    void views_showTheRows_beforeAndAfterAMigration() throws Exception {
      Site site = open();
      assertThat(rooms()).containsExactly("1 Attic main 3", "2 Loft east 0");

      site.migrate(MigrationOptions.defaults(), NEXT.schemas());
      site.use(NEXT.schemas(), db -> db.increment(Rooms.ROOMS, 2L, Rooms.Room::views, 1));

      assertThat(rooms()).containsExactly("1 Attic main 3", "2 Loft east 1");
    }

    private List<String> rooms() throws SQLException {
      String sql =
          "SELECT concat_ws(' ', number, title, wing, views) FROM cosmoskv.rooms ORDER BY 1";
      try (var connection = stores.connections().getConnection();
          var statement = connection.createStatement();
          var results = statement.executeQuery(sql)) {
        List<String> rooms = new ArrayList<>();
        while (results.next()) {
          rooms.add(results.getString(1));
        }
        return rooms;
      }
    }
  }

  @Nested
  @Tag("long")
  class OnDynamoDb extends AnySample {
    @Override
    Site open() throws IOException {
      return stores.dynamoDb();
    }
  }

  @Nested
  class BackupOnMemory extends Restored {
    @Override
    Site open() throws IOException {
      return stores.restored("sqlite.backup", Site.memory(stores.clock));
    }
  }

  @Nested
  @Tag("long")
  class BackupOnCosmos extends Restored {
    @Override
    Site open() throws IOException {
      return stores.restored("sqlite.backup", Site.cosmos(stores.newSimulator(), stores.clock));
    }
  }

  @Nested
  @Tag("long")
  class BackupOnPostgres extends Restored {
    @Override
    Site open() throws IOException, SQLException {
      Site empty = Site.postgres(stores.newPostgresDatabase(), stores.clock);
      return stores.restored("cosmos.backup", empty);
    }
  }

  @Nested
  @Tag("long")
  class BackupOnDynamoDb extends Restored {
    @Override
    Site open() throws IOException {
      Site empty = Site.dynamoDb(DynamoServer.client(), DynamoServer.newTable(), stores.clock);
      return stores.restored("cosmos.backup", empty);
    }
  }
}
