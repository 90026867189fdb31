package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls that are wrong whatever is stored, and the category of every reason. */
class RefusalTest {
  private static final Table NOTES =
      Table.builder("notes")
          .columns(Column.integer("id"), Column.string("tags").list().orNull(), Column.counter("n"))
          .key("id")
          .build();
  private static final Schema SCHEMA = Schema.of("app", 1, NOTES);

  private static Arguments refused(String words, Consumer<Database> call) {
    return Arguments.of(words, call);
  }

  static Stream<Arguments> calls() {
    return Stream.of(
        refused("Schema 'app' is given twice", db -> Memory.open(SCHEMA, SCHEMA)),
        refused(
            "both have a table 'notes'", db -> Memory.open(SCHEMA, Schema.of("other", 1, NOTES))),
        refused(
            "names no counter",
            db -> db.write(new Write.Increment("notes", Key.of(1), Map.of(), null, null))),
        refused("expected a list", db -> db.insert("notes", Row.of("id", 1, "n", 0, "tags", "a"))),
        refused("cannot hold null", db -> db.get("notes", Key.of((Object) null))),
        refused("is given twice", db -> db.insert("notes", Row.of("id", 1, "id", 2))),
        refused("needs a string", db -> db.page(Query.of("notes").beginsWith(1))),
        refused("no value in column 'id'", db -> db.page(Query.of("notes").after(Row.of("n", 1)))),
        refused("no boolean column 'n'", db -> db.page(Query.of("notes").skipping("n"))),
        refused("one column only", db -> db.page(Query.of("notes").skipping("a").skipping("b"))),
        refused("must be a JSON object", db -> Schema.parse("[]")),
        refused("array of strings", db -> Schema.parse(SCHEMA.toJson().replace("[\"id\"]", "[1]"))),
        refused("window is negative", db -> Batching.log().every(Duration.ofSeconds(-1))),
        refused("timeout must be above zero", db -> db.withTimeout(Duration.ZERO)));
  }

  @ParameterizedTest
  @MethodSource("calls")
  void aWrongCall_namesItsFault(String words, Consumer<Database> call) {
    assertThatThrownBy(() -> call.accept(Memory.open(SCHEMA)))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @EnumSource
  void eachReason_hasTheCategoryThatTheManualGives(Reason reason) throws IOException {
    Path page = Path.of(System.getProperty("cosmoskv.root"), "docs", "rows.md");

    assertThat(Files.readAllLines(page))
        .anyMatch(
            line ->
                line.startsWith("| `" + reason.category() + "` |")
                    && line.contains("`" + reason + "`"));
  }
}
