package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.admin.Progress;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Singleton;
import cosmoskv.entity.Unique;
import cosmoskv.schema.Schema;
import cosmoskv.schema.TableSource;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.ManualEnvironment;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Releases of one application that run side by side. */
@ParameterizedClass
@EnumSource(Backend.class)
class EntityVersionTest {
  record V1(String id, String email, int score) {}

  record V2(String id, String email, long score, String domain) {
    static V2 from(V1 old) {
      return new V2(old.id, old.email, old.score, old.email.substring(old.email.indexOf('@') + 1));
    }
  }

  /** Renames one component and retypes another. */
  record V3(String id, String address, BigDecimal score, String domain) {
    static V3 from(V2 old) {
      return new V3(old.id, old.email, BigDecimal.valueOf(old.score), old.domain);
    }
  }

  private static final Entity<V1, String> FIRST = Entity.of("people", V1.class, V1::id);
  private static final Entity<V2, String> SECOND = FIRST.evolve(V2.class, V2::from);
  private static final Entity<V3, String> THIRD = SECOND.evolve(V3.class, V3::from);
  private static final V1 ADA = new V1("ada", "Ada@a.example", 1);

  private final ManualEnvironment time = new ManualEnvironment(1);
  private final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(time);
  private final Backend.Site site;
  private final Admin admin;
  private final List<Database> opened = new ArrayList<>();

  EntityVersionTest(Backend backend) {
    site = backend.site();
    admin = Admin.on(site.adapter(time), options);
  }

  @AfterEach
  void close() {
    opened.forEach(Database::close);
    admin.close();
  }

  private Database deploy(int version, TableSource... entities) {
    Schema schema = Schema.of("app", version, entities);
    admin.migrate(
        MigrationOptions.defaults().allowingLoss("people.email", "people.score", "people:byEmail"),
        schema);
    opened.add(Database.open(site.adapter(time), options, schema));
    return opened.get(opened.size() - 1);
  }

  private static StoredRow stored(Database db) {
    return db.require("people", Key.of("ada"));
  }

  @Test
  void oldRows_areUpgradedOnRead_andStoredSoAtTheirNextChange() {
    deploy(1, FIRST).insert(FIRST, ADA);
    Database db = deploy(2, THIRD);

    assertThat(db.getAndUpdate(THIRD, "ada", same -> same)).isEqualTo(V3.from(V2.from(ADA)));
    assertThat(stored(db)).isEqualTo(Row.of("id", "ada", "email", ADA.email(), "score", 1));

    V3 changed =
        db.getAndUpdate(THIRD, "ada", p -> new V3("ada", p.address(), BigDecimal.TEN, p.domain()));
    assertThat(db.get(THIRD, "ada")).contains(changed);
    assertThat(stored(db).asMap())
        .containsEntry("@version", 3L)
        .containsEntry("email", null)
        .containsEntry("address", ADA.email())
        .containsEntry("score.v3", "10");
  }

  @Test
  void olderRelease_keepsNewerFieldsAndVersion_orRefuses() {
    Database old = deploy(1, FIRST);
    old.insert(FIRST, new V1("warm", "w@w", 0));
    Database next = deploy(2, SECOND);
    next.insert(SECOND, new V2("ada", "a@a", 1, "not derived"));

    old.getAndUpdate(FIRST, "ada", p -> new V1("ada", p.email(), 2));
    assertThat(next.get(SECOND, "ada")).contains(new V2("ada", "a@a", 2, "not derived"));
    old.put(FIRST, new V1("ada", "b@b", 2));
    assertThat(next.get(SECOND, "ada")).contains(new V2("ada", "b@b", 2, "b"));

    next.put(SECOND, new V2("ada", "b@b", 1L << 40, "x"));
    fails(Reason.CANNOT_DECODE, () -> old.get(FIRST, "ada"));

    var renamed = new V3("ada", "c@c", BigDecimal.ONE, "x");
    Database last = deploy(3, THIRD);
    last.put(THIRD, renamed);
    assertThat(fails(Reason.CANNOT_DECODE, () -> next.get(SECOND, "ada")))
        .hasMessageContaining("of version 3");
    fails(Reason.CANNOT_DECODE, () -> old.put(FIRST, ADA));
    assertThat(last.get(THIRD, "ada")).contains(renamed);
  }

  @Test
  void patternOnANewComponent_takesTwoDeploys_andMissesNoRow() {
    var byDomain = Group.on("byDomain", V2::domain);
    var indexed = SECOND.with(byDomain);
    Database old = deploy(1, FIRST);
    String stamp = old.insert(FIRST, ADA).stamp();
    old.partition("tenant").insert(FIRST, ADA);

    assertThat(fails(Reason.MIGRATION_REFUSED, () -> deploy(2, indexed)))
        .hasMessageContaining("two deploys");
    Database second = deploy(2, SECOND);
    Schema file = Schema.parse(Schema.of("app", 3, indexed).toJson());
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> admin.migrate(file)))
        .hasMessageContaining("upgrade steps");
    Database third = deploy(3, indexed);
    second.insert(SECOND, new V2("bob", "", 0, "a.example"));

    assertThat(third.query(byDomain, "a.example").stream().map(V2::id))
        .containsExactly("ada", "bob");
    assertThat(third.partition("tenant").query(byDomain, "a.example").stream())
        .containsExactly(V2.from(ADA));
    assertThat(third.getStored(indexed, "ada").orElseThrow().stamp()).isEqualTo(stamp);
  }

  @Test
  void stepThatChangesIndexedValues_isRefusedUntilThePatternFollowsIt() {
    var lowered =
        FIRST.evolve(V1.class, p -> new V1(p.id(), p.email().toLowerCase(Locale.ROOT), p.score()));
    var byEmail = Unique.on("byEmail", V1::email);
    Database old = deploy(1, FIRST.with(Unique.on("byEmail", V1::email)));
    old.insert(FIRST, ADA);

    assertThat(fails(Reason.MIGRATION_REFUSED, () -> deploy(2, lowered.with(byEmail))))
        .hasMessageContainingAll("[ada]", "two deploys");
    assertThat(old.get(FIRST, "ada")).contains(ADA);

    deploy(2, lowered);
    assertThat(deploy(3, lowered.with(byEmail)).get(byEmail, "ada@a.example")).isPresent();
  }

  @Test
  void failedMigration_leavesRowsAsTheRunningReleaseWroteThem() {
    Database old = deploy(1, FIRST);
    old.insert(FIRST, ADA);
    old.insert(FIRST, new V1("bob", "b@b", 1));
    record Renamed(String id, String address, int score) {}
    var renamed = FIRST.evolve(Renamed.class, p -> new Renamed(p.id(), p.email(), p.score()));

    fails(
        Reason.UNIQUE_VIOLATION,
        () -> deploy(2, renamed.with(Unique.on("byScore", Renamed::score))));
    assertThat(old.get(FIRST, "ada")).contains(ADA);

    var byScore = Group.on("byScore", Renamed::score);
    assertThat(deploy(2, renamed.with(byScore)).query(byScore, 1).stream()).hasSize(2);
    assertThat(old.get(FIRST, "ada")).contains(ADA);
  }

  @Test
  void retentionOnADerivedComponent_reachesOldRows() {
    record Dated(String id, Instant joined) {}
    var dated = FIRST.evolve(Dated.class, p -> new Dated(p.id(), ManualEnvironment.START));
    deploy(1, FIRST).insert(FIRST, ADA);
    Database db = deploy(2, dated);

    admin.migrate(
        MigrationOptions.defaults().allowingLoss("people:retention"),
        Schema.of("app", 3, dated.expiring(Dated::joined, Duration.ofDays(1))));

    assertThat(db.get(dated, "ada")).isPresent();
    time.advance(Duration.ofDays(1));
    assertThat(db.get(dated, "ada")).isEmpty();
  }

  @Test
  void badSteps_failTheRead_andSingletonsEvolveWithTheirDefault() {
    var single = Singleton.of("single", V1.class, ADA);
    Database old = deploy(1, FIRST, single);
    old.insert(FIRST, ADA);
    old.put(single, new V1("x", "x@y", 0));
    var evolved = single.evolve(V2.class, V2::from);
    Database db = deploy(2, SECOND, evolved);

    assertThat(db.get(evolved).domain()).isEqualTo("y");
    assertThat(db.partition("other").get(evolved)).isEqualTo(V2.from(ADA));
    fails(Reason.CANNOT_DECODE, () -> db.get(FIRST.evolve(V2.class, p -> null), "ada"));
    assertThat(
            fails(
                Reason.CANNOT_DECODE,
                () -> db.get(FIRST.evolve(V2.class, p -> new V2("new", "", 0, "")), "ada")))
        .hasMessageContaining("changes the key");
  }

  @Test
  void putOverATombstone_byAnOlderRelease_inheritsNothing() {
    Database old = deploy(1, FIRST.softDeleting());
    Database next = deploy(2, SECOND.softDeleting());
    next.insert(SECOND, new V2("ada", "gone@gone", 9, "secret"));
    next.delete(SECOND.softDeleting(), "ada");

    old.put(FIRST.softDeleting(), ADA);

    assertThat(next.get(SECOND, "ada")).contains(V2.from(ADA));
  }

  @Test
  void releaseThatCannotDeriveAPatternsComponent_isKeptOut() {
    Database old = deploy(1, FIRST);
    deploy(2, SECOND);
    old.insert(FIRST, ADA);
    deploy(3, SECOND.with(Unique.on("byDomain", V2::domain)));

    fails(Reason.MIGRATION_REQUIRED, () -> old.insert(FIRST, new V1("bob", "Bob@a.example", 1)));
  }

  @Test
  void retentionOnANewComponent_takesTwoDeploysAndTheSteps_soNoRowEscapesIt() {
    record Seen(String id, String email, int score, Instant at) {}
    Instant now = ManualEnvironment.START;
    var seen = FIRST.evolve(Seen.class, p -> new Seen(p.id(), p.email(), p.score(), now));
    var expiring = seen.expiring(Seen::at, Duration.ofDays(1));
    var loss = MigrationOptions.defaults().allowingLoss("people:retention");
    Database old = deploy(1, FIRST);
    old.insert(FIRST, ADA);

    assertThat(
            fails(
                Reason.MIGRATION_REFUSED, () -> admin.migrate(loss, Schema.of("app", 2, expiring))))
        .hasMessageContaining("two deploys");
    deploy(2, seen);
    Schema third = Schema.of("app", 3, expiring);
    Schema file = Schema.parse(third.toJson());
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> admin.migrate(loss, file)))
        .hasMessageContaining("upgrade steps");
    Admin stopping =
        admin.withProgress(
            progress -> {
              if (progress.stage() == Progress.Stage.REWRITING) {
                throw new IllegalStateException("stopped");
              }
            });
    assertThatIllegalStateException().isThrownBy(() -> stopping.migrate(loss, third));
    // The one row was upgraded before the migration stopped, so the rest needs no steps.
    admin.migrate(loss, file);
    assertThat(stored(deploy(3, expiring)).expiresAt())
        .isEqualTo(now.plus(Duration.ofDays(1)).toEpochMilli());

    fails(Reason.MIGRATION_REQUIRED, () -> old.insert(FIRST, new V1("bob", "", 1)));
  }
}
