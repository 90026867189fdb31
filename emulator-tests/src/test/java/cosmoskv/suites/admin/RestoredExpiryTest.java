package cosmoskv.suites.admin;

import static cosmoskv.suites.admin.Lab.failure;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A restored partition has the rows that it would have, had it stayed through each retention. */
class RestoredExpiryTest {
  @TempDir Path folder;

  /** Zero hours is for ever. */
  private static Schema keeping(int version, int hours) {
    Table.Builder users = Users.table(Users.BY_EMAIL);
    return Users.version(
        version, hours == 0 ? users : users.retention("seen", Duration.ofHours(hours)));
  }

  private static List<Object> ids(Database db) {
    return db.stream(Query.of("users")).map(row -> row.get("id")).toList();
  }

  private static Row seenAgo(Lab lab, int user, long minutes) {
    return Users.user(user).with("seen", lab.clock.millis() - minutes * 60_000);
  }

  @Test
  void anyChangesOfRetention_leaveTheCopyAsTheyLeftTheOriginal() {
    Path file = folder.resolve("tenant.backup");
    var options = MigrationOptions.defaults().allowingLoss("users:retention");
    int someLeft = 0;
    for (int seed = 0; seed < 150; seed++) {
      var random = new Random(seed * 7_919L);
      var lab = new Lab(Lab.Kind.MEMORY);
      Schema schema = keeping(1, 0);
      for (int step = 0; step < 6; step++) {
        schema = keeping(step + 1, random.nextInt(4) * 3);
        lab.admin().migrate(options, schema);
        if (step == 1) {
          for (int user = 0; user < 8; user++) {
            lab.open(schema).partition("a").insert("users", seenAgo(lab, user, user * 20L));
          }
          lab.admin().backup(file);
        }
        lab.clock.advance(Duration.ofMinutes(random.nextInt(3) * 45L));
        if (step == 3 && seed % 2 == 0) {
          lab.admin().backup(folder.resolve("whole.backup"));
          var moved = new Lab(Lab.Kind.MEMORY);
          moved.clock.setTime(lab.clock.instant());
          moved.admin().restore(folder.resolve("whole.backup"));
          lab = moved;
        }
      }

      lab.admin().restorePartition(file, "a", "b");

      Database db = lab.open(schema);
      assertThat(ids(db.partition("b"))).as("seed %s", seed).isEqualTo(ids(db.partition("a")));
      someLeft += ids(db.partition("b")).size() % 8 == 0 ? 0 : 1;
    }
    assertThat(someLeft).as("runs in which only some rows expired").isGreaterThan(20);
  }

  @Test
  void aLongerRetentionOfATotal_reachesTheBucketsThatLivedToSeeIt() {
    Path file = folder.resolve("tenant.backup");
    Total brief = visits(3);
    Total lasting = visits(100);
    try (var lab = new Lab(Lab.Kind.LEASED)) {
      Database old = lab.start(Totals.schema(1, brief)).partition("a");
      old.useTransaction(
          tx -> {
            brief.in(tx, lab.clock.instant().minus(Duration.ofHours(3))).add("n", 1);
            brief.in(tx, lab.clock.instant()).add("n", 10);
          });
      Totals.of(old).compact();
      lab.admin().backup(file);
      lab.clock.advance(Duration.ofHours(3));
      Database db = lab.start(Totals.schema(2, lasting));
      lab.clock.advance(Duration.ofHours(20));

      lab.admin().restorePartition(file, "a", "b");

      for (String name : List.of("a", "b")) {
        assertThat(Totals.of(db.partition(name)).merged(Selection.of(lasting)).get("n"))
            .isEqualTo(10);
      }
    }
  }

  private static Total visits(int hours) {
    return Total.builder("visits")
        .per(Bucket.HOUR)
        .retention(Duration.ofHours(hours))
        .counter("n")
        .build();
  }

  @Test
  void whereNothingRecordsTheChange_aRowThatMayHaveExpiredIsRefused() {
    Path file = folder.resolve("tenant.backup");
    try (var source = new Lab(Lab.Kind.MEMORY);
        var target = new Lab(Lab.Kind.MEMORY)) {
      source.start(keeping(1, 1)).partition("a").insert("users", seenAgo(source, 0, 0));
      source.admin().backup(file);
      target.admin().migrate(keeping(1, 9));
      Database db = target.start(keeping(2, 9));

      target.admin().restorePartition(file, "a", "early");
      target.clock.advance(Duration.ofHours(2));

      assertThat(ids(db.partition("early"))).containsExactly("u0");
      assertThat(
              failure(
                  Reason.MIGRATION_REFUSED, () -> target.admin().restorePartition(file, "a", "b")))
          .hasMessageContainingAll("u0", "empty database");
      assertThat(db.partitions()).containsExactly("early");
    }
  }
}
