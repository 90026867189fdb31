package cosmoskv.suites.database;

import static cosmoskv.suites.admin.Lab.failure;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import cosmoskv.schema.Schema;
import cosmoskv.suites.admin.Lab;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An index that ignores case also ignores how an accent is encoded. */
class AccentTest {
  record User(String id, String name) {}

  private static final User COMPOSED = new User("a", "Jos\u00e9");
  private static final User COMBINING = new User("b", "JOSE\u0301");

  @ParameterizedTest
  @EnumSource
  void bothEncodings_areOneValue_butAnAccentStillCounts(Lab.Kind kind, @TempDir Path folder) {
    var byName = Unique.on("byName", User::name).ignoringCase();
    var sorted = Group.all("sorted", User.class).sortedBy(User::name).ignoringCase();
    var users = Entity.of("users", User.class, User::id).with(byName, sorted);
    Schema schema = Schema.of("app", 1, users);
    try (var lab = new Lab(kind)) {
      Database db = lab.start(schema);
      db.insert(users, COMPOSED);
      db.insert(users, new User("c", "Jose"));

      failure(Reason.UNIQUE_VIOLATION, () -> db.insert(users, COMBINING));
      assertThat(db.get(byName, COMBINING.name())).contains(COMPOSED);
      assertThat(db.query(sorted).beginsWith(COMBINING.name()).stream()).containsExactly(COMPOSED);
      assertThat(db.query(sorted).beginsWith("JOSE").stream().map(User::id)).containsExactly("c");
      lab.assertSound(db);

      lab.admin().backup(folder.resolve("backup"));
      Database copy = Lab.restored(folder.resolve("backup")).open(schema);
      failure(Reason.UNIQUE_VIOLATION, () -> copy.insert(users, COMBINING));
    }
  }
}
