package cosmoskv.suites.admin;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.admin.MigrationSafetyTest.crashes;
import static cosmoskv.suites.admin.Users.BY_CITY;
import static cosmoskv.suites.admin.Users.BY_EMAIL;
import static cosmoskv.suites.admin.Users.fill;
import static cosmoskv.suites.admin.Users.table;
import static cosmoskv.suites.admin.Users.user;
import static cosmoskv.suites.admin.Users.version;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.Progress;
import cosmoskv.insights.Totals;
import cosmoskv.kv.KvAdapters;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.ItemOp;
import cosmoskv.suites.admin.Lab.Kind;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.values.RowJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a backup holds, also when it is taken during writes. */
class BackupTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void nameFile() {
    file = folder.resolve("app.backup");
  }

  private Lab restored() {
    var lab = new Lab(Kind.MEMORY);
    lab.admin().restore(file);
    return lab;
  }

  @ParameterizedTest
  @CsvSource({"SQLITE, COSMOS", "COSMOS, MEMORY", "MEMORY, SQLITE"})
  void everything_movesBetweenBackends(Kind from, Kind to) {
    try (var source = new Lab(from);
        var target = new Lab(to)) {
      Sample.create(KvAdapters.createKvAdapter(source.store, source.clock), source.options);

      BackupSummary written = source.admin().backup(file);

      assertThat(target.admin().restore(file)).isEqualTo(written);
      assertThat(written.partitions()).isEqualTo(2);
      assertThat(Lab.contents(target.open())).isEqualTo(Lab.contents(source.open()));
      Sample.assertWhole(KvAdapters.createKvAdapter(target.store, target.clock), target.options);
    }
  }

  @Test
  void realData_goesFromSqliteToCosmosDbAndBack() throws IOException {
    Path data = Path.of(System.getProperty("cosmoskv.root"), "..", "shared", "data", "emoji");
    assumeTrue(Files.isDirectory(data), "The emoji data set is not beside the repository");
    Schema schema = Schema.read(data.resolve("schema.json"));
    Table emoji = schema.tables().get(0);
    List<String> lines = Files.readAllLines(data.resolve("emoji.jsonl"));
    try (var first = new Lab(Kind.SQLITE);
        var cosmos = new Lab(Kind.COSMOS);
        var last = new Lab(Kind.SQLITE)) {
      Database db = first.start(schema);
      var mapper = new ObjectMapper();
      List<Write> inserts = new ArrayList<>();
      for (String line : lines) {
        var node = mapper.readTree(line).withObject("");
        node.properties().removeIf(field -> field.getValue().isNull());
        if (node.has("skins")) {
          node.put("skins", node.get("skins").toString());
        }
        inserts.add(Write.insert("emoji", RowJson.row(emoji, node)));
      }
      Lists.partition(inserts, 2).forEach(db::write);

      first.admin().backup(file);
      cosmos.admin().restore(file);
      cosmos.admin().backup(file);

      assertThat(last.admin().restore(file).rows()).isEqualTo(lines.size());
      assertThat(Lab.contents(last.open())).isEqualTo(Lab.contents(db));
      assertThat(last.admin().check().findings()).isEmpty();
    }
  }

  @Test
  void uniqueValuesThatMoveMeanwhile_stillRestore() {
    Schema schema = version(1, BY_EMAIL);
    for (int seed = 0; seed < 20; seed++) {
      try (var lab = new Lab(Kind.MEMORY)) {
        Database db = fill(lab.start(schema), 10);
        var random = new Random(seed);
        FaultyStore busy =
            lab.connect()
                .pagesOf(2)
                .beforeEachRequest(
                    request -> {
                      Row a = db.require("users", Key.of("u" + random.nextInt(5)));
                      Row b = db.require("users", Key.of("u" + (5 + random.nextInt(5))));
                      db.useTransaction(
                          tx -> {
                            tx.put("users", a.with("email", b.get("email")));
                            tx.put("users", b.with("email", a.get("email")));
                          });
                    });

        lab.admin(busy).backup(file);

        Lab copy = restored();
        assertThat(copy.admin().count("users")).isEqualTo(10);
        copy.assertSound(copy.open());
        assertThat(folder.toFile().list()).containsExactly("app.backup");
      }
    }
  }

  @Test
  void trueDuplicates_failTheBackup_andLeaveTheLastOne() {
    try (var lab = new Lab(Kind.MEMORY)) {
      Database db = fill(lab.start(version(1, BY_EMAIL)), 1);
      lab.admin().backup(file);
      lab.tamper(new ItemOp.Delete(lab.items("users#byEmail#1#").get(0).key(), null, null));
      db.insert("users", user(0).with("id", "twin"));

      assertThat(failure(Reason.UNIQUE_VIOLATION, () -> lab.admin().backup(file)))
          .hasMessageContaining("[u0]");
      assertThat(restored().admin().count("users")).isOne();
    }
  }

  /** Each event adds its own power of two to every total, so a sum shows what it has counted. */
  @Test
  void totalsThatAreCompactedMeanwhile_loseNoEventAndCountNoneTwice() {
    List<String> shops = List.of("a", "b", "c");
    for (int seed = 0; seed < 60; seed++) {
      try (var lab = new Lab(Kind.MEMORY)) {
        lab.admin().migrate(Sample.SCHEMAS);
        Database db = logged(lab);
        var events = new AtomicInteger();
        Runnable event =
            () -> {
              long cents = 1L << events.getAndIncrement();
              db.useTransaction(
                  tx -> shops.forEach(shop -> Sample.SALES.in(tx, shop).add("cents", cents)));
            };
        event.run();
        Totals.of(db).compact();
        event.run();
        event.run();
        var random = new Random(seed);
        int odds = 1 + seed % 12;
        FaultyStore busy =
            lab.connect()
                .pagesOf(1)
                .beforeEachRequest(
                    request -> {
                      if (random.nextInt(odds) == 0 && events.get() < 50) {
                        event.run();
                        Totals.of(db).compact();
                      }
                    });

        lab.admin(busy).backup(file);

        Lab copy = restored();
        Database again = logged(copy);
        again.useTransaction(
            tx -> shops.forEach(shop -> Sample.SALES.in(tx, shop).add("cents", 1)));
        for (String shop : shops) {
          long sum = Totals.of(again).get(Sample.SALES, shop).get("cents");
          assertThat(sum).isGreaterThanOrEqualTo(8);
          assertThat(Long.bitCount(sum)).as("seed %s, sum %s", seed, sum).isOne();
        }
      }
    }
  }

  private static Database logged(Lab lab) {
    return Database.open(
        KvAdapters.createKvAdapter(lab.store, lab.clock),
        Sample.logged(lab.options),
        Sample.SCHEMAS);
  }

  @Test
  void aMigrationAtAnyRequest_leavesOneVersionWhole() {
    Schema next = version(2, table(BY_EMAIL).retention("seen", Duration.ofDays(2)));
    var seen = new AtomicInteger(1);
    for (int at = 0; at < seen.get(); at++) {
      try (var lab = new Lab(Kind.MEMORY)) {
        long now = lab.clock.millis();
        Database db = lab.start(version(1, table(BY_CITY).retention("seen", Duration.ofDays(1))));
        db.insert("users", user(0).with("seen", now));
        db.insert("users", user(1).with("seen", now));
        int moment = at;
        seen.set(0);
        // The backup starts at that request of the migration, and the migration at that of one.
        FaultyStore migrating =
            lab.connect()
                .beforeEachRequest(
                    request -> {
                      if (seen.getAndIncrement() == moment) {
                        lab.admin().backup(file);
                        assertOneVersion(now);
                      }
                    });
        lab.admin(migrating).migrate(next);
        var requests = new AtomicInteger();
        FaultyStore saving =
            lab.connect()
                .pagesOf(1)
                .beforeEachRequest(
                    request -> {
                      if (requests.getAndIncrement() == moment) {
                        lab.admin()
                            .migrate(
                                Users.WITHOUT_UNIQUE,
                                version(3, table(BY_CITY).retention("seen", Duration.ofDays(3))));
                      }
                    });
        lab.admin(saving).backup(file);
        assertOneVersion(now);
      }
    }
  }

  private void assertOneVersion(long dated) {
    Lab copy = restored();
    Database db = copy.open();
    long expiry = dated + Duration.ofDays(db.schemas().get(0).version()).toMillis();
    assertThat(db.stream(Query.of("users")).map(row -> row.expiresAt()))
        .containsExactly(expiry, expiry);
    assertThat(copy.admin().status().schemas().get(0).unfinished()).isEmpty();
    copy.assertSound(db);
  }

  @Test
  void anInterruptedBackup_resumesOnlyWhenAskedTo() throws IOException {
    try (var lab = new Lab(Kind.MEMORY)) {
      Database db = fill(lab.start(version(1)), 1200);
      Runnable interrupted =
          () -> crashes(() -> lab.admin(lab.connect().crashAfter(6)).backup(file));
      List<Progress> reports = new ArrayList<>();

      interrupted.run();
      assertThat(file).doesNotExist();
      var began = lab.clock.instant();
      lab.clock.advance(Duration.ofHours(1));
      BackupSummary resumed = lab.admin().withProgress(reports::add).resumeBackup(file);
      assertThat(resumed.began()).isEqualTo(began);
      assertThat(reports).map(Progress::rows).containsExactly(50L, 200L);
      assertThat(Lab.contents(restored().open())).isEqualTo(Lab.contents(db));

      interrupted.run();
      db.delete("users", Key.of("u0"));
      assertThat(lab.admin().backup(file).rows()).isEqualTo(1199);
      assertThat(folder.toFile().list()).containsExactly("app.backup");
    }
  }

  @Test
  void aDraftThatIsCutAnywhere_isResumedWhole() throws IOException {
    try (var lab = new Lab(Kind.MEMORY)) {
      Sample.create(KvAdapters.createKvAdapter(lab.store, lab.clock), lab.options);
      lab.admin().backup(file);
      byte[] whole = Files.readAllBytes(file);
      for (int length : Stream.iterate(0, n -> n <= whole.length, n -> n + 41).toList()) {
        Files.write(folder.resolve("app.backup.1.partial"), Arrays.copyOf(whole, length));
        lab.admin().resumeBackup(file);
        assertThat(file).hasBinaryContent(whole);
      }
    }
  }

  @Test
  void aFileThatIsNoBackup_isNotReplaced() throws IOException {
    try (var lab = new Lab(Kind.MEMORY)) {
      lab.start(version(1));
      Files.writeString(file, "SQLite format 3");

      failure(Reason.INVALID_CONFIGURATION, () -> lab.admin().backup(file));
      failure(Reason.INVALID_CONFIGURATION, () -> lab.admin().backup(folder));
      assertThat(failure(Reason.BACKEND_FAILURE, () -> lab.admin().backup(folder.resolve("a/b"))))
          .hasMessageContaining("no such file or directory");
      assertThat(file).hasContent("SQLite format 3");
    }
  }
}
