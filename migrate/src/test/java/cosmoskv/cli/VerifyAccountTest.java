package cosmoskv.cli;

import static cosmoskv.cli.Samples.users;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.cli.Shell.Result;
import cosmoskv.facts.ServiceFact;
import cosmoskv.simulator.Consistency;
import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.simulator.Fault;
import cosmoskv.simulator.LoggedRequest;
import cosmoskv.simulator.RequestKind;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
@Tag("long")
class VerifyAccountTest {
  private static final Pattern LINE =
      Pattern.compile("(?m)^(holds|fails|skipped) +([\\d.]+) +([\\d.]+)  (.+)$");
  private static final Pattern SANDBOX = Pattern.compile("cosmoskv-verify-[0-9a-f-]{36}");

  @TempDir Path directory;
  private Shell shell;
  private CosmosSimulator account;

  @BeforeEach
  void start() {
    shell = Shell.cosmos(directory);
    account = shell.simulator;
    account.clock().follow(shell.clock);
  }

  @AfterEach
  void stop() {
    shell.close();
  }

  private Result verify(String... more) {
    Result result = shell.run("verify-account", more);
    assertThat(result.out() + result.err()).doesNotContain(account.key(), "AccountKey");
    return result;
  }

  private static List<String> facts(Result result, String verdict) {
    return LINE.matcher(result.out())
        .results()
        .filter(line -> line.group(1).equals(verdict))
        .map(line -> line.group(4))
        .toList();
  }

  private static String sandbox(String err) {
    return SANDBOX.matcher(err).results().findFirst().orElseThrow().group();
  }

  /** Only a delete answers a change to a database with 204. */
  private void assertRemoved(String err) {
    assertThat(account.requests())
        .filteredOn(request -> request.kind() == RequestKind.METADATA_WRITE)
        .anyMatch(
            request -> request.status() == 204 && request.path().endsWith("dbs/" + sandbox(err)));
  }

  @Test
  void everyFactHoldsAtItsModelledChargeAndTheUsersContainerIsLeftAlone() {
    shell.migrate(Samples.SCHEMA).succeeds();
    shell.pipe(users(1, 3), "import --table users -").succeeds();
    account.clearRequests();
    double before = account.stats().requestUnits();

    Result result = verify().succeeds().says(ServiceFact.all().size() + " held, 0 failed");

    assertThat(facts(result, "holds"))
        .isEqualTo(ServiceFact.all().stream().map(ServiceFact::claim).toList());
    assertThat(LINE.matcher(result.out()).results())
        .allSatisfy(line -> assertThat(line.group(2)).as(line.group()).isEqualTo(line.group(3)));
    // One read, which waits for the container, belongs to no fact.
    String charged =
        String.format(Locale.ROOT, "%.2f", account.stats().requestUnits() - before - 2);
    assertThat(result.out()).containsPattern("\nTotal +" + charged + " +" + charged + "\n");
    assertThat(account.requests())
        .map(LoggedRequest::path)
        .noneMatch(path -> path.contains("hot-updater"));
    assertRemoved(result.err());
    assertThat(shell.run("export --table users").succeeds().out()).isEqualTo(users(1, 3));
  }

  @Test
  void anAccountThatIgnoresTheReadStrategyFailsThoseFactsAndSaysWhy() {
    account.settings().consistency(Consistency.SESSION).ignoreReadStrategy(true);

    Result result = verify().exits(1, "consistency is Session", "4 facts failed");

    assertThat(facts(result, "fails"))
        .containsExactly(
            "A LATEST_COMMITTED point read costs double",
            "A LATEST_COMMITTED point read sees the last write of another client",
            "A LATEST_COMMITTED query costs double",
            "A LATEST_COMMITTED query sees the last write of another client");
    assertThat(facts(result, "skipped")).hasSize(2);
    assertThat(result.out())
        .contains(
            "Reason: expected a quorum read to cost about twice the 1.0 RU of a relaxed one, but got 1.0 RU",
            "Reason: expected the item as write 1 left it, but got no item",
            "Reason: it needs an account above Session",
            "Evidence: Manage consistency");
    MatchResult cost = LINE.matcher(result.out()).results().findFirst().orElseThrow();
    assertThat(Double.parseDouble(cost.group(2))).isLessThan(Double.parseDouble(cost.group(3)));
    assertRemoved(result.err());
  }

  @Test
  void anAccountThatServesExpiredItemsFailsTheFactsOfExpiry() {
    account.settings().lingeringExpiry(true);

    Result result = verify().exits(1, "4 facts failed");

    assertThat(facts(result, "fails")).allMatch(fact -> fact.matches(".*(TTL|expired).*"));
  }

  @Test
  void aDryRunTellsTheCostAndCreatesNothing() {
    Result result = verify("--dry-run").succeeds().says("RU (modelled)", "400 RU/s");

    assertThat(result.out()).isEmpty();
    assertThat(account.requests()).allMatch(request -> request.kind() == RequestKind.METADATA_READ);
  }

  @Test
  void aContainerThatCannotBeMadeLeavesNoDatabase() {
    account.faults().add(Fault.fail(400, 0).on(RequestKind.METADATA_WRITE).after(1));

    assertRemoved(verify().exits(1, "Cannot create the throw-away container: 400/0").err());
  }

  @Test
  void aDatabaseThatCannotBeRemovedIsNamed() {
    account.faults().add(Fault.fail(400, 0).on(RequestKind.METADATA_WRITE).after(1).times(99));

    Result result = verify().exits(1, "Cannot create the throw-away container");

    result.says("Delete the database " + sandbox(result.err()) + " yourself");
  }

  @Test
  void aWrongKeyIsRefusedAndNotShown() {
    String wrong = Base64.getEncoder().encodeToString("k".repeat(64).getBytes(UTF_8));
    shell.variables.put(
        "COSMOS_CONNECTION_STRING", account.connectionString().replace(account.key(), wrong));

    Result result = verify().exits(1, "Cannot open the account", "401");

    assertThat(result.out() + result.err()).doesNotContain(wrong);
  }

  @Test
  void aKeyInThePlaceOfTheEndpointIsNotShown() {
    verify("--endpoint", account.key()).exits(1, "The endpoint is not an address");
  }

  @Test
  void entraIsToldThatOnlyAKeyCanCreateTheContainer() {
    shell.variables.clear();

    Result result = verify("--endpoint", account.endpoint()).exits(1, "Use the connection string");

    assertThat(result.err()).doesNotContain("Delete the database");
  }

  @Test
  void anOutputThatFailsLeavesNoDatabase() {
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException("No space left on device");
          }
        };

    assertRemoved(shell.writingTo(full, "verify-account").exits(1, "No space left").err());
  }

  @Test
  void anInterruptedThreadStopsAndLeavesNoDatabase() {
    OutputStream interrupting =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            if (toString(UTF_8).contains("holds")) {
              Thread.currentThread().interrupt();
            }
          }
        };

    Result result = shell.writingTo(interrupting, "verify-account");

    assertThat(Thread.interrupted()).isTrue();
    assertThat(facts(result.exits(1, "Stopped"), "holds")).hasSize(1);
    assertRemoved(result.err());
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows ends a process without a signal")
  void aSignalLeavesNoDatabase() throws Exception {
    Path err = directory.resolve("err");
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "verify-account")
            .redirectError(err.toFile());
    builder.environment().putAll(shell.variables);
    Process process = builder.start();
    try (BufferedReader out = process.inputReader(UTF_8)) {
      assertThat(out.readLine()).as(() -> read(err)).startsWith("Result");
      assertThat(out.readLine()).startsWith("holds");

      process.toHandle().destroy();

      assertThat(process.waitFor()).isNotZero();
    } finally {
      process.destroyForcibly();
    }

    assertThat(read(err)).contains("Stopping").doesNotContain("\tat ");
    assertRemoved(read(err));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
