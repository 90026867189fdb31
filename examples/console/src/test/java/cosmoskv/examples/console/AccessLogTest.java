package cosmoskv.examples.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import cosmoskv.simulator.CosmosSimulator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessLogTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String LINE =
      "{'seq':1,'at':'2020-01-01T23:30:00-01:00','client':'a','method':'GET','path':'/','status':200,'bytes':5}"
          .replace('\'', '"');

  @TempDir Path folder;

  private record Run(int exit, String out, String err) {}

  private static Run run(Map<String, String> variables, String... args) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exit =
        AccessLog.commandLine(variables)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(args);
    return new Run(exit, out.toString(), err.toString());
  }

  private Run run(Path file, String mode) {
    return run(
        Map.of(), file.toString(), "--db", "sqlite:" + folder.resolve("a.db"), "--mode", mode);
  }

  private Path file(String... lines) throws IOException {
    return Files.writeString(folder.resolve("log.jsonl"), String.join("\r\n", lines));
  }

  @Test
  @Tag("long")
  void realLog_givesTheDirectCounts() throws IOException {
    Path data = Path.of(System.getProperty("cosmoskv.root"), "../shared/data/access-log");
    assumeTrue(Files.isDirectory(data), "The real access log is not beside the repository");
    JsonNode expected = JSON.readTree(data.resolve("expected.json").toFile());

    JsonNode report = JSON.readTree(run(data.resolve("events.jsonl"), "log").out());

    assertThat(report.get("bytes")).isEqualTo(expected.get("bytes"));
    assertThat(report.get("byStatus")).isEqualTo(expected.get("byStatus"));
    assertThat(report.get("byDay")).hasSameSizeAs(expected.get("byDay"));
    assertCounts(report, expected);
    expected
        .get("byDay")
        .properties()
        .forEach(day -> assertCounts(report.get("byDay").get(day.getKey()), day.getValue()));
  }

  private static void assertCounts(JsonNode report, JsonNode expected) {
    assertThat(report.get("events")).isEqualTo(expected.get("events"));
    assertThat(report.get("distinctClients").asLong())
        .isCloseTo(expected.get("distinctClients").asLong(), withinPercentage(3));
  }

  @Test
  void repeatedSeq_countsOnce_acrossRunsAndModes() throws IOException {
    String second =
        LINE.replace("\"seq\":1", "\"seq\":2")
            .replace(":5}", ":null}")
            .replace("T23:30:00-01:00", " 23:50:00-0030")
            .replace(":200", ":200.0");
    Path file = file("\ufeff" + LINE, "", LINE, second);

    for (String mode : List.of("memory", "log", "off")) {
      assertThat(JSON.readTree(run(file, mode).out()))
          .isEqualTo(
              JSON.readTree(
                  """
                  {"events": 2, "distinctClients": 1, "bytes": 5, "byStatus": {"200": 2},
                   "byDay": {"2020-01-02": {"events": 2, "distinctClients": 1}}}
                  """));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          :5}      | :5      | not valid JSON
          {        | x{      | not valid JSON
          {        | [{      | one JSON object
          :5}      | :-5}    | bytes' must be a whole number
          bytes    | Bytes   | bytes' is missing
          :200     | :2.5    | status' must be a whole number
          -01:00   | ''      | with an offset
          01-01    | 02-30   | with an offset
          2020     | 1920    | 1970 to 9999
          client   | visitor | client' must be Unicode text
          """)
  void badLine_isNamed(String from, String to, String message) throws IOException {
    Run run = run(file(LINE, LINE.replace(from, to), LINE), "log");

    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("log.jsonl, line 2: ", message);
  }

  @Test
  void missingFileOrConnection_isNamed() throws IOException {
    assertThat(run(folder.resolve("none.jsonl"), "log").err()).contains("none.jsonl");
    assertThat(folder).isEmptyDirectory();
    assertThat(run(Map.of(), file(LINE).toString(), "--db", "cosmos").err())
        .contains("COSMOS_CONNECTION_STRING");
  }

  @Test
  void cosmos_isReachedThroughTheVariable() throws IOException {
    try (CosmosSimulator simulator = CosmosSimulator.start()) {
      Map<String, String> variables =
          Map.of("COSMOS_CONNECTION_STRING", simulator.connectionString());

      Run run = run(variables, file(LINE).toString(), "--db", "cosmos");

      assertThat(JSON.readTree(run.out()).get("bytes").asLong()).isEqualTo(5);
    }
  }
}
