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
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.CheckReport;
import cosmoskv.admin.Progress;
import cosmoskv.kv.KvAdapters;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Item;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a backup holds, also when it is taken during writes. */
class BackupTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void nameFile() {
    file = folder.resolve("app.backup");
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

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "SQLITE", "POSTGRES", "COSMOS"})
  @Tag("long")
  void everything_movesToDynamoDbAndBack_inlineIndexesIncluded(Kind kind) {
    try (var source = new Lab(kind);
        var dynamo = new Lab(Kind.DYNAMODB);
        var back = new Lab(kind)) {
      Sample.create(KvAdapters.createKvAdapter(source.store, source.clock), source.options);

      BackupSummary written = source.admin().backup(file);
      assertThat(dynamo.admin().restore(file)).isEqualTo(written);
      dynamo.admin().backup(file);
      assertThat(back.admin().restore(file).rows()).isEqualTo(written.rows());

      for (Lab copy : List.of(dynamo, back)) {
        assertThat(Lab.contents(copy.open())).isEqualTo(Lab.contents(source.open()));
        Sample.assertWhole(KvAdapters.createKvAdapter(copy.store, copy.clock), copy.options);
      }
    }
  }

  @Test
  void aRowThatTheTargetCannotHold_isRefusedBeforeAnyWrite() {
    try (var source = new Lab(Kind.MEMORY);
        var target = new Lab(Kind.NARROW)) {
      fill(source.start(version(1, BY_CITY.inlined())), 3)
          .insert("users", user(7).with("city", "x".repeat(1_100)));
      source.admin().backup(file);

      assertThatThrownBy(() -> target.admin().restore(file)).hasMessageContaining("over 1024");

      failure(Reason.MIGRATION_REQUIRED, () -> target.admin().status());
    }
  }

  @Test
  @Tag("long")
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
  void trueDuplicates_failTheBackup_andLeaveTheLastOne() {
    try (var lab = new Lab(Kind.MEMORY)) {
      Database db = fill(lab.start(version(1, BY_EMAIL)), 1);
      lab.admin().backup(file);
      lab.tamper(new ItemOp.Delete(lab.items("users#byEmail#1#").get(0).key(), null, null));
      db.insert("users", user(0).with("id", "twin"));

      assertThat(failure(Reason.UNIQUE_VIOLATION, () -> lab.admin().backup(file)))
          .hasMessageContaining("[u0]");
      assertThat(Lab.restored(file).admin().count("users")).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void aMigrationAtAnyRequest_leavesOneVersionWhole(Kind kind) {
    Schema next = version(2, table(BY_EMAIL).retention("seen", Duration.ofDays(2)));
    var seen = new AtomicInteger(1);
    for (int at = 0; at < seen.get(); at++) {
      try (var lab = new Lab(kind)) {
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
    Lab copy = Lab.restored(file);
    Database db = copy.open();
    long expiry = dated + Duration.ofDays(db.schemas().get(0).version()).toMillis();
    assertThat(db.stream(Query.of("users")).map(row -> row.expiresAt()))
        .containsExactly(expiry, expiry);
    assertThat(copy.admin().status().schemas().get(0).unfinished()).isEmpty();
    copy.assertSound(db);
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void anInterruptedBackup_resumesOnlyWhenAskedTo_withWholePartitions(Kind kind) {
    try (var lab = new Lab(kind)) {
      Database db = fill(lab.start(version(1)), 70);
      fill(db.partition("a"), 80);
      fill(db.partition("b"), 600);
      FaultyStore doomed = lab.connect();
      Admin interrupted =
          lab.admin(doomed)
              .withProgress(
                  progress -> {
                    if (progress.partition().equals("b")) {
                      doomed.crashAfter(0);
                    }
                  });
      List<Progress> reports = new ArrayList<>();

      var began = lab.clock.instant();
      crashes(() -> interrupted.backup(file));
      assertThat(file).doesNotExist();
      lab.clock.advance(Duration.ofHours(1));
      db.partition("b").delete("users", Key.of("u0"));
      BackupSummary resumed = lab.admin().withProgress(reports::add).resumeBackup(file);

      assertThat(resumed.began()).isEqualTo(began);
      assertThat(reports)
          .filteredOn(report -> report.stage() == Progress.Stage.BACKING_UP)
          .map(Progress::partition)
          .contains("b")
          .doesNotContain("");
      assertThat(Lab.contents(Lab.restored(file).open())).isEqualTo(Lab.contents(db));

      doomed.heal();
      crashes(() -> interrupted.backup(file));
      db.delete("users", Key.of("u0"));
      assertThat(lab.admin().backup(file).rows()).isEqualTo(748);
      assertThat(folder.toFile().list()).containsExactly("app.backup");
    }
  }

  @Test
  void aDraftThatIsCutAnywhere_isResumedWhole() throws IOException {
    try (var lab = new Lab(Kind.MEMORY)) {
      Sample.create(KvAdapters.createKvAdapter(lab.store, lab.clock), lab.options);
      lab.admin().backup(file);
      byte[] whole = Files.readAllBytes(file);
      String text = Lab.textOf(file);
      for (int length : Stream.iterate(0, n -> n <= whole.length, n -> n + 41).toList()) {
        Files.write(folder.resolve("app.backup.1.partial"), Arrays.copyOf(whole, length));
        lab.admin().resumeBackup(file);
        assertThat(Lab.textOf(file)).isEqualTo(text);
      }
    }
  }

  @Test
  void aDamagedItem_isNamedByCheckAndBackup_andExpiresAllTheSame() {
    try (var lab = new Lab(Kind.SQLITE)) {
      Database db = lab.start(version(1, table(BY_CITY).retention("seen", Duration.ZERO)));
      fill(db, 3).insert("users", user(7).with("id", "é 7").with("seen", lab.clock.millis() + 9));
      Item item = lab.items("users#").get(3);
      lab.tamper(
          new ItemOp.Put(
              new Item(item.key(), Map.of(), item.version(), 1, item.expiresAt(), Map.of(), null)));

      CheckReport report = lab.admin().repair();
      DatabaseException refusal = failure(Reason.CANNOT_DECODE, () -> lab.admin().backup(file));

      assertThat(report.rows()).isEqualTo(4);
      assertThat(report.findings()).map(CheckReport.Finding::row).containsExactly(Key.of("é 7"));
      assertThat(refusal.key()).contains(Key.of("é 7"));
      assertThat(refusal).hasMessageContaining("UNREADABLE");
      lab.clock.advance(Duration.ofHours(1));
      assertThat(lab.admin().prune()).isOne();
      assertThat(lab.admin().backup(file).rows()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @CsvSource({"id, u2, holds another key", "doc, {bad, could not be restored"})
  void anEditedItem_thatWouldSpoilARestore_failsTheBackup(
      String column, String value, String words) {
    try (var lab = new Lab(Kind.MEMORY)) {
      fill(lab.start(version(1, table().columns(Column.json("doc").orNull()))), 3);
      Item item = lab.items("users#").get(1);
      Map<String, Object> row = new HashMap<>(item.row());
      row.put(column, value);
      lab.tamper(
          new ItemOp.Put(
              new Item(item.key(), row, item.version(), 1, item.expiresAt(), Map.of(), null)));

      assertThat(failure(Reason.CANNOT_DECODE, () -> lab.admin().backup(file)))
          .hasMessageContainingAll("[u1]", words);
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
