package cosmoskv.suites.admin;

import static cosmoskv.suites.admin.Lab.failure;
import static cosmoskv.suites.admin.MigrationSafetyTest.crashes;
import static cosmoskv.suites.admin.Users.BY_AGE;
import static cosmoskv.suites.admin.Users.BY_CITY;
import static cosmoskv.suites.admin.Users.BY_EMAIL;
import static cosmoskv.suites.admin.Users.fill;
import static cosmoskv.suites.admin.Users.table;
import static cosmoskv.suites.admin.Users.user;
import static cosmoskv.suites.admin.Users.version;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.spi.ItemOp;
import cosmoskv.suites.admin.Lab.Kind;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Restores that crash or must be refused. */
class RestoreTest {
  private static final Schema SCHEMA = version(1, BY_EMAIL, BY_CITY, BY_AGE);

  @TempDir Path folder;
  private Path file;
  private Map<String, List<String>> contents;

  @BeforeEach
  void backUp() {
    file = folder.resolve("app.backup");
    backUp(40);
  }

  private void backUp(int rows) {
    try (var lab = new Lab(Kind.MEMORY)) {
      Database db = fill(lab.start(SCHEMA), rows);
      fill(db.partition("far"), 2).update("users", Key.of("u1"), Row.of("age", 50));
      lab.admin().backup(file);
      contents = Lab.contents(db);
    }
  }

  private void assertRestored(Lab lab) {
    assertThat(Lab.contents(lab.open(SCHEMA))).isEqualTo(contents);
    lab.assertSound(lab.open(SCHEMA));
  }

  @ParameterizedTest
  @CsvSource({"MEMORY, false", "LEASED, true", "SQLITE, false", "SQLITE, true", "NARROW, false"})
  @Tag("long")
  void aCrashAtAnyRequest_showsNoPartOfTheData_andIsResumed(Kind kind, boolean migrated) {
    int requests = 0;
    for (boolean crashed = true; crashed; requests++) {
      try (var lab = new Lab(kind)) {
        Database early = migrated ? lab.start(SCHEMA) : lab.open(SCHEMA);
        if (migrated) {
          assertThat(early.get("users", Key.of("u0"))).isEmpty();
        }
        FaultyStore doomed = lab.connect().crashAfter(requests);
        List<Request> commits = new ArrayList<>();
        doomed.afterEachCommit(commits::add);
        crashed = crashes(() -> lab.admin(doomed).restore(file));
        if (commits.isEmpty() || lab.admin().status().restoring()) {
          if (!commits.isEmpty()) {
            failure(Reason.MIGRATION_REQUIRED, () -> lab.open(SCHEMA).get("users", Key.of("u0")));
            failure(Reason.MIGRATION_REQUIRED, () -> lab.admin().migrate(SCHEMA));
          }
          if (!commits.isEmpty() && !lab.items("users#").isEmpty()) {
            failure(Reason.MIGRATION_REQUIRED, () -> early.page(Query.of("users")));
          }
          lab.admin().restore(file);
        }
        assertRestored(lab);
        assertThat(early.get("users", Key.of("u0"))).isPresent();
      }
    }
    assertThat(requests).isGreaterThan(8);
  }

  @ParameterizedTest
  @EnumSource(names = {"COSMOS", "DYNAMODB"})
  @Tag("long")
  void repeatedCrashesOnAService_stillEnd(Kind kind) {
    try (var lab = new Lab(kind)) {
      var requests = new AtomicInteger();
      do {
        crashes(() -> lab.admin(lab.connect().crashAfter(requests.get())).restore(file));
      } while (requests.incrementAndGet() < 6 || lab.admin().status().restoring());
      assertRestored(lab);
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
        FaultyStore flaky = MigrationSafetyTest.flaky(lab);
        lab.admin(flaky).restore(file);
        while (flaky.deliverLate()) {
          assertThat(lab.admin().status().restoring()).isFalse();
        }
        assertRestored(lab);
      }
    }
  }

  @Test
  void aResumedRestore_skipsWhatIsDone_andRefusesAnotherFile() throws IOException {
    Path other = Files.copy(file, folder.resolve("other.backup"));
    backUp(1100);
    try (var lab = new Lab(Kind.MEMORY)) {
      FaultyStore doomed = lab.connect();
      crashes(
          () ->
              lab.admin(doomed)
                  .withProgress(
                      progress -> {
                        if (progress.cost().itemsWritten() > 2000) {
                          doomed.crashAfter(0);
                        }
                      })
                  .restore(file));
      assertThat(failure(Reason.MIGRATION_REFUSED, () -> lab.admin().restore(other)))
          .hasMessageContaining("another backup");

      List<Request> sent = new ArrayList<>();
      lab.admin(lab.connect().beforeEachRequest(sent::add)).restore(file);

      // Three batches and one of rows, the opening, and the cursor's removal.
      assertThat(sent).filteredOn(each -> each.kind() == Request.Kind.WRITE).hasSize(6);
      assertRestored(lab);
    }
  }

  @Test
  void aDatabaseWithARow_isRefused_alsoIfItArrivesUnderALease() {
    try (var lab = new Lab(Kind.LEASED)) {
      Database app = lab.start(SCHEMA).partition("tenant");
      app.get("users", Key.of("u0"));
      var inserted = new AtomicInteger();
      Admin overtaken =
          lab.admin(
              lab.connect()
                  .afterEachCommit(
                      request -> {
                        if (inserted.getAndIncrement() == 0) {
                          app.insert("users", user(99));
                        }
                      }));

      failure(Reason.MIGRATION_REFUSED, () -> overtaken.restore(file));
      assertThat(failure(Reason.MIGRATION_REFUSED, () -> lab.admin().restore(file)))
          .hasMessageContaining("table 'users' in partition 'tenant'");
      assertThat(lab.admin().count("users")).isOne();
    }
  }

  @ParameterizedTest
  @CsvSource({"MEMORY, 0", "MEMORY, 40", "COSMOS, 0", "COSMOS, 40"})
  void aRowThatHasOutgrownABatch_isRestored_alsoAfterACrash(Kind kind, int tags) {
    Column padded = Column.string("note").withDefault("x".repeat(900));
    Schema grown = version(2, table(Users.BY_TAG).columns(padded));
    try (var source = new Lab(Kind.MEMORY);
        var target = new Lab(kind)) {
      Database db = source.start(version(1, Users.BY_TAG));
      Row row = user(0).with("tags", IntStream.range(0, tags).mapToObj(n -> "t" + n).toList());
      long room = 2_000_000 - db.fit(List.of(Write.insert("users", row))).total().bytes();
      db.insert("users", row.with("city", "x".repeat((int) room / (tags + 1))));
      source.start(grown);
      source.admin().backup(file);
      FaultyStore doomed = target.connect();
      doomed.afterEachCommit(
          request -> {
            if (request.ops().get(0) instanceof ItemOp.Create own
                && own.key().pk().equals("users#")) {
              doomed.crashAfter(tags / 10);
            }
          });

      assertThat(crashes(() -> target.admin(doomed).restore(file))).isTrue();
      target.admin().restore(file);

      assertThat(Lab.contents(target.open()).equals(Lab.contents(source.open()))).isTrue();
      assertThat(target.admin().check().findings()).isEmpty();
    }
  }

  @Test
  void rowsThatHaveExpiredSince_areLeftOut() {
    Schema expiring = version(1, table().retention("seen", Duration.ofDays(1)));
    try (var source = new Lab(Kind.MEMORY);
        var target = new Lab(Kind.MEMORY)) {
      fill(source.start(expiring), 1).insert("users", user(1).with("seen", source.clock.millis()));
      source.admin().backup(file);
      target.clock.advance(Duration.ofDays(1));

      target.admin().restore(file);

      assertThat(target.items("users#")).hasSize(1);
    }
  }

  private boolean unpacksTo(String text) {
    try {
      return Lab.textOf(file).equals(text);
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void aCutOrAFlippedBit_isFoundBeforeAnyRequest() throws IOException {
    backUp(1);
    byte[] whole = Files.readAllBytes(file);
    String text = Lab.textOf(file);
    try (var lab = new Lab(Kind.MEMORY)) {
      Admin admin = lab.admin(lab.connect().crashAfter(0));
      for (int at = 0; at < whole.length; at += 3) {
        byte[] flipped = whole.clone();
        flipped[at] ^= (byte) (1 << at % 8);
        for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
          Files.delete(file);
          Files.write(file, damaged);
          // Some bits of gzip's do not bear on the text.
          if (!unpacksTo(text)) {
            failure(Reason.CANNOT_DECODE, () -> admin.restore(file));
          }
        }
      }
      assertThat(failure(Reason.BACKEND_FAILURE, () -> admin.restore(folder.resolve("none"))))
          .hasMessageContaining("no such file");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"format\":2|\"format\":4|format 4",
        "\"age\":50|\"age\":\"old\"|line 45: Column 'age'",
        "\"age\":50,||line 45: Table 'users', column 'age'",
        "\"far\",\"table\":\"users\"|\"far\",\"table\":\"x\"|line 43: it names no table"
      })
  void aSoundChecksumOnBadContents_isRefusedBeforeAnyWrite(String old, String edit, String words)
      throws IOException {
    String text = Lab.textOf(file);
    String body =
        text.substring(0, text.indexOf("{\"sha256\"")).replace(old, edit == null ? "" : edit);
    Files.writeString(
        file, body + "{\"sha256\":\"" + Hashing.sha256().hashString(body, UTF_8) + "\"}\n");
    try (var lab = new Lab(Kind.MEMORY)) {
      assertThat(failure(Reason.CANNOT_DECODE, () -> lab.admin().restore(file)))
          .hasMessageContaining(words);
      failure(Reason.MIGRATION_REQUIRED, () -> lab.admin().status());
      assertThat(failure(Reason.CANNOT_DECODE, () -> lab.admin().verifyBackup(file)))
          .hasMessageContaining(words);
    }
  }
}
