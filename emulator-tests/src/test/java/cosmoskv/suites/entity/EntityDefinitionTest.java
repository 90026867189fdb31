package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.BY_EMAIL;
import static cosmoskv.suites.entity.Fixtures.USERS;
import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.module.SimpleModule;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Unique;
import cosmoskv.suites.entity.Fixtures.User;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EntityDefinitionTest {
  record Place(String street, String city) {}

  record Shop(String id, Place place, List<String> tags, Optional<String> owner, int rank) {
    String label() {
      return id + rank;
    }
  }

  private static void refused(String why, Runnable definition) {
    assertThat(fails(Reason.INVALID_SCHEMA, definition::run)).hasMessageContaining(why);
  }

  @Test
  void components_mustBeAccessorsOfOrderedTypes() {
    var shops = Entity.of("shops", Shop.class, Shop::id);

    refused("not by a lambda", () -> Entity.of("s", Shop.class, shop -> shop.id() + "!"));
    refused("not by a lambda", () -> Unique.on("u", (Shop shop) -> shop.id()));
    refused("'label' is not a component of Shop", () -> Entity.of("s", Shop.class, Shop::label));
    refused("'label' is not a component", () -> shops.with(Group.on("g", Shop::label)));
    refused("'place' is stored as JSON", () -> Entity.of("s", Shop.class, Shop::place));
    refused("'owner' is in the key", () -> Entity.of("s", Shop.class, Shop::owner));
    refused("Group.each", () -> shops.with(Group.on("g", Shop::tags)));
    refused("cannot be inline", () -> shops.with(Group.each("g", Shop::tags).inlined()));
    refused(
        "given twice", () -> shops.with(Group.on("g", Shop::rank), Unique.on("g", Shop::owner)));
    refused("counts from an Instant", () -> shops.expiring(Shop::rank, Duration.ZERO));
    refused("already belongs", () -> Entity.of("others", User.class, User::id).with(BY_EMAIL));
  }

  @Test
  void keyRecords_mustMatchNamesAndTypes() {
    record Misspelt(String id, int rnak) {}
    record Mistyped(String id, long rank) {}

    refused("'rnak' is not a component", () -> Entity.of("s", Shop.class, Misspelt.class));
    refused(
        "Mistyped.rank must be of type Integer", () -> Entity.of("s", Shop.class, Mistyped.class));
  }

  @Test
  void typesThatWouldNotComeBackEqual_areRefused() {
    record Untyped(String id, Map<String, Object> data) {}
    record Wild(String id, List<?> data) {}
    record Twice(String id, Optional<Optional<String>> data) {}
    record Legacy(String id, Date data) {}
    record Abstract(String id, Runnable data) {}
    record Unhandled(String id, Period data) {}
    record Keyed(String id, Map<Place, String> data) {}
    var module = new SimpleModule();

    refused(
        "component 'data': a value declared as Object",
        () -> Entity.of("s", Untyped.class, Untyped::id, module));
    refused("declared as Object", () -> Entity.of("s", Wild.class, Wild::id));
    refused("Optional within an Optional", () -> Entity.of("s", Twice.class, Twice::id));
    refused("pass a Jackson module", () -> Entity.of("s", Legacy.class, Legacy::id));
    refused("can read Runnable", () -> Entity.of("s", Abstract.class, Abstract::id, module));
    refused("can read Period", () -> Entity.of("s", Unhandled.class, Unhandled::id, module));
    refused("are not single values", () -> Entity.of("s", Keyed.class, Keyed::id));
  }

  @Test
  void versions_keepTheKey_andComeBeforePatterns() {
    record First(long id) {}
    record Narrower(int id) {}
    record Renamed(long key) {}
    var first = Entity.of("s", First.class, First::id);

    refused("must keep their types", () -> first.evolve(Narrower.class, old -> new Narrower(0)));
    refused("'id' is not a component", () -> first.evolve(Renamed.class, old -> new Renamed(0)));
    refused("after the last version", () -> USERS.evolve(User.class, old -> old));
  }

  @Test
  void namedModule_mustOpenItsPackage(@TempDir Path directory) throws Exception {
    Path module = Files.writeString(directory.resolve("module-info.java"), "module shop {}");
    Path source =
        Files.writeString(
            directory.resolve("Item.java"), "package shop; public record Item(String id) {}");
    Path classes = directory.resolve("classes");
    ToolProvider.getSystemJavaCompiler()
        .run(
            null,
            null,
            null,
            "-proc:none",
            "-d",
            classes.toString(),
            module.toString(),
            source.toString());
    ModuleLayer boot = ModuleLayer.boot();
    var modules =
        boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop"));
    Class<? extends Record> item =
        boot.defineModulesWithOneLoader(modules, getClass().getClassLoader())
            .findLoader("shop")
            .loadClass("shop.Item")
            .asSubclass(Record.class);

    refused("module shop must open package shop", () -> Entity.of("items", item, item));
  }

  @Test
  void wrongTypes_doNotCompile(@TempDir Path directory) throws IOException {
    List<String> calls =
        List.of(
            "db.get(users, \"a\"); db.query(byTeam, \"red\").atLeast(1L);",
            "db.get(users, 1L);",
            "db.query(byTeam, 1L);",
            "db.query(byTeam, \"red\").atLeast(\"a\");",
            "db.query(byTeam);",
            "db.insert(users, \"a\");",
            "cosmoskv.entity.Group.on(\"g\", User::teem);");
    String source =
        """
        class Use { record User(String id, String team, long credits) {} void use(cosmoskv.Database db) {\
        var byTeam = cosmoskv.entity.Group.on("byTeam", User::team).sortedBy(User::credits);\
        var users = cosmoskv.entity.Entity.of("users", User.class, User::id).with(byTeam);
        %s
        }}
        """;
    Path file =
        Files.writeString(
            directory.resolve("Use.java"), source.formatted(String.join("\n", calls)));
    var errors = new ByteArrayOutputStream();

    ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());

    String report = errors.toString(StandardCharsets.UTF_8);
    assertThat(
            IntStream.rangeClosed(1, 9)
                .filter(line -> report.contains("Use.java:" + line + ": error")))
        .as(report)
        .containsExactly(3, 4, 5, 6, 7, 8);
  }

  @Test
  void aKeyRecord_declaresTheElementOfAList() {
    record Post(String id, String blog, List<String> tags) {}
    record Whole(String blog, List<String> tags) {}
    var posts = Entity.of("posts", Post.class, Post::id);

    refused(
        "declare the type of one element",
        () -> posts.with(Group.on("byTag", Post.class, Whole.class)));
  }
}
