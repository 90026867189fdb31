package cosmoskv.cli;

import static cosmoskv.cli.Samples.user;
import static cosmoskv.cli.Samples.users;
import static cosmoskv.cli.Shell.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.cli.Shell.Result;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {
  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
  }

  private Result load(String table, String rows) {
    return shell.pipe(rows, "import --table " + table + " -");
  }

  private Result replace(String table, String rows) {
    return shell.pipe(rows, "import --replace --table " + table + " -");
  }

  private String export(String table) {
    return shell.run("export --table " + table).succeeds().out();
  }

  @Test
  void filesAsPeopleSaveThemGiveTheSameRows() {
    String clean = user(1, "é") + user(2, "😀");
    String array =
        json("[\n  {\n    'email': 'é',\n    'id': 1\n  },\n{'id':2.0,'email':'\\ud83d\\ude00'}]");
    List<byte[]> files =
        List.of(
            array.getBytes(UTF_8),
            ("\uFEFF" + clean.replace("\n", "\r\n\r\n")).getBytes(UTF_8),
            clean.strip().getBytes(UTF_16),
            ("[" + user(1, "é") + "][" + user(2, "😀") + "]").getBytes(UTF_8));
    for (int i = 0; i < files.size(); i++) {
      shell.pipe(files.get(i), "import --table users - --partition p" + i).says("2 rows went in");
      assertThat(shell.run("export --table users --partition p" + i).out()).isEqualTo(clean);
    }
  }

  @Test
  void emptyInputIsNoRows() {
    load("users", "").succeeds().says("0 rows went in");
    load("users", " [ ]\n").succeeds().says("0 rows went in");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':3,'ttl':1.5}                    | column 'ttl': the number is not whole
          {'id':9223372036854775808}            | column 'id': the number is not whole, or does not fit 64 bits
          {'id':1e999999999}                    | column 'id': the number is not whole, or does not fit 64 bits
          {'id':'three'}                        | column 'id': expected a number
          {'value':'x'}                         | column 'id': a value is required
          {'id':3,'a/b~c':1e999}                | column 'a/b~c': the number is outside the range
          {'id':3,'a/b~c':9007199254740993}     | column 'a/b~c': a number column would round
          {'id':3,'a/b~c':NaN}                  | column 'a/b~c': not JSON at line 3
          {'id':3,'value':'\\ud800'}            | column 'value': the text has a lone surrogate
          {'id':3,'value':7}                    | column 'value': expected string, but got a number
          {'id':3,'_etag':1}                    | column '_etag': expected boolean, but got a number
          {'id':3,'tags':'a'}                   | column 'tags': expected a list, but got a string
          {'id':3,'tags':['a',null]}            | column 'tags': expected string, but got null
          {'id':3,'valeu':null}                 | column 'valeu': there is no such column
          {'id':3,'id':4}                       | column 'id': it is given twice
          {'id':3,'value':'x'                   | not JSON at line 4
          7                                     | expected a JSON object, but got a number
          """)
  void aBadRowStopsItAfterTheRowsBefore(String row, String fault) {
    load("values", json("{'id':1}\n{'id':2}\n" + row + "\n{'id':9}\n"))
        .exits(1, "line 3: ", fault, "2 rows went in");
    assertThat(export("values").lines()).hasSize(2);
  }

  @Test
  void aBadRowInAnArrayOnOneLineIsNumbered() {
    load("users", "[" + user(1, "a").strip() + "," + user(2, "x".repeat(41)).strip() + "]")
        .exits(1, "line 1 (row 2)", "column 'email'", "maxLength is 40", "1 row went in");
  }

  @Test
  void cutOffInputIsNoSuccess() {
    load("users", "[" + user(1, "a")).exits(1, "cut off", "1 row went in");
    load("users", user(2, "b") + "{\"id\":3,\"ema").exits(1, "line 2", "cut off", "1 row went in");
  }

  @Test
  void bytesThatAreNotUtf8AreRefused() {
    shell
        .pipe((user(1, "a") + user(2, "Zürich")).getBytes(ISO_8859_1), "import --table users -")
        .exits(1, "line 2", "UTF-8", "1 row went in");
  }

  @Test
  void aRowTooLargeForABatchIsRefused() {
    load("values", json("{'id':1}\n{'id':2,'value':'" + "x".repeat(2_100_000) + "'}"))
        .exits(1, "line 2", "more than a batch holds", "1 row went in");
  }

  @Test
  void anEndlessRowIsRefusedBeforeItFillsTheMemory() {
    InputStream spaces =
        new InputStream() {
          @Override
          public int read() {
            return ' ';
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            Arrays.fill(into, offset, offset + length, (byte) ' ');
            return length;
          }
        };
    var start = new ByteArrayInputStream(json("{'id':1,'doc':[").getBytes(UTF_8));
    shell
        .raw(
            new SequenceInputStream(start, spaces),
            new ByteArrayOutputStream(),
            shell.args("import --table values -"))
        .exits(1, "line 1", "over 16 MiB");
  }

  @Test
  void largeRowsAreSplitByBytes() {
    var rows = new StringBuilder();
    for (int id = 0; id < 9; id++) {
      rows.append(json("{'id':" + id + ",'value':'" + "x".repeat(600_000) + "'}\n"));
    }
    load("values", rows.toString()).succeeds().says("9 rows went in");
  }

  @Test
  void runningAgainFinishesTheJob() {
    load("users", users(1, 170) + "oops\n" + users(171, 400))
        .exits(1, "line 171", "170 rows went in");
    load("users", users(1, 400))
        .succeeds()
        .says("230 rows went in", "170 rows skipped as unchanged");
    assertThat(export("users")).isEqualTo(users(1, 400));
  }

  @Test
  void aDifferentRowUnderTheKeyNeedsReplace() {
    load("users", user(3, "old")).succeeds();
    load("users", users(1, 5)).exits(1, "line 3", "column 'email'", "--replace", "2 rows went in");
    assertThat(export("users")).isEqualTo(users(1, 2) + user(3, "old"));

    replace("users", users(1, 5))
        .succeeds()
        .says("3 rows went in (1 row replaced)", "2 rows skipped");
    assertThat(export("users")).isEqualTo(users(1, 5));
    assertThat(shell.run("query --table users --index byEmail --eq old").lines()).isEmpty();
  }

  @Test
  void replacingClearsTheColumnsThatAreLeftOut() {
    load("values", json("{'id':1,'value':'x','ttl':5}")).succeeds();
    replace("values", json("{'id':1,'ttl':6}")).succeeds();
    assertThat(export("values")).startsWith(json("{'id':1,'value':null,'ttl':6,"));
  }

  @Test
  void aKeyRepeatedInTheFileIsTreatedLikeAStoredOne() {
    String rows = user(1, "a") + user(1, "a") + user(2, "b") + user(1, "c") + user(3, "d");
    load("users", rows).exits(1, "line 4", "--replace", "2 rows went in", "1 row skipped");
    assertThat(export("users")).isEqualTo(user(1, "a") + user(2, "b"));

    replace("users", rows + user(1, "a")).succeeds();
    assertThat(export("users")).isEqualTo(user(1, "a") + user(2, "b") + user(3, "d"));
  }

  @Test
  void aTakenUniqueValueStopsItAtThatRow() {
    load("users", users(1, 70) + user(71, "u60") + users(72, 90))
        .exits(1, "line 71", "unique index 'byEmail' on [email]", "70 rows went in");
    replace("users", users(71, 80) + user(81, "u2"))
        .exits(1, "line 11", "byEmail", "10 rows went in");
    assertThat(export("users")).isEqualTo(users(1, 80));
  }

  @Test
  void expiredRowsAreReportedAndSkipped() {
    long now = shell.clock.millis();
    String live = json("{'id':2,'at':" + now + "}\n");
    String rows =
        json("{'id':1,'at':" + (now - 1000) + "}\n") + live + json("{'id':3,'at':1700000000}");
    load("sessions", rows)
        .succeeds()
        .says("1 row went in", "2 rows skipped as already expired (the first at line 1");
    load("sessions", rows).succeeds().says("0 rows went in", "2 rows skipped as already expired");
    assertThat(export("sessions")).isEqualTo(live);
  }

  @Test
  void anExpiredRowStillDiffersFromALiveOne() {
    load("sessions", json("{'id':1,'at':" + shell.clock.millis() + "}")).succeeds();
    load("sessions", json("{'id':1,'at':5}")).exits(1, "line 1", "column 'at'", "--replace");
    replace("sessions", json("{'id':1,'at':5}")).succeeds();
    assertThat(export("sessions")).isEmpty();
  }

  @Test
  void jsonThatAnApplicationWroteExportsOnOneLineAndImportsAsUnchanged() {
    try (Database database = shell.open()) {
      database.insert(
          "values", Row.of("id", 1, "doc", new Json("{\n  \"b\": 1.50,\n  \"a\": []\n}")));
      database.insert("values", Row.of("id", 2, "doc", new Json("null")));
    }
    String exported = export("values");
    assertThat(exported).hasLineCount(2).contains(json("'doc':{'b':1.50,'a':[]}"));
    load("values", exported).succeeds().says("2 rows skipped as unchanged");
  }
}
