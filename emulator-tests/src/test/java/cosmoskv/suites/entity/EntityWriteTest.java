package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.BY_EMAIL;
import static cosmoskv.suites.entity.Fixtures.BY_SLUG;
import static cosmoskv.suites.entity.Fixtures.BY_TAG;
import static cosmoskv.suites.entity.Fixtures.BY_TEAM;
import static cosmoskv.suites.entity.Fixtures.DEFAULTS;
import static cosmoskv.suites.entity.Fixtures.NOTES;
import static cosmoskv.suites.entity.Fixtures.SETTINGS;
import static cosmoskv.suites.entity.Fixtures.USERS;
import static cosmoskv.suites.entity.Fixtures.fails;
import static cosmoskv.suites.entity.Fixtures.note;
import static cosmoskv.suites.entity.Fixtures.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Cost;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Subscription;
import cosmoskv.entity.Entity;
import cosmoskv.entity.EntityOp;
import cosmoskv.entity.Stored;
import cosmoskv.suites.backend.Backend;
import cosmoskv.suites.entity.Fixtures.Note;
import cosmoskv.suites.entity.Fixtures.Settings;
import cosmoskv.suites.entity.Fixtures.User;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Backend.class)
class EntityWriteTest extends EntitySuite {
  private record Session(String id, Instant seen) {}

  private static final Entity<Session, String> SESSIONS =
      Entity.of("sessions", Session.class, Session::id)
          .expiring(Session::seen, Duration.ofMinutes(5));

  private final User ada = user("ada", 100);
  private final User bob = user("bob", 0);

  EntityWriteTest(Backend backend) {
    super(backend, USERS, NOTES, SETTINGS, SESSIONS);
  }

  @Test
  void insert_isFoundByKeyAndUniqueValue_andHoldsBoth() {
    Stored<User> stored = db.insert(USERS, ada);

    assertThat(db.getStored(USERS, "ada")).contains(stored);
    assertThat(db.getStored(BY_EMAIL, ada.email())).contains(stored);
    assertThat(db.getAll(USERS, List.of("ada", "missing", "ada")))
        .containsExactly(Optional.of(ada), Optional.empty(), Optional.of(ada));
    assertThat(db.require("users", Key.of("ada")))
        .isEqualTo(Row.of("id", "ada", "email", ada.email(), "team", "red", "credits", 100));
    fails(Reason.ALREADY_EXISTS, () -> db.insert(USERS, new User("ada", "x", "red", 0)));
    fails(Reason.UNIQUE_VIOLATION, () -> db.insert(USERS, new User("x", ada.email(), "red", 0)));
    fails(Reason.NOT_FOUND, () -> db.require(USERS, "x"));
    fails(Reason.NOT_FOUND, () -> db.require(BY_EMAIL, "x"));
    fails(Reason.INVALID_VALUE, () -> db.get(USERS, null));
  }

  @Test
  void nullComponent_leavesThePattern() {
    db.insert(USERS, ada);
    db.put(USERS, new User("ada", null, null, 1));
    db.put(USERS, new User("bob", ada.email(), "red", 2));

    assertThat(db.require(BY_EMAIL, ada.email()).id()).isEqualTo("bob");
    assertThat(db.query(BY_TEAM, "red").stream().map(User::id)).containsExactly("bob");
  }

  @Test
  void getAndUpdate_runsAgainAfterAConflict() {
    db.insert(USERS, ada);
    var runs = new AtomicInteger();

    User result =
        db.getAndUpdate(
            USERS,
            "ada",
            user -> {
              if (runs.incrementAndGet() == 1) {
                CompletableFuture.runAsync(() -> db.put(USERS, ada.plus(10))).join();
              }
              return user.plus(1);
            });

    assertThat(runs).hasValue(2);
    assertThat(result).isEqualTo(ada.plus(11)).isEqualTo(db.require(USERS, "ada"));
  }

  @Test
  void getAndUpdate_refusesANewKeyANullAndAMissingEntity() {
    db.insert(USERS, ada);

    fails(Reason.KEY_CHANGED, () -> db.getAndUpdate(USERS, "ada", user -> bob));
    fails(Reason.INVALID_VALUE, () -> db.getAndUpdate(USERS, "ada", user -> null));
    fails(Reason.NOT_FOUND, () -> db.getAndUpdate(USERS, "bob", user -> user));
    assertThat(db.query(USERS).stream()).containsExactly(ada);
  }

  @Test
  void unchangedValue_writesNothing_butAChangeInPlaceCounts() {
    Stored<Note> stored = db.insert(NOTES, note(1, "a", "b", "c"));
    var reordered = new LinkedHashSet<>(List.of("c", "a", "b"));

    db.getAndUpdate(NOTES, "n1", n -> new Note("n1", "slug-1", "inbox", 1, reordered));
    assertThat(db.getStored(NOTES, "n1")).contains(stored);

    db.getAndUpdate(
        NOTES,
        "n1",
        n -> {
          n.tags().remove("b");
          return n;
        });
    assertThat(db.require(NOTES, "n1")).isEqualTo(note(1, "a", "c"));
  }

  @Test
  void update_isGuardedByWhatWasRead() {
    Stored<User> first = db.insert(USERS, ada);
    db.update(USERS, db.update(USERS, first, ada.plus(1)), ada.plus(2));

    fails(Reason.CONFLICT, () -> db.update(USERS, first, ada.plus(3)));
    fails(Reason.CONFLICT, () -> db.update(USERS, first, ada));
    assertThat(db.require(USERS, "ada")).isEqualTo(ada.plus(2));
  }

  @Test
  void delete_removesTheRow() {
    db.insert(USERS, ada);

    assertThat(db.delete(USERS, "ada")).isTrue();
    assertThat(db.delete(USERS, "ada")).isFalse();
    assertThat(db.getStored(USERS, "ada")).isEmpty();
    fails(Reason.NOT_FOUND, () -> db.restore(USERS, "ada"));
  }

  @Test
  void tombstone_keepsItsKeyAndGroups_andFreesItsUniqueValues() {
    db.insert(NOTES, note(1, "a"));

    assertThat(db.delete(NOTES, "n1")).isTrue();

    assertThat(db.delete(NOTES, "n1")).isFalse();
    assertThat(db.get(NOTES, "n1")).isEmpty();
    assertThat(db.getAll(NOTES, List.of("n1"))).containsExactly(Optional.empty());
    assertThat(db.getStored(BY_SLUG, "slug-1")).isEmpty();
    assertThat(db.query(BY_TAG, "a").stream()).isEmpty();
    Stored<Note> tombstone = db.getStored(NOTES, "n1").orElseThrow();
    assertThat(tombstone.deleted()).isTrue();
    assertThat(tombstone.value()).isEqualTo(note(1, "a"));
    assertThat(db.query(BY_TAG, "a").stored().stream()).containsExactly(tombstone);
    fails(Reason.ALREADY_EXISTS, () -> db.insert(NOTES, note(1)));
    fails(Reason.NOT_FOUND, () -> db.getAndUpdate(NOTES, "n1", n -> n));
    fails(Reason.NOT_FOUND, () -> db.update(NOTES, tombstone, note(1)));

    db.insert(NOTES, new Note("n2", "slug-1", "inbox", 2, Set.of()));
    fails(Reason.UNIQUE_VIOLATION, () -> db.restore(NOTES, "n1"));
    db.delete(NOTES, "n2");
    assertThat(db.restore(NOTES, "n1")).isEqualTo(note(1, "a"));
    assertThat(db.get(BY_SLUG, "slug-1")).contains(note(1, "a"));
    db.put(NOTES, note(2));
    assertThat(db.get(NOTES, "n2")).contains(note(2));
  }

  @Test
  void removingForGood_takesTheConfirmation() {
    db.transact(NOTES.insertOp(note(1)), NOTES.insertOp(note(2)), USERS.insertOp(ada));
    db.delete(NOTES, "n1");

    fails(Reason.CONDITION_FAILED, () -> db.hardDelete(NOTES, "n1", "yes"));
    fails(Reason.CONDITION_FAILED, () -> db.dangerouslyRemoveAllItems(NOTES, "yes"));
    assertThat(db.hardDelete(NOTES, "n1", Database.CONFIRMATION)).isTrue();
    assertThat(db.dangerouslyRemoveAllItems(NOTES, Database.CONFIRMATION)).isEqualTo(1);
    assertThat(db.query(NOTES).stored().stream()).isEmpty();
    assertThat(db.get(USERS, "ada")).contains(ada);
  }

  @Test
  void singleton_givesItsDefaultUntilWritten() {
    db.get(SETTINGS).admins().add("intruder");
    db.getAndUpdate(SETTINGS, same -> same);
    assertThat(db.get(SETTINGS)).isEqualTo(DEFAULTS);
    assertThat(db.stream(Query.of("settings"))).isEmpty();

    db.getAndUpdate(SETTINGS, old -> new Settings(old.theme(), List.of("ada")));
    assertThat(db.get(SETTINGS)).isEqualTo(new Settings("light", List.of("ada")));
    db.put(SETTINGS, new Settings("dark", List.of()));
    db.transact(SETTINGS.checkOp(s -> s.theme().equals("dark")), USERS.insertOp(ada));
    db.reset(SETTINGS);
    assertThat(db.get(SETTINGS)).isEqualTo(DEFAULTS);
    fails(
        Reason.CONDITION_FAILED,
        () -> db.transact(SETTINGS.checkOp(s -> s.theme().equals("dark"))));
  }

  @Test
  void retention_countsFromAnInstant() {
    db.insert(SESSIONS, new Session("a", time.instant()));
    db.insert(SESSIONS, new Session("never", null));
    db.insert(SESSIONS, new Session("max", Instant.MAX));

    time.advance(Duration.ofMinutes(5).minusMillis(1));
    assertThat(db.get(SESSIONS, "a")).isPresent();
    time.advance(Duration.ofMillis(1));
    assertThat(db.query(SESSIONS).stream().map(Session::id)).containsExactly("max", "never");
  }

  @Test
  void transaction_seesItsOwnWrites_andWritesNothingIfItThrows() {
    assertThatThrownBy(
            () ->
                db.useTransaction(
                    tx -> {
                      tx.insert(NOTES, note(1));
                      assertThat(tx.require(BY_SLUG, "slug-1")).isEqualTo(note(1));
                      tx.delete(NOTES, "n1");
                      assertThat(tx.get(BY_SLUG, "slug-1")).isEmpty();
                      assertThat(tx.restore(NOTES, "n1")).isEqualTo(note(1));
                      throw new IllegalStateException("stop");
                    }))
        .hasMessage("stop");

    assertThat(db.getStored(NOTES, "n1")).isEmpty();
  }

  @Test
  void transact_readsEachTableOnce_andAppliesAll() {
    Stored<User> read = db.insert(USERS, ada);
    db.transact(USERS.insertOp(bob), USERS.insertOp(user("cy", 5)), NOTES.insertOp(note(1)));

    Cost cost =
        db.costOf(
            () ->
                db.transact(
                    USERS.unchangedOp(read),
                    USERS.getAndUpdateOp("bob", user -> user.plus(7)),
                    USERS.checkOp("cy", user -> user.credits() == 5),
                    USERS.absentOp("dee"),
                    NOTES.deleteOp("n1")));

    assertThat(cost.requests()).isEqualTo(3);
    assertThat(db.require(USERS, "bob")).isEqualTo(bob.plus(7));
    db.transact(NOTES.restoreOp("n1"), USERS.existsOp("ada"));
    assertThat(db.get(NOTES, "n1")).isPresent();
  }

  @Test
  void transact_namesTheFailedOp_alsoFromTheCommit() {
    Stored<User> stale = db.insert(USERS, ada);
    db.getAndUpdate(USERS, "ada", user -> user.plus(1));
    db.insert(USERS, bob);
    db.insert(USERS, user("cy", 0));
    Map<EntityOp<?>, Reason> cases = new LinkedHashMap<>();
    cases.put(USERS.insertOp(new User("ada", "new", "red", 0)), Reason.ALREADY_EXISTS);
    cases.put(USERS.insertOp(new User("x", ada.email(), "red", 0)), Reason.UNIQUE_VIOLATION);
    cases.put(USERS.putOp(new User("cy", ada.email(), "red", 0)), Reason.UNIQUE_VIOLATION);
    cases.put(USERS.insertOp(new User("x", "\uD800", "red", 0)), Reason.INVALID_VALUE);
    cases.put(USERS.getAndUpdateOp("ada", user -> bob), Reason.KEY_CHANGED);
    cases.put(USERS.getAndUpdateOp("\uD800", user -> user), Reason.INVALID_VALUE);
    cases.put(USERS.deleteOp("x"), Reason.NOT_FOUND);
    cases.put(USERS.unchangedOp(stale), Reason.CONDITION_FAILED);
    cases.put(USERS.existsOp("x"), Reason.CONDITION_FAILED);
    cases.put(USERS.absentOp("ada"), Reason.CONDITION_FAILED);
    cases.put(USERS.checkOp("ada", user -> false), Reason.CONDITION_FAILED);
    cases.put(
        NOTES.insertOp(
            note(2, IntStream.range(0, 60).mapToObj(i -> "t" + i).toArray(String[]::new))),
        Reason.TOO_LARGE);

    cases.forEach(
        (op, reason) -> {
          DatabaseException e =
              fails(
                  reason,
                  () ->
                      db.transact(
                          NOTES.insertOp(note(1)),
                          op,
                          USERS.getAndUpdateOp("bob", user -> user.plus(1))));
          assertThat(e.operation()).as(e.getMessage()).hasValue(1);
          assertThat(e).hasMessageStartingWith("Op 1 (" + op + ") failed.");
        });

    assertThat(db.getStored(NOTES, "n1")).isEmpty();
    assertThat(db.require(USERS, "bob")).isEqualTo(bob);
  }

  @Test
  void transact_refusesBadListsBeforeAnyRequest() {
    var elsewhere = Entity.of("elsewhere", User.class, User::id);
    List<EntityOp<Boolean>> many =
        IntStream.range(0, 101).mapToObj(i -> USERS.existsOp("u" + i)).toList();
    db.insert(USERS, ada);

    Cost cost =
        db.costOf(
            () -> {
              fails(Reason.TOO_LARGE, () -> db.transact(many));
              assertThat(
                      fails(
                              Reason.DUPLICATE_TARGET,
                              () -> db.transact(USERS.existsOp("ada"), USERS.putOp(ada)))
                          .operation())
                  .hasValue(1);
            });

    assertThat(cost.requests()).isZero();
    var foreign =
        fails(
            Reason.UNKNOWN_TABLE, () -> db.transact(USERS.insertOp(bob), elsewhere.insertOp(ada)));
    assertThat(foreign.operation()).hasValue(1);
    assertThat(db.get(USERS, "bob")).isEmpty();
  }

  @Test
  @SuppressWarnings("try")
  void listeners_hearEachCommittedWrite_andNothingElse() {
    List<String> heard = new ArrayList<>();
    try (Subscription ignored =
        db.onChange(
            NOTES,
            change -> {
              heard.add(
                  change.stored().value().id() + " " + change.deleted() + " " + change.removed());
              throw new IllegalStateException();
            })) {
      db.transact(NOTES.insertOp(note(1)), NOTES.absentOp("n2"), USERS.insertOp(ada));
      fails(Reason.ALREADY_EXISTS, () -> db.transact(NOTES.insertOp(note(3)), USERS.insertOp(ada)));
      db.getAndUpdate(NOTES, "n1", same -> same);
      db.delete(NOTES, "n1");
      db.hardDelete(NOTES, "n1", Database.CONFIRMATION);
    }
    db.insert(NOTES, note(4));

    assertThat(heard).containsExactly("n1 false false", "n1 true false", "n1 true true");
  }

  @Test
  void eachOperation_costsWhatItsRowOperationDoes() {
    Database rows = db.partition(db.partitionName() + "-rows");
    Key key = Key.of("ada");
    Row row = Row.of("id", "ada", "email", ada.email(), "team", "red", "credits", 100);
    Query red = Query.of("users", "byTeam", "red").from(1);
    for (Database each : List.of(db, rows)) {
      each.transact(IntStream.range(0, 5).mapToObj(i -> USERS.insertOp(user("u" + i, i))).toList());
    }

    assertSameCost(() -> db.insert(USERS, ada), () -> rows.insert("users", row));
    assertSameCost(() -> db.get(USERS, "ada"), () -> rows.get("users", key));
    assertSameCost(
        () -> db.get(BY_EMAIL, ada.email()),
        () -> rows.lookup("users", "byEmail", Key.of(ada.email())));
    assertSameCost(
        () -> db.getAndUpdate(USERS, "ada", user -> user.plus(1)),
        () -> rows.update("users", key, Row.of("credits", 101)));
    assertSameCost(() -> db.put(USERS, ada), () -> rows.put("users", row));
    assertSameCost(
        () -> db.update(USERS, db.getStored(USERS, "ada").orElseThrow(), ada.plus(2)),
        () -> rows.update(rows.require("users", key), Row.of("credits", 102)));
    assertSameCost(
        () -> db.query(BY_TEAM, "red").atLeast(1L).limit(2).page(), () -> rows.page(red.limit(2)));
    assertSameCost(
        () -> db.query(BY_TEAM, "red").atLeast(1L).stream().forEach(user -> {}),
        () -> rows.stream(red).forEach(user -> {}));
    assertSameCost(() -> db.delete(USERS, "ada"), () -> rows.delete("users", key));
  }

  private void assertSameCost(Runnable entity, Runnable row) {
    Cost expected = db.costOf(row);
    assertThat(expected.requests()).isPositive();
    assertThat(db.costOf(entity))
        .extracting(Cost::requests, Cost::itemsRead, Cost::itemsWritten)
        .containsExactly(expected.requests(), expected.itemsRead(), expected.itemsWritten());
  }
}
