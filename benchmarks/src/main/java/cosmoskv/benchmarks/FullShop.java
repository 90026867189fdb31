package cosmoskv.benchmarks;

import java.util.List;

/** A shop that also runs the three workloads which make no mean, on {@link Schemas#full}. */
interface FullShop extends Shop {
  String INCREMENT = "increment";
  String LARGE_UPDATE = "large-update";
  String COUNT = "count";

  /** Adds one to a member's visits, and returns them. */
  long increment(String id);

  /** Reads a manual and, unless it has changed meanwhile, sets its {@code checkedAt}. */
  void largeUpdate(String id, long checkedAt);

  /** What {@link #largeUpdate} has left. */
  long checkedAt(String id);

  /** The number of a region's orders. */
  long count(String region);

  /** A row with a counter, one unique and two plain indexes. */
  record Member(String id, String email, String city, String team, long createdAt, String bio)
      implements Values {
    static final String TABLE = "members";

    static Member of(Data data, int n) {
      User user = data.user(n);
      return new Member(
          data.id("m", n), user.email(), user.city(), user.team(), user.createdAt(), user.bio());
    }

    @Override
    public String table() {
      return TABLE;
    }

    @Override
    public Object[] pairs() {
      return new Object[] {
        "id",
        id,
        "email",
        email,
        "city",
        city,
        "team",
        team,
        "createdAt",
        createdAt,
        "visits",
        0L,
        "bio",
        bio
      };
    }
  }

  /** A row of 16 KB, with a unique index and one on its three tags. */
  record Manual(String id, String slug, List<String> tags, long publishedAt, String body)
      implements Values {
    static final String TABLE = "manuals";

    static Manual of(Data data, int n) {
      List<String> tags = List.of("topic-" + data.pick(n, 50), "level-" + n % 3, data.region(n));
      return new Manual(
          data.id("d", n), data.id("manual", n), tags, data.time(n), data.text(n, 16_200));
    }

    @Override
    public String table() {
      return TABLE;
    }

    @Override
    public Object[] pairs() {
      return new Object[] {
        "id",
        id,
        "slug",
        slug,
        "tags",
        tags,
        "publishedAt",
        publishedAt,
        "checkedAt",
        publishedAt,
        "body",
        body
      };
    }
  }
}
