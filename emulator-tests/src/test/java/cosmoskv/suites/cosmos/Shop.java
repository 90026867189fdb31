package cosmoskv.suites.cosmos;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import cosmoskv.DatabaseException;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The schema of these suites, with a table for each way in which rows are stored. */
final class Shop {
  static final Schema SCHEMA = schema(Index::copied);

  /** The schema, with the plain indexes of its users stored as asked. */
  static Schema schema(UnaryOperator<Index> storage) {
    return Schema.of(
        "shop",
        1,
        Table.builder("users")
            .columns(
                Column.string("id"),
                Column.string("email"),
                Column.string("city"),
                Column.string("note").orNull())
            .key("id")
            .indexes(
                Index.uniqueOn("byEmail", "email"),
                storage.apply(Index.on("byCity", "city")),
                storage.apply(Index.on("byCityAndEmail", "city").sortedBy("email")))
            .build(),
        Table.builder("stock")
            .columns(
                Column.string("sku"),
                Column.string("shelf"),
                Column.counter("count"),
                Column.string("note").orNull())
            .key("sku")
            .indexes(Index.on("byShelf", "shelf").inlined())
            .build(),
        Table.builder("sessions")
            .columns(Column.string("id"), Column.string("token"), Column.integer("until").orNull())
            .key("id")
            .indexes(Index.uniqueOn("byToken", "token"))
            .retention("until", Duration.ZERO)
            .build());
  }

  private Shop() {}

  static Row user(String id) {
    return Row.of("id", id, "email", id + "@example.com", "city", "Oslo");
  }

  static Row stock(String sku, long count) {
    return Row.of("sku", sku, "shelf", "A", "count", count);
  }

  static Row session(String id, String token, Long until) {
    return Row.of("id", id, "token", token, "until", until);
  }

  static DatabaseException failureOf(ThrowingCallable work) {
    return catchThrowableOfType(DatabaseException.class, work);
  }
}
