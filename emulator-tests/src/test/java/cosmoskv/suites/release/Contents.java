package cosmoskv.suites.release;

import static cosmoskv.suites.release.Checks.assertSound;
import static cosmoskv.suites.release.Data.ADA;
import static cosmoskv.suites.release.Data.BEGAN;
import static cosmoskv.suites.release.Data.BOB;
import static cosmoskv.suites.release.Data.CY;
import static cosmoskv.suites.release.Data.DAY_BEFORE;
import static cosmoskv.suites.release.Data.DEE;
import static cosmoskv.suites.release.Data.JAM;
import static cosmoskv.suites.release.Data.TEA;
import static cosmoskv.suites.release.Data.hour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Transaction;
import cosmoskv.entity.Stored;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import cosmoskv.suites.release.Members.Member;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a user must find in a sample. It asks only through the public API, so it holds whatever the
 * stored form has become.
 *
 * @param club the version of the application that opens the sample
 * @param totals the schema of its totals
 * @param visits that schema's definition of the visits
 * @param seats how many seats the sample has
 */
record Contents(Club club, Schema totals, Total visits, int seats) {
  static final Contents RELEASED =
      new Contents(Club.CURRENT, Usage.CURRENT, Usage.VISITS, Data.SEATS);

  /** Finds everything, and leaves the application's data as it was. */
  void assertWhole(Site site) {
    assertSound(site);
    site.use(
        club,
        totals,
        db -> {
          assertSpecimens(db);
          assertMembers(db);
          assertStock(db);
          assertPartitions(db);
          assertReceipts(db);
          assertTotals(db);
          assertThat(db.get(Club.SETTINGS)).isEqualTo(Data.CLOSED);
          assertThat(db.query(Club.BY_MEMBER, "ada").stream()).containsExactly(Data.LIVE);
          assertThat(db.query(Club.SESSIONS).stream()).containsExactly(Data.LIVE);
          assertThat(rows(db, Query.of("seats")))
              .isEqualTo(IntStream.range(0, seats).mapToObj(Data::seat).toList());
        });
    assertSound(site);
  }

  /** Finds what the last migration dropped, as the code of the version before it does. */
  static void assertKept(Site site) {
    assertThat(site.state(Club.CURRENT.schema).kept()).isNotEmpty();
    assertThat(site.state(Usage.CURRENT).kept()).isNotEmpty();
    site.use(
        Club.PREVIOUS,
        Usage.PREVIOUS,
        db -> {
          assertThat(db.stream(Query.of("stock")).map(row -> row.get("note")))
              .containsExactly("fragile", null);
          assertThat(rows(db, Query.of("stock", "byWeight", 0.25))).containsExactly(TEA);
          assertThat(rows(db, Query.of("stock", "byWeight", -2.0))).containsExactly(JAM);
          assertThat(rows(db, Query.of("drafts")))
              .containsExactly(Row.of("id", "d1", "text", "Dear all"));
          assertThat(Totals.of(db).get(Usage.CLICKS, "join").get("count")).isEqualTo(7);
          assertThat(Totals.of(db).get(Usage.VISITS_WITH_BYTES, BEGAN, "/", "de").get("bytes"))
              .isEqualTo(1024);
        });
  }

  /** The rows without the dropped column, which new code may or may not see while it is kept. */
  static List<Row> rows(Database db, Query query) {
    return db.stream(query).map(Contents::withoutNote).toList();
  }

  private static Row withoutNote(Row row) {
    Map<String, Object> values = new HashMap<>(row.asMap());
    values.remove("note");
    return Row.from(values);
  }

  private static void assertSpecimens(Database db) {
    for (var scalars : List.of(Specimens.LOW, Specimens.HIGH)) {
      assertThat(db.require(Specimens.SCALARS, scalars))
          .usingRecursiveComparison()
          .isEqualTo(scalars);
    }
    assertThat(db.query(Specimens.BY_DECIMAL).greaterThan(BigDecimal.TEN).stream().toList())
        .usingRecursiveComparison()
        .isEqualTo(List.of(Specimens.HIGH));
    assertThat(db.query(Specimens.BY_DECIMAL).equalTo(new BigDecimal("-43769.3")).stream().toList())
        .usingRecursiveComparison()
        .isEqualTo(List.of(Specimens.LOW));
    assertThat(db.query(Specimens.COMPOSITES).stream().toList())
        .usingRecursiveComparison()
        .withStrictTypeChecking()
        .isEqualTo(Stream.of(Specimens.EMPTY, Specimens.FULL).toList());
  }

  private void assertMembers(Database db) {
    Members members = club.members;
    assertThat(db.query(members.entity).stream()).containsExactly(ADA, CY, DEE);
    for (Member member : List.of(ADA, CY, DEE)) {
      assertThat(db.get(members.entity, member.id())).contains(member);
      assertThat(db.get(members.byEmail, member.email())).contains(member);
      member
          .aliases()
          .forEach(alias -> assertThat(db.get(members.byAlias, alias)).contains(member));
    }
    assertThat(db.query(members.byTeam, "red").stream()).containsExactly(ADA, DEE);
    assertThat(db.query(members.byTeam, "red").resume(Samples.text("cursor.txt").strip()).stream())
        .containsExactly(DEE);
    assertThat(db.query(members.byTag, "chess").stream()).containsExactly(ADA, CY);

    assertThat(db.get(members.entity, "bob")).isEmpty();
    assertThat(db.get(members.byEmail, BOB.email())).isEmpty();
    assertThat(db.query(members.byTag, "go").stored().stream())
        .extracting(Stored::value, Stored::deleted)
        .containsExactly(tuple(ADA, false), tuple(BOB, true));

    assertThat(
            db.query(members.changes).lessThan(Stored.stampAt(hour(1))).stored().stream()
                .map(Stored::value))
        .containsExactlyInAnyOrder(ADA, BOB);
    assertThat(db.query(members.changes).atLeast(Stored.stampAt(hour(1))).stream())
        .containsExactly(CY, DEE);
  }

  private static void assertStock(Database db) {
    assertThat(rows(db, Query.of("stock"))).containsExactly(TEA, JAM);
    assertThat(rows(db, Query.of("stock", "byShop", "north"))).containsExactly(TEA, JAM);
    assertThat(rows(db, Query.of("stock", "byShelf", "A"))).containsExactly(JAM, TEA);
    assertThat(rows(db, Query.of("stock", "byLabel", "dry"))).containsExactly(TEA, JAM);
    assertThat(rows(db, Query.of("stock", "byLabel", "hot"))).containsExactly(TEA);
    assertThat(rows(db, Query.of("stock", "onShow", "A"))).containsExactly(TEA);
    assertThat(db.lookup("stock", "byCode", Key.of("T-1")).map(Contents::withoutNote))
        .contains(TEA);
  }

  private void assertPartitions(Database db) {
    assertThat(db.partitions()).contains(Data.TENANT, Data.LONG_TENANT);
    Database tenant = db.partition(Data.TENANT);
    assertThat(tenant.query(club.members.entity).stream()).containsExactly(Data.OTHER_ADA);
    assertThat(tenant.get(club.members.byEmail, ADA.email())).contains(Data.OTHER_ADA);
    assertThat(tenant.get(Club.SETTINGS)).isEqualTo(Club.DEFAULT_SETTINGS);
    assertThat(rows(tenant, Query.of("stock"))).isEmpty();
    assertThat(rows(db.partition(Data.LONG_TENANT), Query.of("stock", "byShelf", "A")))
        .containsExactly(TEA);
  }

  private static void assertReceipts(Database db) {
    Consumer<Transaction> again = tx -> tx.increment("seats", Key.of(0), "taken", 1);
    assertThat(db.transactionOnce("order-1", again)).isFalse();
    assertThat(db.transactionOnce("visit-1", again)).isFalse();
    assertThat(
            db.partition(Data.TENANT)
                .transactionOnce("visit-2", tx -> tx.insert("seats", Data.seat(0))))
        .isFalse();
  }

  /** The visits and the plans are each partly compacted and partly in the pending log. */
  private void assertTotals(Database db) {
    Totals root = Totals.of(db);
    Tally busy = root.get(visits, BEGAN, "/", "de");
    assertThat(busy.get("count")).isEqualTo(1400);
    assertThat(busy.get("users")).isCloseTo(1000, withinPercentage(3));
    assertThat(busy.get("devices")).isCloseTo(1000, withinPercentage(15));
    assertThat(busy.estimated()).containsExactlyInAnyOrder("users", "devices");
    assertThat(root.get(visits, DAY_BEFORE, "/", "fr").values())
        .isEqualTo(Map.of("count", 5L, "users", 4L, "devices", 4L));
    assertThat(root.merged(Selection.of(visits).where("country", "fr")).values())
        .isEqualTo(Map.of("count", 6L, "users", 5L, "devices", 5L));
    assertThat(root.range(Selection.of(visits))).hasSize(3);
    assertThat(root.get(Usage.PLANS, "free").get("members")).isEqualTo(3);
    assertThat(root.get(Usage.PLANS, "paid").get("members")).isEqualTo(1);
    assertThat(root.get(Usage.LOAD, hour(2)).get("calls")).isEqualTo(11);
    assertThat(root.get(Usage.QUEUE, hour(2), "mail").get("waiting")).isEqualTo(-2);
    assertThat(root.definitions())
        .map(Total::name)
        .containsExactlyInAnyOrder("visits", "plans", "load", "queue");
    assertThat(root.setAside()).isEmpty();

    Totals tenant = Totals.of(db.partition(Data.TENANT));
    assertThat(tenant.get(visits, BEGAN, "/", "jp").values())
        .isEqualTo(Map.of("count", 3L, "users", 2L, "devices", 2L));
    assertThat(tenant.get(Usage.LOAD, hour(2)).get("calls")).isEqualTo((1L << 53) - 1);
    assertThat(tenant.setAside()).hasSize(1);
  }
}
