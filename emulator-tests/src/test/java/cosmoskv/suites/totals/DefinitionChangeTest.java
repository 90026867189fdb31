package cosmoskv.suites.totals;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Query;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Totals that were counted under one definition, read under the next. */
class DefinitionChangeTest {
  private static final Instant NOW = Shop.NOW;

  private final Shop shop = new Shop();
  private int version = 1;

  private static Total.Builder visits(int days) {
    return visits("page", days);
  }

  private static Total.Builder visits(String dimension, int days) {
    return Total.builder("visits")
        .by(dimension)
        .per(Bucket.DAY)
        .retention(Duration.ofDays(days))
        .counter("n");
  }

  private Database deploy(Total total, String... losses) {
    Schema schema = Totals.schema(++version, Shop.SALES, Shop.STATES, total);
    shop.migrate(losses, schema);
    return shop.client(Batching.log(), shop.environment, schema).db();
  }

  private Tally visit(Total total, String user, String... losses) {
    Database db = deploy(total, losses);
    db.useTransaction(tx -> total.in(tx, NOW, "/").add("n", 1).addDistinct("users", user));
    return Totals.of(db).get(total, NOW, "/");
  }

  private Database visitTenPages(Total total) {
    Database db = deploy(total);
    for (int i = 0; i < 10; i++) {
      String page = "/" + i;
      db.useTransaction(tx -> total.in(tx, NOW, page).add("n", 1));
    }
    return db;
  }

  @Test
  void finerSketchAndOtherRetention_goOnFromTheSameNumbers() {
    visit(visits(2).distinct("users").build(), "ann");
    Total longer = visits(9).distinct("users", 0.005).build();
    visit(longer, "bob");
    shop.environment.advance(Duration.ofDays(5));

    assertThat(visit(longer, "ann").values()).isEqualTo(Map.of("n", 3L, "users", 2L));
    Total shorter = visits(2).distinct("users", 0.005).build();
    assertThat(visit(shorter, "eve", "total:visits:retention").get("n")).isZero();
  }

  @Test
  void longerRetention_keepsTotalsThatNothingAddsTo_inEveryPartition() {
    Total shorter = visits(2).build();
    visitTenPages(shorter)
        .partition("p")
        .useTransaction(tx -> shorter.in(tx, NOW, "/").add("n", 7));
    Total longer = visits(9).build();
    Database db = deploy(longer);
    Totals totals = Totals.of(db);

    shop.environment.advance(Duration.ofDays(9));
    assertThat(totals.merged(Selection.of(longer)).get("n")).isEqualTo(10);
    assertThat(Totals.of(db.partition("p")).get(longer, NOW, "/").get("n")).isEqualTo(7);
    shop.environment.advance(Shop.DAY);
    assertThat(totals.range(Selection.of(longer))).isEmpty();
  }

  @Test
  void erase_removesOneTotal_withWhatIsPending() {
    Total visits = visits(2).build();
    Database db = visitTenPages(visits);
    db.useTransaction(tx -> Shop.sell(tx, NOW, "de", "ann", 1));

    Totals.of(db).erase(visits);

    assertThat(Totals.of(db).range(Selection.of(visits))).isEmpty();
    assertThat(db.stream(Query.of("totals.values"))).hasSize(2);
  }

  @Test
  void otherDimensionsOrACoarserSketch_underTheSameName_areRefused() {
    deploy(visits(2).distinct("users").build());

    for (Total.Builder next :
        List.of(visits("country", 2).distinct("users"), visits(2).distinct("users", 0.05))) {
      Shop.assertFails(Reason.MIGRATION_REFUSED, "visits", () -> deploy(next.build()));
    }
  }
}
