package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Unique;
import cosmoskv.schema.Schema;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What older releases, the row API and tools write, as the newest release reads it. */
class DerivedComponentTest {
  record V1(String id, String email, String name) {}

  record V2(String id, String email, String name, String emailKey, String title) {}

  record V3(String id, String email, String emailKey, String title) {}

  private static final Entity<V1, String> FIRST = Entity.of("users", V1.class, V1::id);
  private static final Entity<V2, String> SECOND =
      FIRST.evolve(
          V2.class,
          u -> new V2(u.id(), u.email(), u.name(), u.email().toLowerCase(Locale.ROOT), u.name()));
  private static final V2 BOB = new V2("bob", "Bob@x", "old", "bob@x", "Dr");

  private final Releases app = new Releases();
  private final Database first = app.deploy(FIRST);
  private final Database second = app.deploy(SECOND);
  private final Unique<V2, String> byKey = Unique.on("byKey", V2::emailKey);

  @Test
  void anOlderReleasesWrite_outlivesTheComponentThatItWasMadeIn() {
    second.insert(SECOND, BOB);
    first.getAndUpdate(FIRST, "bob", u -> new V1("bob", u.email(), "NEW"));

    var third = SECOND.evolve(V3.class, u -> new V3(u.id(), u.email(), u.emailKey(), u.title()));

    assertThat(app.deploy(List.of("users.name"), third).require(third, "bob").title())
        .isEqualTo("NEW");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderReleasesChange_isDerivedAgain_andIndexed(boolean throughRows) {
    second.insert(SECOND, BOB);
    if (throughRows) {
      first.put("users", Row.of("id", "bob", "email", "Robert@x", "name", "old"));
    } else {
      first.put(FIRST, new V1("bob", "Robert@x", "old"));
    }
    assertThat(second.get(SECOND, "bob"))
        .contains(new V2("bob", "Robert@x", "old", "robert@x", "Dr"));

    Database third = app.deploy(SECOND.with(byKey));

    assertThat(third.get(byKey, "robert@x")).isPresent();
    fails(Reason.UNIQUE_VIOLATION, () -> third.insert(SECOND, new V2("x", "", "", "robert@x", "")));
    fails(Reason.MIGRATION_REQUIRED, () -> first.get(FIRST, "bob"));
    assertThat(app.admin.check().findings()).isEmpty();
  }

  @Test
  void theNewerRelease_canSetADerivedComponentBackToItsStoredValue() {
    second.insert(SECOND, BOB);
    first.put(FIRST, new V1("bob", "Robert@x", "old"));

    second.put(SECOND, new V2("bob", "Robert@x", "old", "bob@x", "Dr"));

    assertThat(second.require(SECOND, "bob").emailKey()).isEqualTo("bob@x");
  }

  @Test
  void anInsertThatLandsAfterTheBuild_isReported_untilARepairHasTheSteps() {
    FaultyStore slow = app.connect().next(Fault.COMMIT_LATE);
    fails(
        Reason.OUTCOME_UNKNOWN,
        () ->
            app.open(slow, Schema.of("app", 1, FIRST)).insert(FIRST, new V1("late", "Late@x", "")));
    Database third = app.deploy(SECOND.with(byKey));
    slow.deliverLate();

    assertThat(app.admin.repair().sound()).isFalse();
    assertThat(app.admin.check().findings())
        .singleElement()
        .asString()
        .startsWith("not upgraded: row [late]");
    assertThat(app.admin.repair(app.last()).sound()).isTrue();

    assertThat(third.get(byKey, "late@x")).isPresent();
    assertThat(app.admin.check().findings()).isEmpty();
  }

  @Test
  void aToolsRows_areOfTheOldestVersionThatHasTheirValues() {
    Database tool = app.tool();
    tool.insert("users", Row.of("id", "a", "email", "A@x", "name", "n"));
    tool.insert("users", Row.of("id", "b", "email", "B@x", "emailKey", "given"));

    assertThat(second.query(SECOND).stream())
        .containsExactly(
            new V2("a", "A@x", "n", "a@x", "n"), new V2("b", "B@x", null, "given", null));
    assertThat(
            fails(
                Reason.INVALID_VALUE,
                () -> tool.update("users", Key.of("a"), Row.of("title", "Dr"))))
        .hasMessageContaining("finishing migration");
    second.update("users", Key.of("a"), Row.of("title", "Dr"));
    assertThat(second.get(SECOND, "a")).contains(new V2("a", "A@x", "n", "a@x", "Dr"));
  }

  @Test
  void aStep_leavesAnIndexedComponentAsAnOlderReleaseWroteIt() {
    var byEmail = Unique.on("byEmail", V1::email);
    var lowered =
        FIRST
            .evolve(V1.class, u -> new V1(u.id(), u.email().toLowerCase(Locale.ROOT), u.name()))
            .with(byEmail);
    var own = new Releases();
    Database old = own.deploy(FIRST.with(Unique.on("byEmail", V1::email)));
    Database next = own.deploy(lowered);

    old.insert(FIRST, new V1("bob", "Bob@x", ""));

    assertThat(next.get(byEmail, next.require(lowered, "bob").email())).isPresent();
  }

  @Test
  void aRowInTheShapeOfAVersionThatIsGivenUp_isUpgradedOrRefused() {
    Database third = app.deploy(SECOND.with(byKey));
    Row old = Row.of("id", "a", "email", "A@x");

    fails(Reason.INVALID_VALUE, () -> app.tool().insert("users", old));
    fails(
        Reason.INVALID_VALUE,
        () -> app.tool().insert("users", old.with(Row.of("emailKey", null, "@version", null))));
    third.insert("users", old);

    assertThat(third.get(byKey, "a@x")).isPresent();
  }

  @Test
  void theRowApi_canSetADerivedColumnBackToItsStoredValue() {
    second.insert(SECOND, BOB);
    first.put(FIRST, new V1("bob", "Robert@x", "old"));

    second.update("users", Key.of("bob"), Row.of("emailKey", "bob@x"));

    assertThat(second.require(SECOND, "bob").emailKey()).isEqualTo("bob@x");
  }

  @Test
  void aStepThatFailsOnARow_stopsFinishingBeforeAnyoneIsRefused_andTheRowCanBeCorrected() {
    List.of("a", "b").forEach(id -> first.insert(FIRST, new V1(id, null, "")));

    assertThat(fails(Reason.MIGRATION_REFUSED, app::finish)).hasMessageContaining("row [a]");

    assertThat(app.open(app.connect(), Schema.of("app", 1, FIRST)).get(FIRST, "a")).isPresent();
    second.update("users", Key.of("a"), Row.of("email", "A@x"));
    second.put(SECOND, new V2("b", "", "", "", ""));
    app.finish();
    assertThat(second.require(SECOND, "a").emailKey()).isEqualTo("a@x");
  }

  @Test
  void valuesThatTheStepNeverHadToTake_leaveTheRowReadable() {
    second.insert(SECOND, new V2("bob", null, "old", "hand", "Dr"));

    first.put(FIRST, new V1("bob", null, "new"));
    assertThat(second.require(SECOND, "bob").emailKey()).isEqualTo("hand");
    first.put(FIRST, new V1("bob", "Ok@y", "new"));
    assertThat(second.require(SECOND, "bob").emailKey()).isEqualTo("ok@y");
  }

  enum Wide {
    A,
    B
  }

  enum Narrow {
    A
  }

  record Old(String id, Wide state, int n, long views) {}

  record New(String id, Narrow state, long n, long views, boolean hot) {}

  @Test
  void narrowedWidenedAndCountedComponents_goThroughTheStepToo() {
    var olds = Entity.of("posts", Old.class, Old::id).counting(Old::views);
    var news =
        olds.evolve(New.class, p -> new New(p.id(), Narrow.A, p.n(), p.views(), p.views() > 10));
    var own = new Releases();
    Database old = own.deploy(olds);
    Database next = own.deploy(news);
    next.insert(news, new New("a", Narrow.A, 1, 0, false));

    old.put(olds, new Old("a", Wide.B, 1, 0));
    old.increment(olds, "a", Old::views, 10);
    old.increment("posts", Key.of("a"), "views", 10);

    assertThat(next.get(news, "a")).contains(new New("a", Narrow.A, 1, 20, true));
    assertThat(own.admin.check().findings()).isEmpty();
    next.insert("posts", Row.of("id", "b", "n", 1L << 42, "hot", false));
    assertThat(next.require(news, "b").n()).isEqualTo(1L << 42);
  }

  @Test
  void aBackup_keepsWhatIsPending(@TempDir Path folder) {
    second.insert(SECOND, BOB);
    first.put(FIRST, new V1("bob", "Robert@x", "old"));
    var copy = new Releases();

    app.admin.backup(folder.resolve("b"));
    copy.admin.restore(folder.resolve("b"));

    assertThat(copy.open(copy.connect(), app.last()).require(SECOND, "bob").emailKey())
        .isEqualTo("robert@x");
  }
}
