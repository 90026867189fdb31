package cosmoskv.suites.admin;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.admin.MigrationSafetyTest.crashes;
import static cosmoskv.suites.admin.Users.BY_AGE;
import static cosmoskv.suites.admin.Users.BY_CITY;
import static cosmoskv.suites.admin.Users.BY_EMAIL;
import static cosmoskv.suites.admin.Users.NOTE;
import static cosmoskv.suites.admin.Users.fill;
import static cosmoskv.suites.admin.Users.table;
import static cosmoskv.suites.admin.Users.user;
import static cosmoskv.suites.admin.Users.version;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Progress;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.suites.admin.Lab.Kind;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One tenant going back into a live database. */
class PartitionRestoreTest {
  private static final Schema SCHEMA = version(1, BY_EMAIL, BY_CITY);
  private static final Key FIRST = Key.of("u0");

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void nameFile() {
    file = folder.resolve("app.backup");
  }

  private Database saved(Lab lab) {
    Database db = fill(lab.start(SCHEMA), 2);
    fill(db.partition("a"), 40).transactionOnce("paid", tx -> {});
    lab.admin().backup(file);
    return db;
  }

  private static void assertCopy(Lab lab, Database db) {
    Map<String, List<String>> contents = Lab.contents(db);
    assertThat(contents.get("b/users")).isEqualTo(contents.get("a/users"));
    assertThat(db.partition("b").transactionOnce("paid", tx -> {})).isFalse();
    lab.assertSound(db);
  }

  private static boolean writesUsers(Request request) {
    return request.partition().equals("b")
        && request.ops().stream().anyMatch(op -> op.key().pk().equals("users#"));
  }

  /** Kills a restore once it has written some rows. */
  private void killed(Lab lab) {
    FaultyStore doomed = lab.connect();
    doomed.afterEachCommit(
        request -> {
          if (writesUsers(request)) {
            doomed.crashAfter(0);
          }
        });
    failure(Reason.BACKEND_FAILURE, () -> lab.admin(doomed).restorePartition(file, "a", "b"));
  }

  @ParameterizedTest
  @EnumSource
  void aTenant_comesBackUnderAnyName_butNotOverRows(Kind kind) {
    try (var lab = new Lab(kind)) {
      Database db = saved(lab);

      assertThat(lab.admin().restorePartition(file, "a", "b").rows()).isEqualTo(41);
      failure(Reason.MIGRATION_REFUSED, () -> lab.admin().restorePartition(file, "a", "a"));
      failure(Reason.NOT_FOUND, () -> lab.admin().restorePartition(file, "typo", "c"));
      lab.admin().backupPartition(file, "a");
      db.dropPartition("a");
      lab.admin().restorePartition(file, "a", "a");

      assertCopy(lab, db);
      assertThat(db.increment("users", FIRST, "visits", 1).getLong("visits")).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  @Tag("long")
  void aCrashAtAnyRequest_showsNoPartOfTheTenant_andSparesTheOthers(Kind kind) {
    int requests = 0;
    for (boolean crashed = true; crashed; requests++) {
      try (var lab = new Lab(kind)) {
        Database db = saved(lab);
        Database reader = lab.open(SCHEMA).partition("b");
        assertThat(reader.get("users", FIRST)).isEmpty();
        FaultyStore doomed = lab.connect().crashAfter(requests);

        crashed = crashes(() -> lab.admin(doomed).restorePartition(file, "a", "b"));

        db.insert("users", user(50));
        if (!lab.admin().status().closed().isEmpty()) {
          failure(Reason.MIGRATION_REQUIRED, () -> lab.open().partition("b").get("users", FIRST));
          try {
            assertThat(reader.page(Query.of("users")).rows()).isEmpty();
          } catch (DatabaseException e) {
            assertThat(e.reason()).isEqualTo(Reason.MIGRATION_REQUIRED);
          }
        }
        if (!lab.admin().status().closed().isEmpty() || reader.get("users", FIRST).isEmpty()) {
          lab.admin().restorePartition(file, "a", "b");
        }
        assertCopy(lab, db);
      }
    }
    assertThat(requests).isGreaterThan(12);
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void anUnfinishedOne_holdsUpMigrationsAndWholeBackups_andCanBeAbandoned(Kind kind) {
    try (var lab = new Lab(kind)) {
      Database db = saved(lab);
      Schema next = version(2, BY_EMAIL, BY_CITY, BY_AGE);
      killed(lab);

      failure(Reason.MIGRATION_REQUIRED, () -> db.partition("b").insert("users", user(90)));
      failure(Reason.MIGRATION_REQUIRED, () -> lab.admin().migrate(next));
      failure(Reason.MIGRATION_REFUSED, () -> lab.admin().restorePartition(file, "", "b"));
      failure(Reason.MIGRATION_REQUIRED, () -> lab.admin().backupPartition(file, "b"));
      lab.admin().migrate(SCHEMA);
      failure(Reason.MIGRATION_REQUIRED, () -> lab.admin().backup(file));
      assertThat(lab.admin().backupPartition(folder.resolve("a"), "a").rows()).isEqualTo(41);

      lab.admin().abandonRestore("b");
      assertThat(db.partitions()).containsExactly("a");
      lab.admin().migrate(next);
      lab.assertSound(lab.open(next));
    }
  }

  @Test
  void aRowThatArrivesUnderALease_isKept_andTheRestoreRefused() {
    try (var lab = new Lab(Kind.LEASED)) {
      Database app = saved(lab).partition("b");
      app.insert("users", user(98));
      app.delete("users", Key.of("u98"));
      Admin overtaken =
          lab.admin()
              .withProgress(
                  progress -> {
                    if (progress.stage() == Progress.Stage.WAITING) {
                      app.insert("users", user(99));
                    }
                  });

      failure(Reason.MIGRATION_REFUSED, () -> overtaken.restorePartition(file, "a", "b"));

      assertThat(app.stream(Query.of("users"))).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED"})
  void aRunThatWasTakenOver_bringsNoDeletedRowBack(Kind kind) {
    try (var lab = new Lab(kind)) {
      Database db = saved(lab);
      var first = new AtomicBoolean(true);
      FaultyStore slow = lab.connect();
      slow.afterEachCommit(
          request -> {
            if (writesUsers(request) && first.getAndSet(false)) {
              lab.admin().restorePartition(file, "a", "b");
              db.dropPartition("b");
            }
          });

      failure(Reason.SCHEMA_CHANGED, () -> lab.admin(slow).restorePartition(file, "a", "b"));

      assertThat(db.partitions()).containsExactly("a");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "LEASED", "COSMOS", "DYNAMODB"})
  void aBatchThatStallsPastAnAbandon_writesNothing(Kind kind) {
    try (var lab = new Lab(kind)) {
      Database db = saved(lab);
      var first = new AtomicBoolean(true);
      FaultyStore stalling =
          lab.connect()
              .beforeEachRequest(
                  request -> {
                    if (writesUsers(request) && first.getAndSet(false)) {
                      lab.admin().abandonRestore("b");
                    }
                  });

      // On a service the abandon waits for longer than the stalled call may take.
      failure(
          kind == Kind.COSMOS || kind == Kind.DYNAMODB
              ? Reason.DEADLINE_EXCEEDED
              : Reason.SCHEMA_CHANGED,
          () -> lab.admin(stalling).restorePartition(file, "a", "b"));

      assertThat(db.partitions()).containsExactly("a");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 900})
  void aRowThatLeavesNoRoomForThePermit_isWholeAfterACrash(int growth) {
    try (var lab = new Lab(Kind.LEASED)) {
      Database db = lab.start(version(1, Users.BY_TAG)).partition("a");
      long room =
          2_000_000
              - db.fit(List.of(Write.insert("users", user(0).with("city", "")))).total().bytes();
      db.insert("users", user(0).with("city", "x".repeat((int) room / 3 - 20)));
      Schema next =
          version(
              2,
              table(Users.BY_TAG).columns(Column.string("note").withDefault("x".repeat(growth))));
      lab.admin().migrate(next);
      lab.admin().backup(file);
      killed(lab);

      lab.admin().restorePartition(file, "a", "b");

      assertThat(lab.open(next).partition("b").stream(Query.of("users", "byTag", "t0")).count())
          .isOne();
      assertThat(lab.admin().check().findings()).isEmpty();
    }
  }

  @Test
  void anOlderBackup_getsTheNewIndexes_andIsRefusedWhereItCannotFit() {
    try (var lab = new Lab(Kind.MEMORY);
        var older = new Lab(Kind.MEMORY)) {
      Database db = fill(lab.start(version(1)).partition("a"), 5);
      db.update("users", FIRST, Row.of("email", "1@example.com"));
      lab.admin().backup(file);
      db.update("users", FIRST, Row.of("email", "0@example.com"));
      Schema next = version(2, table(BY_CITY).columns(NOTE));
      lab.admin().migrate(next);

      lab.admin().restorePartition(file, "a", "b");
      lab.assertSound(lab.open(next));

      lab.open(next).dropPartition("b");
      lab.admin().migrate(version(3, table(BY_EMAIL).columns(NOTE)));
      failure(Reason.UNIQUE_VIOLATION, () -> lab.admin().restorePartition(file, "a", "b"));
      assertThat(lab.admin().status().closed()).isEmpty();

      lab.admin().backup(file);
      older.start(version(1));
      assertThat(
              failure(
                  Reason.MIGRATION_REFUSED, () -> older.admin().restorePartition(file, "a", "a")))
          .hasMessageContaining("Migrate first");
    }
  }

  @Test
  void whatWasDropped_doesNotComeBackUnderItsName() {
    Total both = Total.builder("t").counter("n").counter("secret").build();
    Path second = folder.resolve("second");
    try (var lab = new Lab(Kind.MEMORY)) {
      lab.start(version(1, table().columns(NOTE)), Totals.schema(1, both))
          .partition("a")
          .useTransaction(
              tx -> {
                tx.insert("users", user(0).with("note", "secret"));
                both.in(tx).add("n", 1).add("secret", 5);
              });
      lab.admin().backup(file);
      lab.admin()
          .migrate(
              MigrationOptions.defaults().allowingLoss("users.note", "total:t.counter:secret"),
              version(2),
              Totals.schema(2, Total.builder("t").counter("n").build()));
      lab.admin().backup(second);
      Database db = lab.start(version(3, table().columns(NOTE)), Totals.schema(3, both));

      assertThat(
              failure(Reason.MIGRATION_REFUSED, () -> lab.admin().restorePartition(file, "a", "b")))
          .hasMessageContaining("dropped");
      lab.admin().restorePartition(second, "a", "b");

      assertThat(db.partition("b").require("users", FIRST).get("note")).isNull();
      assertThat(Totals.of(db.partition("b")).get(both).values())
          .isEqualTo(Map.of("n", 1L, "secret", 0L));
    }
  }

  @Test
  void totals_getTheRetentionThatIsInForceNow() {
    IntFunction<Total> visits =
        days ->
            Total.builder("visits")
                .per(Bucket.DAY)
                .retention(Duration.ofDays(days))
                .counter("n")
                .build();
    try (var lab = new Lab(Kind.MEMORY)) {
      Instant day = lab.clock.instant();
      lab.start(Totals.schema(1, visits.apply(2)))
          .partition("a")
          .useTransaction(tx -> visits.apply(2).in(tx, day).add("n", 5));
      lab.admin().backup(file);
      Database db = lab.start(Totals.schema(2, visits.apply(90)));

      lab.admin().restorePartition(file, "a", "b");

      lab.clock.advance(Duration.ofDays(30));
      assertThat(Totals.of(db.partition("b")).get(visits.apply(90), day).get("n")).isEqualTo(5);
    }
  }
}
