package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import cosmoskv.cli.Shell.Backend;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Commands in a JVM of 128 MB, on more data than that. */
@Tag("long")
class SmallHeapTest {
  private static final String SCHEMA =
      """
      {'id': 'app', 'version': %d, 'tables': [{'name': 'docs', 'key': ['id'],
        'columns': [{'name': 'id', 'type': 'integer'}, {'name': 'text', 'type': 'string'},
          {'name': 'tags', 'type': 'string', 'multi': true, 'nullable': true},
          {'name': 'until', 'type': 'integer', 'nullable': true}],
        'retention': {'column': 'until', 'ms': 0}, 'indexes': [%s]}]}""";

  @TempDir Path directory;

  private Shell.Result small(Shell shell, String command, String... more)
      throws IOException, InterruptedException {
    return small(shell.variables, shell.args(command, more));
  }

  private Shell.Result small(Map<String, String> variables, String... args)
      throws IOException, InterruptedException {
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-DCOSMOS.DISABLE_IMDS_ACCESS=true",
                "-DCOSMOS.HTTP_CONNECTION_WITHOUT_TLS_ALLOWED=true",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    line.addAll(List.of(args));
    var builder = new ProcessBuilder(line).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(variables);
    Process process = builder.start();
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Shell.Result(process.waitFor(), "", err);
  }

  private String rows(int small, int large, int length, String more) throws IOException {
    Path file = directory.resolve("rows.jsonl");
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int id = 0; id < small + large; id++) {
        out.write(
            "{\"id\":%d,\"text\":\"%s\"%s}\n"
                .formatted(id, "x".repeat(id < small ? 1 : length), more));
      }
    }
    return file.toString();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DYNAMODB") // Moto is too slow for it.
  void largeRowsBehindSmallOnes_areReadAndReplaced(Backend backend) throws Exception {
    try (var shell = new Shell(backend, directory)) {
      shell.migrate(SCHEMA.formatted(1, "")).succeeds();
      shell.run("import --table docs", rows(100, 90, 1_500_000, "")).succeeds();

      small(shell, "export --table docs").succeeds().says("190 rows");
      small(shell, "import --replace --table docs", rows(190, 0, 0, "")).succeeds().says("90 rows");
    }
  }

  @Test
  void largeRows_areMigratedCheckedSavedAndRestored() throws Exception {
    Shell shell = Shell.sqlite(directory);
    String backup = directory.resolve("backup").toString();
    String tags =
        IntStream.range(0, 40).mapToObj(n -> "\"t" + n + "\"").collect(Collectors.joining(","));
    String indexed = Shell.json(SCHEMA.formatted(2, "{'name': 'byTag', 'eq': ['tags']}"));
    shell.migrate(SCHEMA.formatted(1, "")).succeeds();
    shell.run("import --table docs", rows(50, 450, 300_000, "")).succeeds();
    shell
        .run("import --table docs --partition a", rows(50, 90, 40_000, ",\"tags\":[" + tags + "]"))
        .succeeds();

    small(shell, "migrate --schema", shell.write("next.json", indexed)).succeeds();
    small(shell, "check").succeeds();
    small(shell, "backup", backup).succeeds().says("640 rows");
    small(Map.of(), "restore", "--verify", backup).succeeds().says("640 rows");
  }

  @Test
  void largeExpiredRows_doNotFailTheWriteThatPrunesThem() throws Exception {
    Shell shell = Shell.sqlite(directory);
    shell.clock.setTime(Instant.EPOCH);
    shell.migrate(SCHEMA.formatted(1, "")).succeeds();
    shell.run("import --table docs", rows(0, 500, 300_000, ",\"until\":1000")).succeeds();

    small(shell, "import --table docs", rows(1, 0, 0, "")).succeeds().says("1 row");
    small(shell, "status").succeeds();
    small(shell, "prune").succeeds();
  }

  @Test
  void whatIsOverTheLimits_isRefused() throws Exception {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(SCHEMA.formatted(1, "")).succeeds();
    Path backup = directory.resolve("backup");
    try (Writer out =
        new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(backup)), UTF_8)) {
      out.write("{\"backup\":\"cosmos-kv\",\"format\":2}\n");
      for (int megabytes = 0; megabytes < 200; megabytes++) {
        out.write("x".repeat(1 << 20));
      }
    }

    small(
            shell,
            "import --table docs",
            rows(1, 0, 0, ",\"tags\":[" + "\"a\",".repeat(3_750_000) + "\"a\"]"))
        .exits(1, "line 1", "too long");
    small(shell, "import --table docs", rows(0, 1, 15_000_000, "")).exits(1, "line 1");
    small(shell, "restore", backup.toString()).exits(1, "line 2 is over 8 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id,text~1,          | €    | a cell is too long
          id,text~1,"         | a~   | its quote is never closed
          id,text~1           | ,    | over 16,384 cells
          id,text,tags~1,a,"[ | 1    | a cell is too long
          {"id":1,"text":"    | €    | past a limit
          {"id":1,"doc":["€"  | ,1   | too long
          """)
  void aGzipBomb_isRefused(String start, String filler, String fault) throws Exception {
    Shell shell = Shell.sqlite(directory);
    shell
        .migrate(
            SCHEMA
                .formatted(1, "")
                .replace(
                    "'columns': [",
                    "'columns': [{'name': 'doc', 'type': 'json', 'nullable': true}, "))
        .succeeds();
    Path bomb = directory.resolve("bomb.gz");
    byte[] part = Samples.gzip(filler.replace('~', '\n').repeat(1 << 20).getBytes(UTF_8));
    try (OutputStream out = Files.newOutputStream(bomb)) {
      out.write(Samples.gzip(start.replace('~', '\n').getBytes(UTF_8)));
      for (int i = 0; i < 1000; i++) {
        out.write(part);
      }
    }

    small(shell, "import --table docs", bomb.toString()).exits(1, fault);
  }

  @Test
  void intricateDocumentsAmongPlainOnes_areImported() throws Exception {
    try (Shell shell = Shell.cosmos(directory)) {
      Shell target = Shell.sqlite(directory);
      target.variables.putAll(shell.variables);
      target.migrate(SCHEMA.formatted(1, "")).succeeds();
      ImportContainerTest.create(shell, "/id");
      for (int id = 0; id < 1500; id++) {
        shell.simulator.loadItems(
            "old",
            "things",
            "[{\"id\":\"%d\",\"text\":\"a\",\"more\":[%s1]}]"
                .formatted(id, "{\"a\":1},".repeat(repeats(id))));
      }

      small(target, "import --table docs --from-database old --from-container things --ignore more")
          .succeeds()
          .says("1,500 rows went in");
    }
  }

  /** Runs of the largest documents that a page holds, and of larger ones, and one of 1.6 MB. */
  private static int repeats(int id) {
    return id == 700 ? 200_000 : List.of(0, 960, 5000, 960, 0).get(id / 300);
  }
}
