package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Progress;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Stored;
import cosmoskv.entity.Unique;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaDiff;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The changes that take one line and one deploy, with the previous release serving. */
class CommonChangesTest {
  record User(String id, String name, String ssn, int age) {}

  record WithPhone(String id, String name, String ssn, int age, String phone) {}

  record WithTitle(String id, String title, String ssn, int age) {}

  record Lean(String id, String name) {}

  private static final User ADA = new User("ada", "Ada", "123-45", 36);
  private static final Entity<User, String> USERS = Entity.of("users", User.class, User::id);

  private final Releases app = new Releases();

  @Test
  void addAComponentWithADefault_andAPatternOnIt() {
    Database old = app.deploy(USERS);
    old.insert(USERS, ADA);
    var byPhone = Group.on("byPhone", WithPhone::phone);
    var users =
        Entity.of("users", WithPhone.class, WithPhone::id)
            .added(WithPhone::phone, "none")
            .with(byPhone);

    Database next = app.deploy(users);
    old.insert(USERS, new User("bob", "Bob", null, 1));
    app.tool().insert("users", Row.of("id", "cy", "age", 2));
    next.insert(users, new WithPhone("di", "Di", null, 3, "555"));
    old.put(USERS, new User("di", "Diana", null, 3));

    assertThat(next.query(byPhone, "none").stream().map(WithPhone::id))
        .containsExactly("ada", "bob", "cy");
    assertThat(next.query(byPhone, "555").stream())
        .containsExactly(new WithPhone("di", "Diana", null, 3, "555"));
    fails(Reason.INVALID_VALUE, () -> next.insert(users, new WithPhone("e", "", "", 0, null)));
    assertThat(app.admin.check().findings()).isEmpty();
  }

  @Test
  void aRowThatWasReadBeforeTheMigration_andWrittenDuringIt_getsTheDefault() {
    Database old = Memory.open(app.store, app.options, Schema.of("app", 1, USERS));
    Stored<User> read = old.insert(USERS, ADA);
    var byPhone = Group.on("byPhone", WithPhone::phone);
    Schema next =
        Schema.of(
            "app",
            2,
            Entity.of("users", WithPhone.class, WithPhone::id)
                .added(WithPhone::phone, "none")
                .with(byPhone));

    app.admin
        .withProgress(
            progress -> {
              if (progress.stage() == Progress.Stage.WAITING) {
                old.update(USERS, read, new User("ada", "Lady", null, 1));
              }
            })
        .migrate(next);

    assertThat(app.open(app.connect(), next).query(byPhone, "none").stream()).hasSize(1);
  }

  @Test
  void aDefault_rewritesNoRow_andCannotChange() {
    app.deploy(USERS).insert(USERS, ADA);
    String before = app.items("users#");
    var plain = Entity.of("users", WithPhone.class, WithPhone::id);
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.deploy(plain)))
        .hasMessageContaining(".added(...::phone, DEFAULT)");

    assertThat(app.diff(plain.added(WithPhone::phone, "none")).impact()).isEqualTo(Impact.SAFE);
    assertThat(
            app.deploy(plain.added(WithPhone::phone, "none"))
                .require("users", Key.of("ada"))
                .get("phone"))
        .isEqualTo("none");

    assertThat(app.items("users#")).isEqualTo(before);
    assertThat(
            fails(
                Reason.MIGRATION_REFUSED, () -> app.deploy(plain.added(WithPhone::phone, "other"))))
        .hasMessageContaining("change the default");
  }

  @Test
  void renameAComponent_aPattern_andTheEntity_withoutMovingData() {
    var byName = Unique.on("byName", User::name);
    Database old = app.deploy(USERS.with(byName));
    old.insert(USERS, ADA);
    String before = app.items("users#") + app.items("users#byName#1#");
    var byTitle = Unique.on("byTitle", WithTitle::title);
    var members =
        Entity.of("members", WithTitle.class, WithTitle::id)
            .renamedFrom("users")
            .renamed("name", WithTitle::title)
            .with(byTitle);
    assertThat(app.diff(members).changes())
        .hasSize(3)
        .allMatch(change -> change.kind() == SchemaChange.Kind.RENAMED);

    Database next = app.deploy(members);
    assertThat(app.items("users#") + app.items("users#byName#1#")).isEqualTo(before);
    next.insert(members, new WithTitle("bob", "Bob", null, 1));
    old.getAndUpdate(USERS, "ada", user -> new User("ada", "NEW", null, 37));

    assertThat(old.require(byName, "Bob").id()).isEqualTo("bob");
    app.finish();
    assertThat(next.require(byTitle, "NEW")).isEqualTo(new WithTitle("ada", "NEW", null, 37));
    assertThat(
            fails(
                    Reason.UNIQUE_VIOLATION,
                    () -> next.insert(members, new WithTitle("c", "Bob", null, 0)))
                .index())
        .contains("byTitle");
  }

  @Test
  void removeComponents_whichFinishingErasesFromRowsAndCopies() {
    Database old = app.deploy(USERS.with(Group.on("byName", User::name)));
    old.insert(USERS, ADA);
    var lean =
        Entity.of("users", Lean.class, Lean::id)
            .removed("ssn", "unknown")
            .with(Group.on("byName", Lean::name));
    assertThat(app.diff(lean).changes().toString())
        .contains("reads \"unknown\" in new rows", "reads 0 in new rows");

    Database next = app.deploy(List.of("users.ssn", "users.age"), lean);
    next.insert(lean, new Lean("bob", "Bob"));
    next.put(lean, new Lean("ada", "Lady"));

    assertThat(old.query(USERS).stream())
        .containsExactly(
            new User("ada", "Lady", "123-45", 36), new User("bob", "Bob", "unknown", 0));
    app.finish();
    assertThat(app.items("users#") + app.items("users#byName#1#"))
        .contains("Lady")
        .doesNotContain("123-45", "ssn");
    fails(Reason.MIGRATION_REQUIRED, () -> old.get(USERS, "ada"));
  }

  @Test
  void aNameThatARenameFreed_canBeUsedAgain() {
    record Both(String id, String title, String name, String ssn, int age) {}
    app.deploy(USERS).insert(USERS, ADA);
    var both =
        Entity.of("users", Both.class, Both::id)
            .renamed("name", Both::title)
            .added(Both::name, "-");

    assertThat(app.deploy(both).get(both, "ada"))
        .contains(new Both("ada", "Ada", "-", "123-45", 36));
    assertThat(Stream.of("name", "name_").map(both.table()::labelOf))
        .containsExactly("title", "name");
  }

  @Test
  void aStandIn_mustSuitThePreviousRelease() {
    app.deploy(USERS);
    var lean = Entity.of("users", Lean.class, Lean::id).removed("age", 1L << 40);

    assertThat(fails(Reason.INVALID_SCHEMA, () -> app.diff(lean))).hasMessageContaining("type int");
  }

  @Test
  void aRenameInAStep_isBreaking_andTheMessageShowsTheSafeWay() {
    app.deploy(USERS);
    var stepped =
        USERS.evolve(WithTitle.class, u -> new WithTitle(u.id(), u.name(), u.ssn(), u.age()));

    assertThat(app.diff(stepped).impact()).isEqualTo(Impact.BREAKING);
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.deploy(stepped)))
        .hasMessageContainingAll(".renamed(\"name\"", "users.name");
    assertThat(app.diff(stepped.renamed("name", WithTitle::title)).impact()).isEqualTo(Impact.SAFE);
  }

  @Test
  void aComponentEvolvedAway_isErasedByFinishing_afterWhichTheOldRecordCanGo() {
    app.deploy(USERS.with(Group.on("byName", User::name))).insert(USERS, ADA);
    app.deploy(
        List.of("users.ssn", "users.age"),
        USERS
            .evolve(Lean.class, u -> new Lean(u.id(), u.name()))
            .with(Group.on("byName", Lean::name)));
    var alone =
        Entity.of("users", Lean.class, Lean::id).atVersion(2).with(Group.on("byName", Lean::name));
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.deploy(alone)))
        .hasMessageContaining("finishing migration first");
    Schema file = Schema.parse(app.last().toJson());
    assertThat(
            fails(
                Reason.MIGRATION_REFUSED,
                () -> app.admin.migrate(MigrationOptions.defaults().finishing(), file)))
        .hasMessageContaining("upgrade steps");

    app.finish();

    assertThat(app.items("users#") + app.items("users#byName#1#")).doesNotContain("123-45");
    fails(
        Reason.INVALID_VALUE,
        () -> app.tool().insert("users", Row.of("id", "x", "ssn", "1", "age", 1)));
    assertThat(app.diff(alone).impact()).isEqualTo(Impact.SAFE);
    assertThat(app.deploy(alone).get(alone, "ada")).contains(new Lean("ada", "Ada"));
  }

  @Test
  void theDiff_saysWhatThePreviousReleaseCannotRead() {
    record Wide(String id, String name, String ssn, long age) {}
    record Inner(int a) {}
    record More(int a, int b) {}
    record Outer(String id, Inner inner) {}
    record Grown(String id, More inner) {}
    var outers = Entity.of("outers", Outer.class, Outer::id);
    app.deploy(USERS, outers);

    SchemaDiff wider =
        app.diff(
            USERS.evolve(Wide.class, u -> new Wide(u.id(), u.name(), u.ssn(), u.age())), outers);
    assertThat(wider.impact()).isEqualTo(Impact.BREAKING);
    assertThat(wider.changes()).singleElement().asString().contains("will fail", "[age]");
    assertThat(app.diff(USERS, outers.evolve(Grown.class, o -> new Grown(o.id(), null))).impact())
        .isEqualTo(Impact.BREAKING);
  }
}
