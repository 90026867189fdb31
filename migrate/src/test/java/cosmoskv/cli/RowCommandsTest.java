package cosmoskv.cli;

import static cosmoskv.cli.Samples.user;
import static cosmoskv.cli.Shell.json;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.cli.Shell.Backend;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("cosmoskv.cli.Shell#backends")
class RowCommandsTest {
  @Parameter Backend backend;

  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = new Shell(backend, directory);
    shell.migrate(Samples.SCHEMA).succeeds();
  }

  @AfterEach
  void stop() {
    if (shell != null) {
      shell.close();
    }
  }

  private static String reading(String sensor, int at) {
    return json("{'sensor':'%s','at':%d,'ok':true,'level':%s}".formatted(sensor, at, at / 2.0));
  }

  private static List<String> readings(int... times) {
    return Arrays.stream(times).mapToObj(at -> reading("s", at)).toList();
  }

  private void load(List<String> readings) {
    shell.pipe(String.join("\n", readings), "import --table readings -").succeeds();
  }

  @Test
  void valuesComeBackExactly() {
    String rows =
        json(
            """
            {'id':-9223372036854775808,'value':'','ttl':0,'a/b~c':-0.0,'_etag':false,'tags':[],'doc':[]}
            {'id':0,'value':null,'ttl':null,'a/b~c':null,'_etag':null,'tags':null,'doc':null}
            {'id':9007199254740992,'value':'a\\u0000b\\n😀','ttl':5,'a/b~c':3.224598188088982E76,'_etag':true,'tags':[' ',' '],'doc':'x'}
            {'id':9007199254740993,'value':' ','ttl':769308320146468865,'a/b~c':4.9E-324,'_etag':null,'tags':null,'doc':{'z':43769.30,'a':[1e3,-0,123456789012345678901234567890]}}
            """);
    shell.pipe(rows, "import --table values -").succeeds();
    assertThat(shell.run("export --table values").succeeds().out()).isEqualTo(rows);
    shell.pipe(rows, "import --table values -").succeeds().says("4 rows skipped as unchanged");
    assertThat(shell.run("get --table values 9007199254740993").lines())
        .containsExactly(rows.lines().toList().get(3));
  }

  @Test
  void queriesAreInclusiveAndTyped() {
    load(readings(10, 2, -1, -10));
    String query = "query --table readings --index bySensor --eq s";
    assertThat(shell.run(query).lines()).isEqualTo(readings(-10, -1, 2, 10));
    assertThat(shell.run(query + " --from -1 --to 2 --desc").lines()).isEqualTo(readings(2, -1));
    assertThat(shell.run(query + " --desc --limit 3").lines()).isEqualTo(readings(10, 2, -1));
    assertThat(shell.run(query + "x").says("0 rows").lines()).isEmpty();
    assertThat(
            shell
                .run(
                    "query --table readings --index byLevel --eq true --from -.5 --from s --from 0 --to 5")
                .lines())
        .isEqualTo(readings(2, 10));
  }

  @Test
  void keysMayLookLikeOptionsOrFiles() {
    List<String> sensors =
        backend == Backend.COSMOS
            ? List.of("-x")
            : List.of(
                "-x",
                "-help",
                "--x",
                "-",
                "",
                "@" + shell.write("args", "other"),
                "@@a",
                "query",
                "a=b",
                "${HOME}",
                " a ");
    load(
        Stream.concat(sensors.stream(), Stream.of("--desc", "--"))
            .map(sensor -> reading(sensor, -5))
            .toList());
    for (String sensor : sensors) {
      assertThat(shell.run("get --table readings", sensor, "-5").lines())
          .containsExactly(reading(sensor, -5));
      assertThat(shell.run("query --table readings --index bySensor --eq", sensor).lines())
          .containsExactly(reading(sensor, -5));
    }
    for (String sensor : List.of("--desc", "--")) {
      assertThat(shell.run("get --table readings --", sensor, "-5").lines())
          .containsExactly(reading(sensor, -5));
      assertThat(shell.run("query --table readings --index bySensor --eq", sensor).lines())
          .containsExactly(reading(sensor, -5));
    }
  }

  @Test
  void whatIsMissingIsNamed() {
    assertThat(shell.run("get --table users 1").exits(1, "'users' has no row").out()).isEmpty();
    shell.run("export --table usres").exits(1, "usres");
    shell.pipe("", "import --table usres -").exits(1, "usres");
    shell
        .run("import --table users nowhere.jsonl")
        .exits(1, "nowhere.jsonl: there is no such file");
    shell.run("query --table users --index byMail --eq a").exits(1, "'byMail'", "[byEmail]");
  }

  @Test
  void partitionsAreSeparateListedAndRemoved() {
    shell.pipe(user(1, "home"), "import --table users -").succeeds();
    shell.pipe(user(1, "a"), "import --table users --partition Zürich-東京 -").succeeds();
    shell.pipe(user(2, "a"), "import --table users --partition -b -").succeeds();
    assertThat(shell.run("query --table users --index byEmail --eq a --partition Zürich-東京").out())
        .isEqualTo(user(1, "a"));
    assertThat(shell.run("partitions").lines())
        .containsExactly(json("{'partition':'-b'}"), json("{'partition':'Zürich-東京'}"));

    shell.run("drop-partition --partition -b").exits(2, "--yes");
    shell.run("drop-partition --partition c --yes").exits(1, "no partition 'c'");
    shell.run("drop-partition --yes --partition", "").exits(1, "partition's name");
    shell.run("drop-partition --partition -b --yes").succeeds().says("Removed 1 row");

    assertThat(shell.run("partitions").lines()).hasSize(1);
    assertThat(shell.run("export --table users").out()).isEqualTo(user(1, "home"));
  }

  @Test
  void aMissingRowNamesThePartitionThatWasSearched(@TempDir Path directory) {
    Shell tenants = Shell.sqlite(directory);
    tenants.migrate(Samples.SCHEMA).succeeds();
    tenants.pipe(Samples.user(1, "a"), "import --table users --partition acme -").succeeds();

    for (String command : List.of("get", "delete")) {
      tenants
          .run(command + " --table users 1")
          .exits(1, "has no row with that key in the default partition", "--partition NAME");
      tenants
          .run(command + " --table users --partition other 1")
          .exits(1, "has no row with that key in partition 'other'");
    }
  }
}
