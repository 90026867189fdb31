package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import cosmoskv.cli.Shell.Backend;
import cosmoskv.cli.Shell.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Public data goes in and comes back equal, in an order that is worked out here from the file. */
@Tag("long")
class RealDataTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private static final String LOG_SCHEMA =
      """
      {'id': 'web', 'version': 1, 'tables': [{
        'name': 'requests', 'key': ['seq'],
        'columns': [
          {'name': 'seq', 'type': 'integer'},
          {'name': 'at', 'type': 'string'},
          {'name': 'client', 'type': 'string'},
          {'name': 'method', 'type': 'string'},
          {'name': 'path', 'type': 'string'},
          {'name': 'status', 'type': 'integer'},
          {'name': 'bytes', 'type': 'integer', 'nullable': true}],
        'indexes': [
          {'name': 'byTime', 'sort': ['at'], 'inline': true},
          {'name': 'byStatus', 'eq': ['status'], 'sort': ['at'], 'inline': true}]}]}
      """;

  @TempDir Path directory;

  private static Path data(String name) {
    Path file = Path.of(System.getProperty("cosmoskv.root", ".."), "..", "shared", "data", name);
    assumeTrue(Files.exists(file), "The data is not part of the repository, and is not at " + file);
    return file;
  }

  private static List<JsonNode> parse(String lines) throws IOException {
    return MAPPER.readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll();
  }

  private static List<JsonNode> rows(Result result) throws IOException {
    return parse(result.succeeds().out());
  }

  private static Comparator<JsonNode> text(String column) {
    return comparing(row -> row.get(column).asText().getBytes(UTF_8), Arrays::compareUnsigned);
  }

  private static Comparator<JsonNode> number(String column) {
    return comparing(row -> row.get(column).asDouble());
  }

  private static Predicate<JsonNode> is(String column, String value) {
    return row -> row.get(column).asText().equals(value);
  }

  private static List<JsonNode> select(
      List<JsonNode> all, Predicate<JsonNode> where, Comparator<JsonNode> order) {
    return all.stream().filter(where).sorted(order).toList();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DYNAMODB") // Moto is too slow for it.
  void emoji(Backend backend) throws IOException {
    Path file = data("emoji/emoji.jsonl");
    List<JsonNode> all = parse(Files.readString(file));
    try (var shell = new Shell(backend, directory)) {
      shell.run("migrate --schema", data("emoji/schema.json").toString()).succeeds();
      shell.run("import --table emoji", file.toString()).succeeds().says("3,916 rows went in");

      List<JsonNode> exported = rows(shell.run("export --table emoji"));
      assertThat(exported)
          .isEqualTo(select(all, row -> true, text("lang").thenComparing(text("emoji"))));
      assertThat(exported).filteredOn(row -> row.get("group").isNull()).hasSize(52);

      String query = "query --table emoji --index ";
      assertThat(rows(shell.run(query + "byTag --eq en --eq flag")))
          .hasSize(274)
          .isEqualTo(select(all, is("lang", "en").and(tagged("flag")), text("label")));
      assertThat(rows(shell.run(query + "byTag --eq ja --eq 旗 --desc")))
          .hasSize(269)
          .isEqualTo(select(all, is("lang", "ja").and(tagged("旗")), text("label").reversed()));
      assertThat(rows(shell.run(query + "byGroup --eq en --eq 0")))
          .hasSize(172)
          .isEqualTo(select(all, is("lang", "en").and(is("group", "0")), number("order")));
      Predicate<JsonNode> early =
          row -> row.get("version").asDouble() >= 0.6 && row.get("version").asDouble() <= 11;
      assertThat(rows(shell.run(query + "byVersion --eq ja --from 0.6 --to 11")))
          .hasSizeGreaterThan(1000)
          .isEqualTo(
              select(
                  all,
                  is("lang", "ja").and(early),
                  number("version").thenComparing(text("emoji"))));
      assertThat(rows(shell.run(query + "byLabel --eq en --eq", "grinning face")))
          .hasSize(1)
          .isEqualTo(rows(shell.run("get --table emoji en 😀")));
    }
  }

  private static Predicate<JsonNode> tagged(String tag) {
    return row -> Streams.stream(row.get("tags")).anyMatch(each -> each.asText().equals(tag));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DYNAMODB") // Moto is too slow for it.
  void accessLog(Backend backend) throws IOException {
    Path file = data("access-log/events.jsonl");
    List<JsonNode> all = parse(Files.readString(file));
    try (var shell = new Shell(backend, directory)) {
      shell.migrate(LOG_SCHEMA).succeeds();
      shell.run("import --table requests", file.toString()).succeeds().says("10,000 rows went in");

      assertThat(rows(shell.run("export --table requests")))
          .isEqualTo(select(all, row -> true, number("seq")));
      Comparator<JsonNode> byTime = text("at").thenComparing(number("seq"));
      assertThat(
              rows(
                  shell.run(
                      "query --table requests --index byTime --from 2015-05-18 --to 2015-05-19")))
          .hasSizeGreaterThan(1000)
          .isEqualTo(select(all, row -> row.get("at").asText().startsWith("2015-05-18"), byTime));
      assertThat(rows(shell.run("query --table requests --index byStatus --eq 404 --desc")))
          .isNotEmpty()
          .isEqualTo(select(all, is("status", "404"), byTime.reversed()));
    }
  }
}
