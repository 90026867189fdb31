package cosmoskv.suites.admin;

import cosmoskv.Database;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.util.List;
import java.util.stream.IntStream;

/** A table of users, in many versions. */
final class Users {
  static final Index BY_EMAIL = Index.uniqueOn("byEmail", "email").copied();
  static final Index BY_CITY = Index.on("byCity", "city").sortedBy("age").copied();
  static final Index BY_AGE = Index.on("byAge", "age").inlined();
  static final Index BY_TAG = Index.on("byTag", "tags").copied();
  static final Column NOTE = Column.string("note").orNull();

  static final MigrationOptions WITHOUT_UNIQUE =
      MigrationOptions.defaults().allowingLoss("users:byEmail");

  private Users() {}

  static Table.Builder table(Index... indexes) {
    return keyedBy("id").indexes(indexes);
  }

  static Table.Builder keyedBy(String key) {
    return Table.builder("users")
        .columns(
            Column.string("id"),
            Column.string("email"),
            Column.string("city").orNull(),
            Column.integer("age"),
            Column.string("tags").list().orNull(),
            Column.integer("seen").orNull(),
            Column.counter("visits"))
        .key(key);
  }

  static Schema version(int version, Index... indexes) {
    return version(version, table(indexes));
  }

  static Schema version(int version, Table.Builder users) {
    return Schema.of("app", version, users.build());
  }

  static Row user(int n) {
    return Row.of("id", "u" + n, "email", n + "@example.com", "age", n % 3, "visits", 0)
        .with(
            Row.of("city", n % 5 == 4 ? null : "city" + n % 2, "tags", List.of("a", "t" + n % 2)));
  }

  static Database fill(Database db, int count) {
    for (int from = 0; from < count; from += 10) {
      db.write(
          IntStream.range(from, Math.min(count, from + 10))
              .mapToObj(n -> Write.insert("users", user(n)))
              .toList());
    }
    return db;
  }
}
