package cosmoskv.cli;

import static cosmoskv.cli.Shell.json;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.schema.Schema;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Counting, filtering, deleting, and tables for people. */
@ParameterizedClass
@MethodSource("cosmoskv.cli.Shell#backends")
class ChoiceTest {
  record Item(long id, String shop, String name, BigDecimal price, Set<String> tags) {}

  @Parameter Shell.Backend backend;
  private Shell shell;

  @BeforeEach
  void load(@TempDir Path directory) {
    var items =
        Entity.of("items", Item.class, Item::id)
            .renamed("title", Item::name)
            .with(Group.on("byShop", Item::shop))
            .softDeleting();
    shell = new Shell(backend, directory);
    shell
        .run(
            "migrate", "--schema", shell.write("items.json", Schema.of("items", 1, items).toJson()))
        .succeeds();
    shell.migrate(Samples.SCHEMA).succeeds();
    String rows =
        """
        {'id':1,'shop':'a','name':'x=y','price':'1.50','tags':['new','sale']}
        {'id':2,'shop':'a','name':'','price':'2','tags':['sale']}
        {'id':-3,'shop':'b','name':'-x','price':'1.5'}
        """;
    shell.pipe(json(rows), "import --table items -").succeeds();
  }

  @AfterEach
  void stop() {
    if (shell != null) {
      shell.close();
    }
  }

  private String count(String options, String... more) {
    return shell.run("export --table items --count" + options, more).succeeds().out();
  }

  @Test
  void count_printsTheNumberAlone() {
    assertThat(count("")).isEqualTo("3\n");
    assertThat(count(" --partition empty")).isEqualTo("0\n");
    assertThat(shell.run("query --table items --index byShop --eq a --from 2 --count").lines())
        .containsExactly("1");
  }

  @Test
  void where_readsItsValueByTheColumnsType() {
    assertThat(count(" --where title=-x")).isEqualTo("1\n");
    assertThat(count(" --where price=1.500")).isEqualTo("2\n");
    assertThat(count(" --where tags=sale --where tags=new")).isEqualTo("1\n");
    for (String name : List.of("x=y", "", "-x")) {
      assertThat(count(" --where", "name=" + name)).isEqualTo("1\n");
    }
    assertThat(
            shell
                .run("query --table items --index byShop --eq a --where price=2 --limit 1")
                .lines())
        .singleElement()
        .asString()
        .startsWith("{\"id\":2,");

    shell.run("export --table items --where price=cheap").exits(2, "'price'");
    shell.run("export --table items --where cost=1").exits(2, "COLUMN=VALUE", "[id, shop, name");
    shell.run("export --table values --where doc=1").exits(2, "json");
  }

  @Test
  void delete_takesOneKey_andLeavesATombstoneWhereTheApplicationWould() {
    shell.run("delete --table items -3").succeeds().says("tombstone");
    shell.run("delete --table items -3").exits(1, "tombstone");
    shell.run("delete --table items 4").exits(1, "no row");
    shell.run("delete --table items 1 2").exits(2, "one value for each");
    assertThat(count("")).isEqualTo("2\n");
    assertThat(count(" --where @deleted=true")).isEqualTo("1\n");
    assertThat(shell.run("export --table items --where @deleted=false").lines()).hasSize(2);

    shell.pipe(Samples.users(1, 2), "import --table users -").succeeds();
    shell.run("delete --table users 1").succeeds();
    assertThat(shell.run("export --table users").out()).isEqualTo(Samples.users(2, 2));
    shell.run("check").succeeds();
  }

  @Test
  void aTable_alignsItsColumns_andKeepsTextFromTheTerminal() {
    String rows =
        Samples.user(1, "東京") + Samples.user(200, "a\\u001b[2J\\nb") + Samples.user(3, "é");
    shell.pipe(rows, "import --table users -").succeeds();

    assertThat(shell.run("export --table users --format table").lines())
        .containsExactly(
            " id  email", "---  -------------", "  1  東京", "  3  é", "200  a\\u001b[2J\\nb");
    assertThat(shell.run("get --table items 1 --format table").lines())
        .last()
        .isEqualTo(" 1  a     x=y   1.50   new, sale");
    shell.run("export --table users --format xml").exits(2, "jsonl or table");
  }

  @Test
  void aTable_cutsLongValues_andHasOneHeading() {
    String rows =
        IntStream.range(0, 1500)
            .mapToObj(id -> json("{'id':%d,'value':'%s'}\n".formatted(id, "旗".repeat(id % 100))))
            .collect(Collectors.joining());
    shell.pipe(rows, "import --table values -").succeeds();

    List<String> lines = shell.run("export --table values --format table").lines();

    assertThat(lines).hasSize(1502);
    assertThat(lines.get(2 + 60)).isEqualTo(" 60  " + "旗".repeat(60));
    assertThat(lines.get(2 + 61)).isEqualTo(" 61  " + "旗".repeat(60) + "…");
  }
}
