package cosmoskv.cli;

import static cosmoskv.cli.Samples.user;
import static cosmoskv.cli.Samples.users;
import static cosmoskv.cli.Shell.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import cosmoskv.cli.Shell.Backend;
import cosmoskv.simulator.Stats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AdminCommandsTest {
  private static final String NOTES =
      """
      {'id': 'notes', 'version': %d, 'tables': [{'name': 'notes', 'key': ['id'],
        'columns': [{'name': 'id', 'type': 'integer'}, {'name': 'tag', 'type': 'string'}%s],
        'indexes': [%s]}]}
      """;
  private static final String TEXT = ", {'name': 'text', 'type': 'string', 'nullable': true}";
  private static final String BY_TAG = "{'name': 'byTag', 'eq': ['tag']}";

  @TempDir Path directory;

  @ParameterizedTest
  @MethodSource("cosmoskv.cli.Shell#backends")
  void aSchemaChangesByPlanAndLosesDataOnlyByName(Backend backend) {
    try (var shell = new Shell(backend, directory)) {
      assertThat(shell.migrate(NOTES.formatted(1, TEXT, ""), "--dry-run").succeeds().out())
          .contains("notes");
      shell.run("status").exits(1);
      assertThat(shell.file).doesNotExist();
      shell.migrate(NOTES.formatted(1, TEXT, "")).succeeds().says("version 1 of 'notes'");
      shell.pipe(json("{'id':1,'tag':'a','text':'t'}"), "import --table notes -").succeeds();

      String query = "query --table notes --index byTag --eq a";
      assertThat(shell.migrate(NOTES.formatted(2, TEXT, BY_TAG), "--dry-run").succeeds().out())
          .contains("byTag", "Estimate");
      shell.run(query).exits(1, "byTag");
      shell.migrate(NOTES.formatted(1, TEXT, BY_TAG)).exits(1, "version");
      shell.migrate(NOTES.formatted(2, TEXT, BY_TAG)).succeeds();
      assertThat(shell.run(query).lines()).hasSize(1);

      shell.migrate(NOTES.formatted(3, "", "")).exits(1, "notes.text");
      shell.migrate(NOTES.formatted(3, "", ""), "--allow-loss", "notes.text").succeeds();
      assertThat(shell.run("export --table notes").lines())
          .containsExactly(json("{'id':1,'tag':'a'}"));
      assertThat(shell.run("status").succeeds().out())
          .contains("'notes', version 3", "Kept", "byTag", "Default partition");

      shell.migrate(NOTES.formatted(3, "", ""), "--finish").succeeds();
      assertThat(shell.run("status").succeeds().out()).doesNotContain("Kept");
      shell.run("check").succeeds().says("Checked 1 row and found 0 flaws");
    }
  }

  @Test
  void severalSchemasMigrateTogether() {
    Shell shell = Shell.sqlite(directory);
    String notes = shell.write("notes.json", json(NOTES.formatted(1, "", "")));
    shell.migrate(Samples.SCHEMA, "--schema", notes).succeeds().says("'shop'", "'notes'");
    shell.run("export --table notes").succeeds();
    shell.run("export --table users").succeeds();
  }

  @Test
  void checkFailsUntilTheIndexIsRepaired() throws SQLException {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
    shell.pipe(users(1, 3), "import --table users -").succeeds();
    try (var file = DriverManager.getConnection("jdbc:sqlite:" + shell.file);
        var statement = file.createStatement()) {
      assertThat(statement.executeUpdate("DELETE FROM items WHERE sk = 'u2#'")).isEqualTo(1);
    }

    assertThat(shell.run("check").exits(1, "1 flaw left").out())
        .contains("missing", "[2]", "byEmail");
    assertThat(shell.run("check --repair").succeeds().out()).contains("repaired");
    assertThat(shell.run("check").lines()).isEmpty();
    assertThat(shell.run("query --table users --index byEmail --eq u2").out())
        .isEqualTo(users(2, 2));
  }

  @Test
  @Tag("long")
  void aBackupMovesToCosmosDbWithinABudgetAndBack() throws IOException {
    Shell first = Shell.sqlite(directory);
    first.migrate(Samples.SCHEMA).succeeds();
    first.pipe(users(1, 120), "import --table users -").succeeds();
    first.pipe(user(1, "t"), "import --table users --partition 東京 -").succeeds();
    Path backup = directory.resolve("shop.backup");
    first.run("backup", backup.toString()).succeeds().says("121 rows", "2 partitions");
    first.run("backup", first.file.toString()).exits(1, "is no backup");
    first.run("restore", backup.toString()).exits(1);

    try (Shell cosmos = Shell.cosmos(directory)) {
      Shell.Result restored = cosmos.run("restore --budget 100", backup.toString()).succeeds();
      Stats used = cosmos.simulator.stats();
      restored.says(
          "121 rows",
          String.format(
              Locale.ROOT,
              "%,d written, %,.0f",
              used.itemsWritten(),
              Math.floor(used.requestUnits())));
      assertThat(cosmos.clock.nanos() / 1e9).isGreaterThan(0.99 * used.requestUnits() / 100);
      assertThat(cosmos.run("status").succeeds().out()).contains("Partition '東京'", "of 20 GB");
      cosmos.run("prune").succeeds().says("Removed 0");
      cosmos.run("backup", backup.toString()).succeeds();
    }

    Shell last = Shell.sqlite(Files.createDirectory(directory.resolve("copy")));
    byte[] bytes = Files.readAllBytes(backup);
    Path cut = Files.write(directory.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 9));
    last.run("restore", cut.toString()).exits(1, cut.toString());
    assertThat(last.file).doesNotExist();
    last.run("restore", backup.toString()).succeeds();
    assertThat(last.run("export --table users").out()).isEqualTo(users(1, 120));
    assertThat(last.run("export --table users --partition 東京").out()).isEqualTo(user(1, "t"));
  }

  @Test
  void aBackupResumesFromWhatAnInterruptedOneSaved() throws IOException {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
    shell.pipe(users(1, 3), "import --table users -").succeeds();
    Path backup = directory.resolve("shop.backup");
    shell.run("backup", backup.toString()).succeeds();
    Files.move(backup, directory.resolve("shop.backup.1.partial"));
    String began = "committed by " + shell.clock.instant();
    shell.clock.advance(Duration.ofHours(1));

    shell.run("backup --resume", backup.toString()).succeeds().says("3 rows", began);
  }

  @Test
  @Tag("long")
  void oneTenantIsSavedVerifiedAndPutBack() {
    try (Shell shell = Shell.cosmos(directory)) {
      String backup = directory.resolve("tenant.backup").toString();
      shell.migrate(Samples.SCHEMA).succeeds();
      shell.pipe(users(1, 3), "import --table users --partition a -").succeeds();
      shell.pipe(users(4, 5), "import --table users -").succeeds();

      shell.run("backup --partition typo", backup).exits(1, "no partition 'typo'");
      shell.run("backup --partition a", backup).succeeds().says("3 rows", "1 partition");
      shell.run("restore --partition a", backup).exits(1, "holds rows");
      shell.run("restore --partition b", backup).exits(1, "it is of 'a'");
      shell.run("restore --as b", backup).exits(2, "--as needs --partition");
      shell.run("restore --partition a --as b", backup).succeeds().says("3 rows");
      shell.run("restore --abandon --partition b").exits(1, "is unfinished");
      shell.run("restore").exits(2, "FILE");

      assertThat(shell.run("export --table users --partition b").out()).isEqualTo(users(1, 3));
      shell.variables.clear();
      shell.raw("restore", "--verify", backup).succeeds().says("Verified 3 rows", "0 requests");
      shell.raw("restore", "--verify", shell.write("other", "{}")).exits(1, "does not start as");
    }
  }

  @Test
  void pruneRemovesExpiredRows() {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
    long now = shell.clock.millis();
    shell
        .pipe(
            json("{'id':1,'at':%d}{'id':2,'at':%d}".formatted(now, now + 5000)),
            "import --table sessions -")
        .succeeds();
    shell.clock.advance(Duration.ofSeconds(2));

    shell.run("prune").succeeds().says("Removed 1 expired row.");
    assertThat(shell.run("export --table sessions").lines()).hasSize(1);
  }

  @Test
  void theContainerDefinitionNeedsNoAccount() throws IOException {
    String out =
        Shell.sqlite(directory).raw("container-definition", "--container", "main").succeeds().out();
    JsonNode definition = new ObjectMapper().readTree(out);
    assertThat(definition.get("id").asText()).isEqualTo("main");
    assertThat(definition.at("/partitionKey/paths/0").asText()).isEqualTo("/partition");
  }
}
