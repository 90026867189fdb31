package cosmoskv.cli;

import static cosmoskv.cli.Shell.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import cosmoskv.Database;
import cosmoskv.Json;
import cosmoskv.Row;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportCsvTest {
  private static final String SCHEMA =
      """
      {'id': 'a', 'version': 1, 'tables': [{'name': 't', 'key': ['id'], 'columns': [
        {'name': 'id', 'type': 'integer'},
        {'name': '=text', 'type': 'string', 'nullable': true},
        {'name': 'price', 'type': 'decimal', 'nullable': true}],
       'indexes': [{'name': 'byPrice', 'eq': ['price']}]}]}""";

  private static final String HEADER = "\uFEFFid,'=text,price\r\n";

  private static final List<String> PIECES =
      List.of(
          "=", "+", "-", "@", "'", "\"", " ", "\t", "\r", "\n", ",", ";", "＝", "1", "a", "é",
          "\u00A0", "\0", "sku", "1E+11", "NULL", "\\N");

  @Test
  void noCellIsAFormula_andNegativeNumbersStayNumbers(@TempDir Path directory) {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(SCHEMA).succeeds();
    assertThat(shell.run("export --table t --format csv").out()).isEqualTo(HEADER);
    String rows =
        "{'id':-1,'=text':'=1+1','price':-0.50}{'id':2,'=text':'-2+3'}{'id':3,'=text':' @a'}{'id':4,'=text':''}{'id':5}{'id':6,'=text':'a;b'}";
    shell.pipe(json(rows), "import --table t -").succeeds();

    String csv =
        shell
            .run("export --table t --format csv")
            .succeeds()
            .says("running 4 cells", "--apostrophes drop")
            .out();

    assertThat(csv)
        .isEqualTo(
            HEADER + "'-1,'=1+1,-0.50\r\n2,'-2+3,\r\n3,' @a,\r\n4,\"\",\r\n5,,\r\n6,\"a;b\",\r\n");
    assertThat(shell.run("query --table t --index byPrice --eq -0.5 --format csv").out())
        .isEqualTo(HEADER + "'-1,'=1+1,-0.50\r\n");
    assertThat(shell.run("get --table t --format csv 5").out()).isEqualTo(HEADER + "5,,\r\n");
    assertThat(shell.run("export --table t --count").out()).isEqualTo("6\n");
    shell
        .pipe(csv, "import --table t --replace -")
        .exits(1, "line 2", "--apostrophes drop", "0 rows went in");
    shell
        .pipe(csv, "import --table t --apostrophes drop -")
        .succeeds()
        .says("6 rows skipped as unchanged");
  }

  @Test
  void noCellIsAFormula_whereSemicolonsOrTabsSeparate(@TempDir Path directory) {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(SCHEMA).succeeds();
    shell
        .pipe(
            json("{'id':-1,'=text':'5+A1'}{'id':2,'=text':'x;=1\\t+2\\n @3;y'}"),
            "import --table t -")
        .succeeds();

    String csv = shell.run("export --table t --format csv").succeeds().says("2 cells").out();

    assertThat(csv).isEqualTo(HEADER + "'-1,5+A1,\r\n2,\"x;'=1\t'+2\n' @3;y\",\r\n");
    shell.pipe(csv, "import --table t -").exits(1, "line 3", "--apostrophes drop");
    shell.pipe(csv, "import --table t --apostrophes drop -").says("2 rows skipped as unchanged");
  }

  @Property(tries = 10, seed = "20270104")
  void anExportComesBackExactly_orIsRefused(@ForAll long seed) throws IOException {
    Path directory = Files.createTempDirectory("csv");
    try {
      Shell shell = Shell.sqlite(directory);
      shell.migrate(Samples.GOODS).succeeds();
      var random = new Random(seed);
      try (Database database = shell.open()) {
        database.putAll("goods", IntStream.range(0, 300).mapToObj(n -> row(random)).toList());
      }
      String exact = shell.run("export --table goods").succeeds().out();
      String csv = shell.run("export --table goods --format csv").succeeds().out();

      shell
          .pipe(
              csv,
              "import --table goods --partition a --apostrophes drop --exponents --decimal point --bytes base32hex -")
          .succeeds();
      shell.pipe(csv, "import --table goods --partition b -").exits(1, "--");

      assertThat(shell.run("export --table goods --partition a").out()).isEqualTo(exact);
      assertThat(exact).startsWith(shell.run("export --table goods --partition b").out());
      assertThat(csv.split("[;\t\r\n]", -1))
          .as("the cells of a spreadsheet with another separator")
          .noneMatch(cell -> cell.matches("[\" \u00A0\0]*[=+\\-@＝].*"));
      assertThat(
              CsvReader.builder().ofCsvRecord(csv).stream()
                  .flatMap(line -> line.getFields().stream()))
          .noneMatch(cell -> cell.matches("(?s)(?!-[\\d.]+(E[+-]?\\d+)?$)\\s*[=+\\-@＝\t\r].*"));
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static Row row(Random random) {
    Map<String, Object> values =
        new HashMap<>(
            Map.of(
                "fullName",
                text(random),
                "stock",
                random.nextLong() >> random.nextInt(64),
                "weight",
                random.nextBoolean()
                    ? random.nextInt(9000) / 1000.0
                    : random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20),
                "price",
                BigDecimal.valueOf(random.nextInt(20_000) - 10_000, random.nextInt(20) - 12),
                "sold",
                random.nextBoolean(),
                "day",
                LocalDate.ofEpochDay(random.nextInt() >> random.nextInt(32)),
                "seen",
                Instant.ofEpochSecond(
                    random.nextLong() >> (10 + random.nextInt(50)), random.nextInt(1000)),
                "photo",
                new byte[random.nextInt(3)],
                "tags",
                random.nextBoolean() ? List.of() : List.of(text(random), text(random)),
                "doc",
                new Json(
                    List.of("-1e5", "\"=a\"", "\"\"", "{\"a\":[1.50]}").get(random.nextInt(4)))));
    List<String> kept =
        values.keySet().stream().sorted().filter(name -> random.nextInt(3) > 0).toList();
    values.keySet().retainAll(kept);
    values.put("sku", text(random));
    return Row.from(values);
  }

  private static String text(Random random) {
    return random
        .ints(random.nextInt(5), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }
}
