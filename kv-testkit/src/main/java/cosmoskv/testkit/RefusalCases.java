package cosmoskv.testkit;

import static cosmoskv.schema.Column.MAX_COUNTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.admin.Admin;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.WriteResult;
import java.util.List;
import java.util.stream.IntStream;

/** What cannot be kept exactly, or does not fit, is refused by a database with nothing sent. */
final class RefusalCases extends Topic {
  private final Table things;
  private final Database database;
  private int writes;

  RefusalCases(Subject subject) {
    super(subject);
    things =
        table("things")
            .columns(
                Column.string("id"),
                Column.number("x").orNull(),
                Column.string("text").orNull(),
                Column.string("tags").list().orNull(),
                Column.counter("n"))
            .key("id")
            .indexes(Index.on("byTag", "tags").copied())
            .build();
    Schema schema = Schema.of(subject.unique("refusals"), 1, things);
    // Neither is closed, since that would close the adapter that the other cases share.
    Admin.on(subject.plainAdapter(), subject.options()).migrate(schema);
    DatabaseAdapter counting =
        new ForwardingAdapter(subject.adapter()) {
          @Override
          public WriteResult write(Call call, Batch batch) {
            writes++;
            return super.write(call, batch);
          }
        };
    database = Database.open(counting, subject.options(), schema);
  }

  private Write thing(String id, Object... values) {
    return Write.insert(things.name(), Row.of("id", id, "n", 0).with(Row.of(values)));
  }

  private void assertRefused(String column, Write write) {
    assertFails(Reason.INVALID_VALUE, () -> database.write(thing("sound"), write))
        .hasMessageContaining("'" + column + "'");
    assertThat(writes).as("writes sent").isZero();
  }

  @Case
  void numberThatIsNotFiniteIsRefusedByItsColumn() {
    assertRefused("x", thing("a", "x", Double.NaN));
    assertRefused("x", thing("a", "x", Double.NEGATIVE_INFINITY));
  }

  @Case
  void loneSurrogateIsRefusedAndNeverTakenForAQuestionMark() {
    assertRefused("id", thing("\ud800"));
    assertRefused("text", thing("a", "text", "\udc00"));

    database.write(thing("?"));
    assertFails(Reason.INVALID_VALUE, () -> database.get(things.name(), Key.of("\ud800")));
  }

  @Case
  void counterOutOfRangeIsRefusedAndNeverRounded() {
    assertFails(Reason.COUNTER_OVERFLOW, () -> database.write(thing("a", "n", MAX_COUNTER + 1)));

    database.write(thing("a", "n", MAX_COUNTER));
    assertFails(
        Reason.COUNTER_OVERFLOW, () -> database.increment(things.name(), Key.of("a"), "n", 2));
    assertThat(database.require(things.name(), Key.of("a")).getLong("n")).isEqualTo(MAX_COUNTER);
  }

  @Case
  void writeThatDoesNotFitIsRefusedUnsent() {
    assumeTrue(
        database.fit(List.of(thing("a"))).limit().equals(CosmosLimits.LIMITS.batch()),
        "The backend has other limits than Cosmos DB");
    List<String> tags = List.of("p", "q", "r");
    List<Write> many = IntStream.range(0, 26).mapToObj(n -> thing("t" + n, "tags", tags)).toList();
    Write escaped = thing("a", "tags", tags, "text", "\0".repeat(100_000));

    assertFails(Reason.TOO_LARGE, () -> database.write(many));
    assertFails(Reason.TOO_LARGE, () -> database.write(escaped));
    assertThat(writes).as("writes sent").isZero();
  }
}
