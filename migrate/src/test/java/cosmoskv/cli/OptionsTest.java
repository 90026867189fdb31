package cosmoskv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** No option overwrites or ignores another, or an earlier use of itself. */
class OptionsTest {
  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = Shell.sqlite(directory);
    shell
        .migrate(Samples.SCHEMA, "--schema", shell.write("goods.json", Shell.json(Samples.GOODS)))
        .succeeds();
  }

  @Test
  void anOptionIsRefusedTheSecondTime_unlessItIsOneThatCombines() {
    Set<String> combining = new TreeSet<>();
    for (CommandLine command : Main.parser(new String[0]).getSubcommands().values()) {
      for (OptionSpec option : command.getCommandSpec().options()) {
        if (option.isMultiValue()) {
          combining.add(option.longestName());
        } else if (!option.usageHelp()) {
          List<String> args = new ArrayList<>(List.of(command.getCommandName()));
          for (int time = 0; time < 2; time++) {
            args.add(option.longestName());
            if (option.arity().min() > 0) {
              Object[] constants = option.type().getEnumConstants();
              args.add(
                  constants != null
                      ? constants[0].toString()
                      : option.longestName().equals("--zone") ? "UTC" : "1");
            }
          }
          shell.raw(args.toArray(String[]::new)).exits(2, option.longestName(), "only once");
        }
      }
    }
    assertThat(String.join(" ", combining))
        .isEqualTo(
            "--allow-loss --by --bytes --dates --decimal --discard --epoch --eq --from --ignore --java --null --rename --retry --schema --to --where --years-from");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          export --table users --count --format jsonl                     | no --format
          query --table users --index byEmail --eq a --count --format csv | no --format
          totals --total hits --merge --by page                           | leave --merge out
          totals --total hits --merge --by-bucket                         | leave --merge out
          totals --total hits --by page --by page                         | each dimension once
          compact --retry a --discard a                                   | both retried and discarded
          outbox --retry a --discard a                                    | both retried and discarded
          outbox --retry a --retry-all                                    | no --retry
          import --table goods - --epoch seconds --epoch millis           | a second time
          import --table goods - --epoch seen=seconds --epoch seen=millis | a second time
          import --table goods - --decimal point --decimal comma          | a second time
          import --table goods - --years-from 1950 --years-from 2000      | a second time
          import --table goods - --years-from 50                          | four digits
          import --table goods - --epoch stock=seconds                    | a column of type integer
          import --table goods - --bytes sku=hex                          | a column of type string
          import --table goods - --dates dya=dmy                          | --dates takes
          import --table goods - --null stok=NA                           | no column
          import --table goods - --rename a=sku --rename a=stock          | twice
          import --table goods - --footers drop                           | the input is JSON
          import --table goods - --apostrophes keep                       | the input is JSON
          import --table goods --from-container c --quotes keep           | the input is a container
          """)
  void optionsThatDoNotGoTogether_areAWrongCall(String command, String fault) {
    assertThat(shell.pipe("{\"sku\":\"a\"}", command).exits(2, fault).out()).isEmpty();
  }

  @Test
  void repeatedConditionsIntersect() {
    shell.pipe(Samples.users(1, 2), "import --table users -").succeeds();

    assertThat(shell.run("export --table users --where id=1 --where id=2").lines()).isEmpty();
    assertThat(shell.run("export --table users --where id=2 --where email=u2").lines()).hasSize(1);
  }

  @Test
  void twoFilesOfOneSchema_doNotOverwriteEachOther() {
    String later = Shell.json(Samples.SCHEMA.replace("'version': 1", "'version': 2"));

    shell.migrate(Samples.SCHEMA, "--schema", shell.write("later.json", later)).exits(2, "'shop'");
  }
}
