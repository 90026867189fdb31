package cosmoskv.suites.release;

import static cosmoskv.suites.release.Data.BEGAN;
import static cosmoskv.suites.release.Data.DAY_BEFORE;
import static cosmoskv.suites.release.Data.hour;
import static cosmoskv.suites.release.Usage.visit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Progress;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.admin.Status.SchemaState;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.entity.Snapshot;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.kv.KvAdapters;
import cosmoskv.schema.Schema;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.suites.release.Members.Member;
import cosmoskv.suites.release.Members.MemberV1;
import cosmoskv.suites.release.Members.MemberV2;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Writes the samples of stored format 1 into the empty folder that its argument names.
 *
 * <p>It is the record of how they were made, and must run against the library at commit 74276ce.
 * Never replace the samples with what a later commit writes: a new format gets a new folder. It
 * needs the test class path and the two system properties that the simulator's page names.
 */
final class SampleMaker {
  private final Path folder;

  /** Each clock has a seed of its own, so that no two writes get one stamp. */
  private long seed;

  private SampleMaker(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException {
    var maker = new SampleMaker(Path.of(args[0]));
    maker.files();
    maker.cosmosItems();
    maker.crashes();
  }

  private ManualEnvironment clock() {
    var clock = new ManualEnvironment(++seed);
    clock.setTime(hour(5));
    return clock;
  }

  private void files() throws IOException {
    Site site = Site.sqlite(folder.resolve("club.db"), clock());
    live(site);
    site.administer(admin -> admin.backup(folder.resolve("club.backup")));
    Files.writeString(
        folder.resolve("club.snapshot.json"), Snapshot.of(Club.CURRENT.schema).toString());
    Files.writeString(
        folder.resolve("totals.snapshot.json"), Snapshot.of(Usage.CURRENT).toString());
    var red = Club.CURRENT.members.byTeam;
    try (Database db = Sqlite.open(folder.resolve("club.db"), Club.CURRENT.schema)) {
      Files.writeString(
          folder.resolve("cursor.txt"),
          db.query(red, "red").limit(1).page().cursor().orElseThrow() + "\n");
    }
  }

  private void cosmosItems() throws IOException {
    try (CosmosSimulator simulator = CosmosSimulator.start()) {
      live(Site.cosmos(simulator, clock()));
      var config = CosmosConfig.ofConnectionString(simulator.connectionString());
      var lines = new StringBuilder();
      for (JsonNode item :
          new ObjectMapper()
              .readTree(simulator.dumpItems(config.databaseId(), config.containerId()))) {
        ((ObjectNode) item).remove(List.of("_rid", "_self", "_etag", "_attachments", "_ts"));
        lines.append(item).append('\n');
      }
      Files.writeString(folder.resolve("cosmos-items.jsonl"), lines);
      Files.writeString(
          folder.resolve("cosmos-container.json"),
          Cosmos.containerDefinition(config).strip() + "\n");
    }
  }

  /** Deploys each version of the application in turn, and lets it write. */
  private static void live(Site site) {
    deploy(site, 0, Club.schema(1, Members.FIRST), Usage.PREVIOUS, SampleMaker::firstVersion);
    deploy(site, 1, Club.schema(2, Members.SECOND), Usage.PREVIOUS, SampleMaker::secondVersion);
    deploy(site, 2, Club.PREVIOUS.schema, Usage.PREVIOUS, SampleMaker::thirdVersion);
    deploy(site, 3, Club.CURRENT.schema, Usage.CURRENT, SampleMaker::fourthVersion);
    site.administer(admin -> assertThat(admin.count("totals.log")).isEqualTo(3));
  }

  private static void deploy(
      Site site, int hour, Schema club, Schema totals, Consumer<Database> work) {
    site.clock().setTime(hour(hour));
    site.migrate(Club.LOSSES, club, totals);
    site.use(club, totals, work);
  }

  private static void firstVersion(Database db) {
    db.insert(Members.FIRST, first(Data.ADA, 15));
    db.insert(Members.FIRST, first(Data.BOB, 20));
    db.delete(Members.FIRST, "bob");
    db.partition(Data.TENANT).insert(Members.FIRST, first(Data.OTHER_ADA, 7));
    db.put(Club.SETTINGS, Data.CLOSED);
    db.insert(Club.SESSIONS, Data.LIVE);
    db.insert(Club.SESSIONS, Data.STALE);
    db.insert(Specimens.SCALARS, Specimens.LOW);
    db.insert(Specimens.SCALARS, Specimens.HIGH);
    db.insert(Specimens.COMPOSITES, Specimens.FULL);
    db.insert(Specimens.COMPOSITES, Specimens.EMPTY);
    db.insert("stock", Data.TEA.with("sold", 0).with("note", "fragile"));
    db.insert("drafts", Row.of("id", "d1", "text", "Dear all"));
    db.insert("seats", Data.seat(0));
    db.insert("seats", Data.seat(1).with("taken", 0));
    db.increment("seats", Key.of(1), "taken", 1);
    db.partition(Data.LONG_TENANT).insert("stock", Data.TEA);
  }

  private static MemberV1 first(Member m, int score) {
    return new MemberV1(m.id(), m.email(), m.team(), m.aliases(), m.tags(), m.title(), score);
  }

  private static void secondVersion(Database db) {
    Member m = Data.CY;
    db.insert(
        Members.SECOND,
        new MemberV2(
            m.id(), m.email(), m.team(), m.aliases(), m.tags(), m.title(), -3, m.domain()));
    db.transactionOnce("order-1", tx -> tx.increment("stock", Data.keyOf(Data.TEA), "sold", 5));
  }

  private static void thirdVersion(Database db) {
    db.insert(Club.PREVIOUS.members.entity, Data.DEE);
    Total visits = Usage.VISITS_WITH_BYTES;
    db.useTransaction(
        tx -> {
          visit(visits.in(tx, BEGAN, "/", "de"), 1, 800).add("bytes", 1000);
          visit(visits.in(tx, DAY_BEFORE, "/", "fr"), 1, 3);
          Usage.PLANS.in(tx, "free").add("members", 4);
          Usage.LOAD.in(tx, hour(2)).add("calls", 11);
          Usage.QUEUE.in(tx, hour(2), "mail").add("waiting", -2);
          Usage.CLICKS.in(tx, "join").add("count", 6);
        });
    Totals.of(db).compact();
    db.useTransaction(
        tx -> {
          visit(visits.in(tx, BEGAN, "/", "de"), 401, 1000).add("bytes", 24);
          Usage.CLICKS.in(tx, "join").add("count", 1);
        });

    // The second addition overflows the counter, so compaction sets it aside.
    Database tenant = db.partition(Data.TENANT);
    for (long calls : List.of((1L << 53) - 1, 1L)) {
      tenant.useTransaction(tx -> Usage.LOAD.in(tx, hour(2)).add("calls", calls));
      Totals.of(tenant).compact();
    }
    tenant.useTransaction(tx -> visit(visits.in(tx, BEGAN, "/", "jp"), 1, 1));
    Totals.of(tenant).compact();
  }

  private static void fourthVersion(Database db) {
    db.insert("stock", Data.JAM);
    db.transactionOnce(
        "visit-1",
        tx -> {
          visit(Usage.VISITS.in(tx, DAY_BEFORE, "/", "fr"), 3, 4);
          visit(Usage.VISITS.in(tx, BEGAN, "/ü", "fr"), 5, 5);
          Usage.PLANS.in(tx, "free").moveTo("members", "paid");
        });
    db.partition(Data.TENANT)
        .transactionOnce("visit-2", tx -> visit(Usage.VISITS.in(tx, BEGAN, "/", "jp"), 1, 2));
  }

  private void crashes() throws IOException {
    Site index = copy("crashed-index.db");
    index.use(
        Club.CURRENT,
        Usage.CURRENT,
        db -> {
          for (int id = Data.SEATS; id < Data.MANY_SEATS; id++) {
            db.insert("seats", Data.seat(id));
          }
        });
    Path backup = folder.resolve("crashed-restore.backup");
    index.administer(admin -> admin.backup(backup));
    stopAmongSeats(index, Stage.REWRITING, admin -> admin.migrate(Club.NEXT.schema));
    stopAmongSeats(
        Site.sqlite(folder.resolve("crashed-restore.db"), clock()),
        Stage.RESTORING,
        admin -> admin.restore(backup));
    dieInTotals(
        "crashed-retention.db", Club.LOSSES, Usage.NEXT, state -> state.schema().version() == 3);
    dieInTotals(
        "crashed-removal.db",
        Club.LOSSES.finishing(),
        Usage.CURRENT,
        state -> state.kept().isEmpty());
  }

  private Site copy(String name) throws IOException {
    return Site.sqlite(Files.copy(folder.resolve("club.db"), folder.resolve(name)), clock());
  }

  /** Stops a call once it has saved a position among the seats, by a listener that throws. */
  private static void stopAmongSeats(Site site, Stage stage, Consumer<Admin> call) {
    var death = new IllegalStateException("The process died");
    Consumer<Progress> listener =
        progress -> {
          if (progress.stage() == stage
              && progress.table().equals("seats")
              && progress.rows() > 500) {
            throw death;
          }
        };
    site.administer(
        admin ->
            assertThatThrownBy(() -> call.accept(admin.withProgress(listener))).isSameAs(death));
  }

  /** Cuts a migration of the totals off after the first commit that brings them to a state. */
  private void dieInTotals(
      String name, MigrationOptions options, Schema totals, Predicate<SchemaState> reached)
      throws IOException {
    Site site = copy(name);
    FaultyStore store = FaultyStore.wrap(Sqlite.store(folder.resolve(name)), site.clock());
    store.afterEachCommit(
        commit -> {
          if (reached.test(site.state(totals))) {
            store.crashAfter(0);
          }
        });
    try (Admin admin =
        Admin.on(
            KvAdapters.createKvAdapter(store, site.clock()),
            DatabaseOptions.defaults().withEnvironment(site.clock()))) {
      assertThatThrownBy(() -> admin.migrate(options, totals))
          .isInstanceOf(DatabaseException.class);
    }
    assertThat(site.state(totals).unfinished()).isNotEmpty();
  }
}
