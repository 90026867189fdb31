package cosmoskv.suites.release;

import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.suites.release.Club.Session;
import cosmoskv.suites.release.Club.Settings;
import cosmoskv.suites.release.Members.Member;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** The values that the samples hold, as the current version of the application reads them. */
final class Data {
  /** When the application began to write. Each of its versions ran for an hour. */
  static final Instant BEGAN = Instant.parse("2030-01-01T00:00:00Z");

  static final Instant DAY_BEFORE = BEGAN.minus(Duration.ofDays(1));

  /** When the tests open the samples. */
  static final Instant OPENED = BEGAN.plus(Duration.ofDays(1));

  static final String TENANT = "Zürich-東京";

  /** Too long to stand in a Cosmos DB partition key as it is. */
  static final String LONG_TENANT = "x".repeat(120);

  /** Stored at the entity's first version. */
  static final Member ADA = member("ada", "one.example", "red", "1.5", "chess", "go");

  /** A tombstone at the first version. */
  static final Member BOB = member("bob", "one.example", "red", "2.0", "go");

  /** Stored at the second version. */
  static final Member CY = member("cy", "two.example", "blue", "-0.3", "chess");

  /** Stored at the third version. */
  static final Member DEE = member("dee", "two.example", "red", "99.125");

  /** Stored at the first version in {@link #TENANT}, under the key and address of {@link #ADA}. */
  static final Member OTHER_ADA = member("ada", "one.example", "green", "0.7");

  static final Settings CLOSED = new Settings(false, "Festina lente");
  static final Session LIVE = new Session("live", "ada", BEGAN);

  /** Still stored, but expired by {@link #OPENED}. */
  static final Session STALE = new Session("stale", "ada", BEGAN.minus(Duration.ofHours(60)));

  static final Row TEA =
      Row.of(
              "shop", "north", "number", 1, "code", "T-1", "shelf", "A", "weight", 0.25, "hidden",
              false)
          .with("labels", List.of("hot", "dry"))
          .with("details", new Json("{\"b\": 1.50, \"a\": [null]}"))
          .with("offeredAt", null)
          .with("sold", 5);
  static final Row JAM =
      Row.of(
              "shop",
              "north",
              "number",
              Long.MAX_VALUE,
              "code",
              null,
              "shelf",
              "A",
              "weight",
              -2.0,
              "hidden",
              true)
          .with("labels", List.of("dry"))
          .with("details", null)
          .with("offeredAt", BEGAN.toEpochMilli())
          .with("sold", (1L << 53) - 1);

  static final int SEATS = 2;

  /** More than a migration or a restore handles before it first saves its position. */
  static final int MANY_SEATS = 560;

  private Data() {}

  private static Member member(
      String id, String domain, String team, String score, String... tags) {
    return new Member(
        id,
        id + "@" + domain,
        team,
        List.of(id + "-1", id + "-2"),
        Set.of(tags),
        "Dr " + id,
        new BigDecimal(score),
        domain);
  }

  static Instant hour(int hours) {
    return BEGAN.plus(Duration.ofHours(hours));
  }

  static Key keyOf(Row stock) {
    return Key.of(stock.get("shop"), stock.get("number"));
  }

  static Row seat(int id) {
    return Row.of("id", id, "tier", id % 2, "taken", id);
  }
}
