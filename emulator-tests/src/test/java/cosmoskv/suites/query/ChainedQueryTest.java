package cosmoskv.suites.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Rows;
import cosmoskv.entity.Entity;
import cosmoskv.entity.EntityAccess;
import cosmoskv.entity.EntityPage;
import cosmoskv.entity.EntityQuery;
import cosmoskv.entity.Group;
import cosmoskv.schema.Schema;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.ManualEnvironment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random chains of calls on a query, against a list that is filtered by what their names say. */
class ChainedQueryTest {
  record Comment(long ticket, long seq, String board, long score, String title) {
    static Comment of(Row row) {
      return new Comment(
          row.getLong("ticket"),
          row.getLong("seq"),
          row.getString("board"),
          row.getLong("score"),
          row.getString("title"));
    }

    Row row() {
      return Row.of("ticket", ticket, "seq", seq, "board", board, "score", score, "title", title);
    }
  }

  record CommentKey(long ticket, long seq) {}

  record Rank(long score, String title) {}

  private static final List<String> TITLES = List.of("", "a", "A", "ab", "aB", "Abc", "b", "BA");
  private static final Group<Comment, String, Rank> BY_BOARD =
      Group.on("byBoard", Comment::board).sortedBy(Rank.class).ignoringCase().guarded();
  private static final Entity<Comment, CommentKey> COMMENTS =
      Entity.of("comments", Comment.class, CommentKey.class).with(BY_BOARD);

  private static Database open(Backend backend) {
    return backend.open(
        DatabaseOptions.defaults().withEnvironment(new ManualEnvironment(1)),
        Schema.of("app", 1, COMMENTS));
  }

  @Test
  void aLaterBound_neverWidensAnEarlierOne() {
    try (Database db = open(Backend.MEMORY)) {
      for (int i = 2; i < 8; i++) {
        db.insert(COMMENTS, new Comment(i / 2, i % 2, "b", i, ""));
      }

      assertThat(db.query(COMMENTS).beginsWith(2L).lessThan(new CommentKey(9, 0)).deleteAll())
          .isEqualTo(2);
      assertThat(db.query(COMMENTS).stream().map(Comment::ticket)).containsExactly(1L, 1L, 3L, 3L);
    }
  }

  @Test
  void aLoopThatAddsABoundForEachPage_readsEveryRowOnce() {
    try (Database db = open(Backend.MEMORY)) {
      for (int i = 0; i < 200; i++) {
        db.insert(COMMENTS, new Comment(i, 0, "b", i, ""));
      }
      var byBound = db.query(COMMENTS).atMost(new CommentKey(149, 0)).ascending().limit(1);
      var byRow = byBound;

      for (int i = 0; i < 150; i++) {
        Comment next = new Comment(i, 0, "b", i, "");
        assertThat(byBound.stream()).containsExactly(next);
        assertThat(byRow.stream()).containsExactly(next);
        byBound = byBound.greaterThan(new CommentKey(i, 0));
        byRow = byRow.after(next);
      }
      assertThat(byBound.count() + byRow.count()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void anyChain_answersAsTheListDoes(Backend backend) {
    int seeds = backend == Backend.MEMORY ? 2_000 : backend == Backend.SQLITE ? 200 : 40;
    int narrowed = 0;
    try (Database db = open(backend)) {
      var random = new Random(1);
      List<Comment> all = new ArrayList<>();
      for (int i = 0; i < 24; i++) {
        Comment any = anyComment(random);
        all.add(new Comment(i / 4, i % 4, i % 6 == 0 ? "other" : "b", any.score(), any.title()));
      }
      db.insertAll(COMMENTS, all);
      for (int seed = 0; seed < seeds; seed++) {
        var chain = new Chain(new Random(seed * 7_919L), seed % 2 == 0, seed % 4 < 2);
        List<Comment> gone = chain.compare(db, all, seed % 8 >= 4);
        assertThat(db.query(COMMENTS).stream())
            .as("left by %s", chain.calls)
            .containsExactlyElementsOf(all.stream().filter(each -> !gone.contains(each)).toList());
        db.insertAll(COMMENTS, gone);
        narrowed += gone.isEmpty() || chain.calls.size() < 2 ? 0 : 1;
      }
    }
    assertThat(narrowed).as("chains that found something").isGreaterThan(seeds / 8);
  }

  private static Comment anyComment(Random random) {
    String title = TITLES.get(random.nextInt(TITLES.size()));
    return new Comment(random.nextInt(7), random.nextInt(5), "b", random.nextInt(4), title);
  }

  /** One chain, as calls on a query and as what they mean for a list. */
  private static final class Chain {
    final List<String> calls = new ArrayList<>();
    private final Random random;
    private final boolean indexed;
    private final boolean entities;
    private final List<Comment> passed = new ArrayList<>();
    private Predicate<Comment> kept = any -> true;
    private Boolean descending;
    private boolean hasLower;
    private boolean hasUpper;
    private long limit = Long.MAX_VALUE;
    private Query rows;
    private Function<EntityAccess, EntityQuery<Comment, Object>> typed;

    @SuppressWarnings("unchecked") // The chain gives each query the bounds of its own type.
    Chain(Random random, boolean indexed, boolean entities) {
      this.random = random;
      this.indexed = indexed;
      this.entities = entities;
      rows = indexed ? Query.of("comments", "byBoard", "B") : Query.of("comments");
      typed =
          db ->
              (EntityQuery<Comment, Object>)
                  (EntityQuery<Comment, ?>)
                      (indexed ? db.query(BY_BOARD, "B") : ((Database) db).query(COMMENTS));
      kept = each -> !indexed || each.board().equals("b");
      for (int left = random.nextInt(7); left > 0; left--) {
        addCall();
      }
    }

    private List<Object> place(Comment each) {
      return indexed
          ? List.of(each.score(), each.title(), each.ticket(), each.seq())
          : List.of(each.ticket(), each.seq());
    }

    /** Compares the first few values. Numbers here have one digit, so all can be text. */
    private int compare(Comment a, Comment b, int values) {
      Function<Comment, List<String>> text =
          each ->
              Lists.transform(
                  place(each).subList(0, values),
                  value -> value.toString().toLowerCase(Locale.ROOT));
      return Comparators.lexicographical(Comparator.<String>naturalOrder())
          .compare(text.apply(a), text.apply(b));
    }

    private void call(
        String words, UnaryOperator<Query> onRows, UnaryOperator<EntityQuery<Comment, Object>> on) {
      calls.add(words);
      rows = onRows.apply(rows);
      typed = typed.andThen(on);
    }

    private void bound(Comment at, int values, IntPredicate test) {
      kept = kept.and(each -> test.test(compare(each, at, values)));
      hasLower |= !test.test(-1);
      hasUpper |= !test.test(1);
    }

    private void addCall() {
      Comment at = anyComment(random);
      Object whole =
          indexed ? new Rank(at.score(), at.title()) : new CommentKey(at.ticket(), at.seq());
      int size = entities ? 2 : 1 + random.nextInt(place(at).size());
      Object[] values = place(at).subList(0, size).toArray();
      String shown = " " + List.of(values);
      switch (random.nextInt(15)) {
        case 0, 1 -> {
          call(">=" + shown, q -> q.from(values), q -> q.atLeast(whole));
          bound(at, size, order -> order >= 0);
        }
        case 2 -> {
          call(">" + shown, q -> q.above(values), q -> q.greaterThan(whole));
          bound(at, size, order -> order > 0);
        }
        case 3, 4 -> {
          call("<=" + shown, q -> q.to(values), q -> q.atMost(whole));
          bound(at, size, order -> order <= 0);
        }
        case 5 -> {
          call("<" + shown, q -> q.below(values), q -> q.lessThan(whole));
          bound(at, size, order -> order < 0);
        }
        case 6 -> {
          call("=" + shown, q -> q.from(values).to(values), q -> q.equalTo(whole));
          bound(at, size, order -> order == 0);
        }
        case 7 -> {
          Object first = values[0];
          call(
              "first " + first,
              q -> q.from(first).to(first),
              q -> q.beginsWith(first, new Object[0]));
          bound(at, 1, order -> order == 0);
        }
        case 8 -> {
          if (indexed) {
            String start = at.title().toLowerCase(Locale.ROOT);
            call(
                "begins " + whole,
                q -> q.beginsWith(at.score(), at.title()),
                q -> q.beginsWith(whole));
            bound(at, 1, order -> order == 0);
            kept = kept.and(each -> each.title().toLowerCase(Locale.ROOT).startsWith(start));
          }
        }
        case 9 -> {
          Predicate<Comment> test = each -> each.seq() != at.seq();
          call(
              "seq != " + at.seq(),
              q -> q.where(row -> test.test(Comment.of(row))),
              q -> q.where(test));
          kept = kept.and(test);
        }
        case 10 -> {
          call("after " + at, q -> q.after(at.row()), q -> q.after(at));
          passed.add(at);
        }
        case 11 -> {
          call("descending", Query::descending, EntityQuery::descending);
          descending = true;
        }
        case 12 -> {
          if (entities) {
            call("ascending", q -> q, EntityQuery::ascending);
            descending = false;
          }
        }
        default -> {
          long most = 1L + random.nextInt(9);
          call("limit " + most, q -> q.limit(most), q -> q.limit(most));
          limit = most;
        }
      }
    }

    /** All that the chain finds, whatever its limit. */
    private List<Comment> expected(List<Comment> all) {
      boolean down = descending != null ? descending : entities && hasUpper && !hasLower;
      Comparator<Comment> upwards = (a, b) -> compare(a, b, place(a).size());
      Comparator<Comment> order = down ? upwards.reversed() : upwards;
      return all.stream()
          .filter(kept)
          .filter(each -> passed.stream().allMatch(last -> order.compare(each, last) > 0))
          .sorted(order)
          .toList();
    }

    /** Checks every answer, and returns what it has deleted. */
    List<Comment> compare(Database db, List<Comment> all, boolean inTransaction) {
      return indexed && inTransaction
          ? db.transaction(tx -> compare(tx, tx, all))
          : compare(db, db, all);
    }

    private List<Comment> compare(Rows asRows, EntityAccess asEntities, List<Comment> all) {
      EntityQuery<Comment, Object> query = typed.apply(asEntities);
      List<Comment> left = expected(all);
      while (true) {
        List<Comment> first = left.stream().limit(limit).toList();
        List<Comment> paged;
        Optional<String> cursor;
        if (entities) {
          EntityPage<Comment> page = query.page();
          paged = page.items();
          cursor = page.cursor();
        } else {
          Page page = asRows.page(rows);
          paged = Lists.transform(page.rows(), Comment::of);
          cursor = page.cursor();
          assertThat(page.next().map(asRows::count).orElse(0L))
              .as("next page of %s", calls)
              .isEqualTo(Math.min(limit, left.size() - first.size()));
        }
        assertThat(paged).as("page of %s", calls).isEqualTo(first);
        assertThat(cursor.isPresent()).as("more of %s", calls).isEqualTo(left.size() > limit);
        assertThat(entities ? query.stream() : asRows.stream(rows).map(Comment::of))
            .as("stream of %s", calls)
            .containsExactlyElementsOf(first);
        assertThat(entities ? query.count() : asRows.count(rows))
            .as("count of %s", calls)
            .isEqualTo(first.size());
        if (cursor.isEmpty() || random.nextInt(3) == 0) {
          assertThat(entities ? query.deleteAll() : asRows.deleteAll(rows))
              .as("deleteAll of %s", calls)
              .isEqualTo(first.size());
          return first;
        }
        calls.add("resume");
        query = query.resume(cursor.get());
        rows = rows.resume(cursor.get());
        left = left.subList(first.size(), left.size());
      }
    }
  }
}
