package cosmoskv.suites.release.format2;

import static cosmoskv.suites.release.format2.Hotel.BEGAN;
import static cosmoskv.suites.release.format2.Hotel.FIRST;
import static cosmoskv.suites.release.format2.Hotel.RELEASED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Database;
import cosmoskv.Row;
import cosmoskv.cosmos.Cosmos;
import cosmoskv.cosmos.CosmosConfig;
import cosmoskv.dynamodb.DynamoDb;
import cosmoskv.entity.Snapshot;
import cosmoskv.insights.Fill;
import cosmoskv.insights.Totals;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.Outbox;
import cosmoskv.schema.Schema;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.suites.backend.DynamoServer;
import cosmoskv.suites.release.RawContainer;
import cosmoskv.suites.release.Site;
import cosmoskv.suites.release.format2.Hotel.Bookmarks;
import cosmoskv.suites.release.format2.Hotel.Notice;
import cosmoskv.suites.release.format2.Hotel.NoticeV1;
import cosmoskv.suites.release.format2.Hotel.Quote;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.postgresql.ds.PGSimpleDataSource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Writes the samples of stored format 2 into the empty folder that its argument names.
 *
 * <p>It is the record of how they were made, and must run against the library at commit ae93cb9.
 * Never replace the samples with what a later commit writes: a new format gets a new folder. No
 * test uses this class, so delete it once a call that it makes is gone; the history keeps it.
 *
 * <p>It needs the test class path, the two system properties that the simulator's page names, the
 * tests' PostgreSQL and DynamoDB servers, and {@code pg_dump}.
 */
final class HotelMaker {
  private final Path folder;

  /** Each clock has a seed of its own, so that no two writes get one stamp. */
  private long seed;

  private HotelMaker(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException, SQLException {
    var maker = new HotelMaker(Path.of(args[0]));
    try (var stores = new Stores(maker.folder)) {
      maker.files();
      maker.cosmos(stores.newSimulator());
      maker.postgres(stores);
      maker.dynamoDb();
    }
  }

  private ManualEnvironment clock() {
    return new ManualEnvironment(++seed);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text.strip() + "\n");
  }

  private void files() throws IOException {
    Site site = Site.sqlite(folder.resolve("hotel.db"), clock());
    live(site);
    site.administer(admin -> admin.backup(folder.resolve("sqlite.backup")));
    for (Schema schema : RELEASED.schemas()) {
      write(schema.id() + ".snapshot.json", Snapshot.of(schema).toString());
    }
  }

  /** A backup from here has other ranks for its messages, and is made by a journal. */
  private void cosmos(CosmosSimulator simulator) throws IOException {
    Site site = Site.cosmos(simulator, clock());
    live(site);
    site.administer(admin -> admin.backup(folder.resolve("cosmos.backup")));
    var lines = new StringBuilder();
    for (JsonNode item : new RawContainer(simulator, CosmosConfig.DEFAULT_CONTAINER_ID).items()) {
      lines.append(((ObjectNode) item).remove(List.of("_self", "_etag", "_attachments")));
      lines.append('\n');
    }
    write("cosmos-items.jsonl", lines.toString());
    write("cosmos-container.json", Cosmos.containerDefinition(CosmosConfig.DEFAULT_CONTAINER_ID));
  }

  private void postgres(Stores stores) throws IOException, SQLException {
    live(Site.postgres(stores.newPostgresDatabase(), clock()));
    PGSimpleDataSource source = stores.connections();
    var command = new ProcessBuilder("pg_dump", "--no-owner", "--rows-per-insert=1000");
    command
        .environment()
        .putAll(
            Map.of(
                "PGHOST", source.getServerNames()[0],
                "PGPORT", Integer.toString(source.getPortNumbers()[0]),
                "PGDATABASE", source.getDatabaseName(),
                "PGUSER", source.getUser(),
                "PGPASSWORD", source.getPassword()));
    Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String dump = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).isZero();
    // Only psql understands these two lines.
    write("postgres.sql", dump.replaceAll("(?m)^\\\\(un)?restrict .*\n", ""));
  }

  private void dynamoDb() throws IOException {
    DynamoDbClient client = DynamoServer.client();
    String table = DynamoServer.newTable();
    live(Site.dynamoDb(client, table, clock()));
    var lines = new StringBuilder();
    for (var item : client.scanPaginator(scan -> scan.tableName(table)).items()) {
      ObjectNode json = JsonNodeFactory.instance.objectNode();
      new TreeMap<>(item).forEach((name, value) -> put(json.putObject(name), value));
      lines.append(json).append('\n');
    }
    write("dynamodb-items.jsonl", lines.toString());
    write("dynamodb-table.json", DynamoDb.tableDefinition("cosmoskv"));
  }

  private static void put(ObjectNode typed, AttributeValue value) {
    switch (value.type()) {
      case S -> typed.put("S", value.s());
      case N -> typed.put("N", value.n());
      case BOOL -> typed.put("BOOL", value.bool());
      default -> throw new IllegalArgumentException("The release stores no " + value.type());
    }
  }

  /** Deploys both versions in turn, and lets the first write once more beside the second. */
  private static void live(Site site) {
    ManualEnvironment clock = site.clock();
    clock.setTime(BEGAN);
    site.migrate(Hotel.LOSSES, FIRST.schemas());
    site.use(FIRST.schemas(), HotelMaker::firstVersion);
    site.use(FIRST.schemas(), db -> firstNotices(db, clock));

    clock.setTime(BEGAN.plus(Duration.ofHours(1)));
    site.migrate(Hotel.LOSSES, RELEASED.schemas());
    site.use(RELEASED.schemas(), HotelMaker::secondVersion);

    clock.setTime(BEGAN.plus(Duration.ofHours(2)));
    site.use(FIRST.schemas(), db -> db.put(Guests.FIRST, Guests.MOVED.first()));
    site.administer(admin -> assertThat(admin.count("totals.log")).isEqualTo(2));
  }

  private static void firstVersion(Database db) {
    db.insert("readings", Readings.low());
    db.insert("readings", Row.of("id", Readings.BARE_ID));
    db.insert(Guests.FIRST, Guests.COMPOSED.first());
    db.insert(Guests.FIRST, Guests.GONE.first());
    db.delete(Guests.FIRST, Guests.GONE.id());
    db.insert(Rooms.FIRST, Rooms.chamber(Rooms.ATTIC, "101", 0));
    db.increment(Rooms.FIRST, 1L, Rooms.Chamber::views, 3);
    db.insert(Hotel.HOLDS, Hotel.LIVE);
    db.insert(Hotel.HOLDS, Hotel.STALE);
    db.partition(Hotel.TENANT).insert(Guests.FIRST, Guests.TENANTS.first());
    db.partition(Hotel.LONG_TENANT).insert(Hotel.HOLDS, Hotel.LIVE);

    db.transactionOnce("plain", tx -> FIRST.book(tx, Hotel.EARLY));
    db.transactionOnce(
        "number",
        long.class,
        tx -> {
          FIRST.book(tx, Hotel.SUNDAY);
          return Long.MAX_VALUE;
        });
    db.transactionOnce(
        "record",
        Quote.class,
        tx -> {
          FIRST.book(tx, Hotel.MONDAY);
          return Hotel.QUOTE;
        });
  }

  /**
   * For the consumer {@code mail}, notice 11 is set aside and notice 1 has failed once. Notices 1
   * to 3 commit within one second, under a clock that runs backwards, so their ids are in the wrong
   * order.
   */
  private static void firstNotices(Database db, ManualEnvironment clock) {
    Outbox outbox = Outbox.of(db);
    publish(db, "b", 11);
    assertThat(outbox.withTries(1).drain(Hotel.FIRST_NOTICES, "mail", HotelMaker::fail).setAside())
        .isEqualTo(1);
    for (int number = 1; number <= 3; number++) {
      clock.setTime(BEGAN.plusSeconds(1800).minusMillis(100L * number));
      publish(db, "a", number);
    }
    assertThat(outbox.drain(Hotel.FIRST_NOTICES, "mail", HotelMaker::fail).failed()).isEqualTo(1);
    publish(db, "a", 4);
    publish(db, "b", 12);
    publish(db.partition(Hotel.TENANT), "a", 21);
  }

  private static void publish(Database db, String key, int number) {
    db.useTransaction(tx -> Hotel.FIRST_NOTICES.publish(tx, key, new NoticeV1(number)));
  }

  private static void fail(Message<NoticeV1> message) {
    throw new IllegalStateException("No route for notice " + message.value().number());
  }

  private static void secondVersion(Database db) {
    db.insert("readings", Readings.high());
    db.insert(RELEASED.guests.entity, Guests.COMBINING);
    db.insert(RELEASED.guests.entity, Guests.MOVED.at("g3@one.example", "one.example"));
    db.insert(Rooms.ROOMS, Rooms.LOFT);

    Totals.of(db).compact();
    Totals.of(db)
        .fill(
            Fill.of(Hotel.MONTHLY)
                .from(Hotel.BOOKINGS, (it, into) -> into.in(it.placed()).add("cents", it.cents())));
    Totals.of(db).compact();
    db.useTransaction(
        tx -> {
          RELEASED.book(tx, Hotel.LATEST);
          RELEASED.notices.publish(tx, "a", new Notice(5, "de"));
        });
    Database tenant = db.partition(Hotel.TENANT);
    tenant.useTransaction(tx -> RELEASED.book(tx, Hotel.MONDAY));
    Totals.of(tenant).compact();
    tenant.transactionOnce(
        "plain",
        tx -> {
          RELEASED.book(tx, Hotel.SUNDAY);
          RELEASED.notices.publish(tx, "a", new Notice(22, "ja"));
        });

    var inZurich = db.query(RELEASED.guests.byCity, Guests.COMPOSED.city());
    var stopped = db.query(Hotel.BY_ROOM, 1L).where(it -> it.cents() < 5000).scanLimit(1).page();
    assertThat(stopped.stoppedEarly()).isTrue();
    db.put(
        Hotel.BOOKMARKS,
        new Bookmarks(
            inZurich.limit(1).page().cursor().orElseThrow(), stopped.cursor().orElseThrow()));
  }
}
