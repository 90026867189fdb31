package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Transaction;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Stored;
import cosmoskv.testkit.Fault;
import cosmoskv.testkit.FaultyStore;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counters, stamps from clients, kept results, leading components, and records with a twist. */
class EntityGapsTest {
  record Post(String blog, long number, String title, long views) {}

  record PostKey(String blog, long number) {}

  private static final Entity<Post, PostKey> POSTS = Entity.of("posts", Post.class, PostKey.class);
  private static final PostKey ONE = new PostKey("a", 1);

  private final Releases app = new Releases();

  @Test
  void aCounter_isIncrementedInOneRequest_andAnyLongByReading() {
    Database old = app.deploy(POSTS);
    old.insert(POSTS, new Post("a", 1, "t", 0));
    old.increment(POSTS, ONE, Post::views, 2);
    fails(Reason.COUNTER_OVERFLOW, () -> old.increment(POSTS, ONE, Post::views, Long.MAX_VALUE));
    var counting = POSTS.counting(Post::views);
    Database db = app.deploy(counting);
    db.increment(counting, ONE, Post::views, 1);

    assertThat(db.costOf(() -> db.increment(counting, ONE, Post::views, 4)).requests()).isOne();

    assertThat(old.require(POSTS, ONE).views()).isEqualTo(7);
    fails(Reason.NOT_FOUND, () -> db.increment(counting, new PostKey("a", 2), Post::views, 1));
  }

  @Test
  void aTombstone_isNotIncremented() {
    var posts = POSTS.counting(Post::views).softDeleting();
    Database db = app.deploy(posts);
    db.insert(posts, new Post("a", 1, "t", 0));
    db.delete(posts, ONE);

    fails(Reason.NOT_FOUND, () -> db.increment(posts, ONE, Post::views, 1));
  }

  @Test
  void aStampFromAClient_guardsAnUpdateAndADelete() {
    Database db = app.deploy(POSTS);
    String first = db.insert(POSTS, new Post("a", 1, "t", 0)).stamp();
    assertThat(db.update(POSTS, ONE, first, same -> same).stamp()).isEqualTo(first);

    Stored<Post> second = db.update(POSTS, ONE, first, post -> new Post("a", 1, "new", 0));

    assertThat(db.getStored(POSTS, ONE)).contains(second);
    fails(Reason.CONDITION_FAILED, () -> db.update(POSTS, ONE, first, same -> same));
    fails(Reason.CONDITION_FAILED, () -> db.delete(POSTS, ONE, first));
    db.delete(POSTS, ONE, second.stamp());
    fails(Reason.NOT_FOUND, () -> db.delete(POSTS, ONE, second.stamp()));
  }

  @ParameterizedTest
  @EnumSource(names = {"DROP_REPLY", "COMMIT_LATE", "FAIL_BEFORE_COMMIT"})
  void eachRepeat_getsTheResultOfTheAttemptThatCommitted(Fault fault) {
    app.deploy(POSTS);
    FaultyStore store = app.connect().next(fault).next(Fault.FAIL_BEFORE_COMMIT, 5);
    Database db = app.open(store, app.last());
    var numbers = new AtomicLong();
    Function<Transaction, PostKey> post =
        tx -> {
          store.deliverLate();
          tx.insert(POSTS, new Post("a", numbers.incrementAndGet(), "", 0));
          return new PostKey("a", numbers.get());
        };

    PostKey key = db.transactionOnce("k", PostKey.class, post);

    assertThat(db.transactionOnce("k", PostKey.class, post)).isEqualTo(key);
    assertThat(db.query(POSTS).stream().map(Post::number)).containsExactly(key.number());
  }

  @Test
  void aResultThatIsLargeOrMissing_isRefused() {
    Database db = app.deploy(POSTS);
    db.transactionOnce("plain", tx -> {});

    fails(Reason.CONDITION_FAILED, () -> db.transactionOnce("plain", long.class, tx -> 1L));
    fails(
        Reason.INVALID_VALUE, () -> db.transactionOnce("k", String.class, tx -> "x".repeat(5_000)));
    assertThat(db.transactionOnce("k", long.class, tx -> 7L)).isEqualTo(7);
  }

  @Test
  void leadingComponents_chooseARange_andSortsChain() {
    var ranked = Group.all("ranked", Post.class).sortedBy(Post::title).sortedBy(Post::views);
    Database db = app.deploy(POSTS.with(ranked));
    List<Post> posts =
        List.of(new Post("a", 1, "y", 1), new Post("a", 2, "x", 9), new Post("ab", 1, "x", 5));
    posts.forEach(post -> db.insert(POSTS, post));

    assertThat(db.query(POSTS).beginsWith("a").stream())
        .containsExactly(posts.get(0), posts.get(1));
    assertThat(db.query(ranked).stream().map(Post::views)).containsExactly(5L, 9L, 1L);
    assertThat(db.query(ranked).beginsWith("x").descending().stream().map(Post::views))
        .containsExactly(9L, 5L);
    fails(Reason.INVALID_QUERY, () -> db.query(ranked).atLeast(5L));
    fails(Reason.INVALID_QUERY, () -> db.query(POSTS).beginsWith(1));
  }

  sealed interface Edit<T> {}

  record Replace<T>(T value) implements Edit<T> {}

  record Append<X>(X element) implements Edit<List<X>> {}

  @Test
  void aVariantThatTheDeclaredTypeRulesOut_isNoObstacle() {
    record Patch(String id, Edit<Integer> count, Edit<List<String>> tags) {}
    var patches = Entity.of("patches", Patch.class, Patch::id);
    Database db = app.deploy(patches);
    var patch = new Patch("a", new Replace<>(1), new Append<>("x"));

    db.insert(patches, patch);

    assertThat(db.get(patches, "a")).contains(patch);
  }

  record Secret(String hash) {
    Secret {
      hash = "#" + hash;
    }
  }

  record Login(String id, String hash) {
    Login {
      hash = "#" + hash;
    }
  }

  record Tidy(String id, String name, Set<String> tags, Secret secret, List<Login> logins) {
    Tidy {
      name = name.strip();
      tags = Set.copyOf(tags);
    }
  }

  @Test
  void aConstructorThatChangesItsArgumentEachTime_isRefused_andOneThatTidiesIsNot() {
    var logins = Entity.of("logins", Login.class, Login::id);
    var tidies = Entity.of("tidies", Tidy.class, Tidy::id);
    Database db = app.deploy(logins, tidies);

    assertThat(fails(Reason.INVALID_VALUE, () -> db.insert(logins, new Login("a", "pw"))))
        .hasMessageContaining("changes 'hash'");
    fails(
        Reason.INVALID_VALUE,
        () -> db.insert(tidies, new Tidy("a", "", Set.of(), new Secret("pw"), null)));
    fails(
        Reason.INVALID_VALUE,
        () -> db.insert(tidies, new Tidy("a", "", Set.of(), null, List.of(new Login("a", "pw")))));
    db.insert(tidies, new Tidy("a", " n ", Set.of("x", "y"), null, null));
    assertThat(db.require(tidies, "a").name()).isEqualTo("n");
  }
}
