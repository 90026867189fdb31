package cosmoskv.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import cosmoskv.DatabaseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaTest {
  private static final String FILE =
      """
      {"id": "shop", "version": 2, "tables": [{
        "name": "orders",
        "columns": [
          {"name": "id", "type": "string", "maxLength": 20},
          {"name": "tags", "type": "string", "multi": true, "nullable": true},
          {"name": "views", "type": "integer", "counter": true},
          {"name": "lines", "type": "json"},
          {"name": "closed", "type": "boolean"},
          {"name": "at", "type": "integer", "nullable": true}],
        "key": ["id"],
        "indexes": [
          {"name": "byTime", "sort": ["at"], "inline": true},
          {"name": "byTag", "eq": ["tags"], "unique": true, "unless": "closed"}],
        "retention": {"column": "at", "ms": 1000}}]}
      """;

  private static Table.Builder orders() {
    return keyless().key("id");
  }

  private static Table.Builder keyless() {
    return Table.builder("orders")
        .columns(
            Column.string("id").limitedTo(20),
            Column.string("tags").list().orNull(),
            Column.counter("views"),
            Column.json("lines"),
            Column.bool("closed"),
            Column.integer("at").orNull());
  }

  @Test
  void parse_equalsTheBuiltSchema_andSurvivesToJson() {
    Table built =
        orders()
            .indexes(
                Index.on("byTime").sortedBy("at").inlined(),
                Index.uniqueOn("byTag", "tags").skipping("closed"))
            .retention("at", Duration.ofSeconds(1))
            .build();

    assertThat(Schema.parse(FILE)).isEqualTo(Schema.of("shop", 2, built));
    assertThat(Schema.parse(Schema.parse(FILE).toJson())).isEqualTo(Schema.of("shop", 2, built));
  }

  @Test
  void read_withByteOrderMarkAndCrlf_givesTheSameSchema(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("s.json"), "\uFEFF" + FILE.replace("\n", "\r\n"));

    assertThat(Schema.read(file)).isEqualTo(Schema.parse(FILE));
    assertThatThrownBy(() -> Schema.read(folder.resolve("none.json")))
        .hasMessageContainingAll("none.json", "no such file");
  }

  static Stream<Arguments> badTables() {
    Index[] five =
        IntStream.range(0, 5)
            .mapToObj(i -> Index.on("i" + i, "at").inlined())
            .toArray(Index[]::new);
    return Stream.of(
        arguments(keyless().key(), "has no key"),
        arguments(keyless().key("nope"), "'nope', which the table lacks"),
        arguments(keyless().key("at"), "'at' is in the key"),
        arguments(keyless().key("lines"), "'lines' is json"),
        arguments(keyless().key("id", "id"), "'id' is given twice"),
        arguments(orders().columns(Column.bool("at")), "'at' is given twice"),
        arguments(orders().columns(Column.string("_u")), "'_u'"),
        arguments(orders().columns(Column.counter("n").orNull()), "'n' is a counter"),
        arguments(orders().columns(Column.integer("n").limitedTo(3)), "'n' has a maxLength"),
        arguments(orders().indexes(Index.on("i", "views")), "'views' is a counter"),
        arguments(orders().indexes(Index.on("i").sortedBy("tags")), "'tags' is multi"),
        arguments(orders().indexes(Index.on("i", "tags").inlined()), "cannot be inline"),
        arguments(orders().indexes(Index.uniqueOn("i", "at").inlined()), "cannot be inline"),
        arguments(orders().indexes(Index.uniqueOn("i")), "needs eq columns"),
        arguments(orders().indexes(Index.on("i", "at").skipping("id")), "'id' must be one boolean"),
        arguments(orders().indexes(five), "at most 4"),
        arguments(orders().retention("id", Duration.ZERO), "'id' dates the retention"),
        arguments(orders().retention("at", Duration.ofMillis(-1)), "zero or more"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badTables")
  void build_badTable_namesTheTableAndTheFault(Table.Builder table, String fault) {
    assertThatThrownBy(table::build)
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll("'orders'", fault);
  }

  static Stream<Arguments> badFiles() {
    return Stream.of(
        arguments("\"unique\"", "\"uniqe\"", "Table 'orders', index 'byTag': \"uniqe\""),
        arguments("\"json\"", "\"blob\"", "Table 'orders', column 'lines': type \"blob\""),
        arguments(
            "\"counter\": true",
            "\"counter\": \"true\"",
            "column 'views': \"counter\" must be true or false"),
        arguments("[\"id\"]", "\"id\"", "\"key\" must be an array"),
        arguments("\"version\": 2", "\"version\": 2.5", "\"version\" must be a whole number"),
        arguments("\"version\": 2", "\"version\": 2, \"version\": 3", "line 1"),
        arguments("\"shop\"", "\"engine\"", "reserved"),
        arguments("\"orders\"", "\"_orders\"", "reserved"),
        arguments("1000}}]}", "1000}}]} {}", "line 14"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("badFiles")
  void parse_badFile_saysWhere(String good, String bad, String message) {
    assertThatThrownBy(() -> Schema.parse(FILE.replace(good, bad)))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aSyntaxErrorSpeaksToWhoeverWroteTheFile() {
    assertThatThrownBy(() -> Schema.parse("{\"version\": NaN}"))
        .hasMessageEndingWith("token 'NaN'");
    assertThatThrownBy(() -> Schema.parse("// note")).hasMessageEndingWith("comment?");
    assertThatThrownBy(() -> Schema.parse("{")).hasMessageEndingWith("close marker for Object");
  }
}
