package cosmoskv.testkit;

import static cosmoskv.testkit.Client.inserting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Fit;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.limits.CosmosLimits;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.Op;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What {@code fits} accepts, the backend accepts. */
final class LimitCases extends Topic {
  LimitCases(Subject subject) {
    super(subject);
  }

  private Fit fit(List<Op> ops) {
    return db.adapter().fits(db.batch(ops));
  }

  private boolean fits(List<Op> ops) {
    try {
      return fit(ops).fits();
    } catch (DatabaseException e) {
      assertThat(e.reason()).isEqualTo(Reason.TOO_LARGE);
      return false;
    }
  }

  private void assumeCosmosLimits() {
    assumeTrue(
        db.adapter().limits().equals(CosmosLimits.LIMITS),
        "The backend has other limits than Cosmos DB");
  }

  /** The largest n up to {@code most} whose ops fit. */
  private int largest(int most, IntFunction<List<Op>> ops) {
    int fits = 0;
    for (int over = most + 1; over - fits > 1; ) {
      int n = (fits + over) / 2;
      if (fits(ops.apply(n))) {
        fits = n;
      } else {
        over = n;
      }
    }
    return fits;
  }

  private List<Op> withThreeEntries(int rows) {
    return IntStream.range(0, rows)
        .mapToObj(
            n ->
                inserting(
                    users(), "id", "u" + n, "team", "red", "age", n, "tags", List.of("p", "q")))
        .toList();
  }

  private List<Op> withNote(String note) {
    return List.of(inserting(users(), "id", "a", "team", "red", "age", 1, "note", note));
  }

  @Case
  void twentyFiveRowsWithThreeCopiesFitAndOneMoreDoesNot() {
    assumeCosmosLimits();
    assertThat(fit(withThreeEntries(26)).fits()).isFalse();

    assertThat(db.commit(withThreeEntries(25))).hasSize(25);
  }

  @Case
  void hundredRowsWithInlineIndexesFit() {
    assumeCosmosLimits();
    TableLayout table =
        define(
            table("slim")
                .columns(Column.integer("n"), Column.string("team"))
                .key("n")
                .indexes(Index.on("byTeam", "team").inlined()));

    assertThat(
            db.commit(
                IntStream.range(0, 100)
                    .mapToObj(n -> inserting(table, "n", n, "team", "red"))
                    .toList()))
        .hasSize(100);
  }

  @Case
  void asManyDeletesAndChecksAsFitCommit() {
    List<StoredRow> rows =
        db.insertAll(users(), IntStream.range(0, 60).mapToObj(n -> Row.of("id", "u" + n)).toList());
    IntFunction<List<Op>> absences =
        n -> IntStream.range(0, n).mapToObj(i -> absent(users(), "x" + i)).toList();
    IntFunction<List<Op>> deletes =
        n -> rows.stream().limit(n).<Op>map(row -> new Op.Delete(users(), row)).toList();
    db.commit(rows.stream().map(row -> new Op.Check(users(), row)).toList());
    db.commit(absences.apply(largest(200, absences)));
    int deleted = largest(rows.size(), deletes);
    db.commit(deletes.apply(deleted));

    assertThat(deleted)
        .isGreaterThanOrEqualTo((int) Math.min(60, fit(List.of()).limit().operations() / 2));
    assertThat(subject.plainAdapter().query(Call.start(), users(), Range.all(100)))
        .hasSize(60 - deleted);
  }

  @Case
  void bytesOfEscapesAndCopiesCountAndTheLargestWriteCommits() {
    assumeCosmosLimits();
    String unit = "\0\"é😀\u2028".repeat(200);
    int units = largest(1000, n -> withNote(unit.repeat(n)));
    // Stored twice, and as JSON a unit takes 3,400 bytes at the least.
    assertThat(units).isBetween(1, 2 * 1024 * 1024 / (2 * 3400));

    db.commit(withNote(unit.repeat(units)));
    assertThat(db.get(users(), "a").getString("note").equals(unit.repeat(units))).isTrue();
  }

  @Case
  void writeWithinATenthOfTheRealLimitFits() {
    assumeCosmosLimits();
    int nineTenths = 2 * 1024 * 1024 * 9 / 10;

    assertThat(fit(withNote("x".repeat(nineTenths / 2))).fits()).isTrue();
    assertThat(fit(withNote("x".repeat(1024 * 1024))).fits()).isFalse();
  }

  @Case
  void largestItemAndKeyThatFitCommit() {
    IntFunction<List<Op>> large =
        n -> List.of(inserting(users(), "id", "a", "note", "x".repeat(n)));
    IntFunction<List<Op>> keyed = n -> List.of(inserting(users(), "id", "é".repeat(n)));

    db.commit(large.apply(largest(5_000_000, large)));
    db.commit(keyed.apply(largest(Table.MAX_KEY_BYTES / 2, keyed)));

    assertThat(db.all(users())).hasSize(2);
  }

  @Case
  void wholeTakesNoMoreRoomThanItsParts() {
    List<Op> ops = withThreeEntries(5);
    Fit.Size parts =
        ops.stream().map(op -> fit(List.of(op)).total()).reduce(Fit.Size.ZERO, Fit.Size::plus);

    assertThat(fit(ops).total().within(parts)).isTrue();
    assertThat(fit(ops).tables()).containsOnlyKeys(users().name());
  }

  @Case
  void fenceTakesNoRoomAndFitsReadsNothing() {
    StoredRow fence = db.insert(users(), "id", "fence");
    List<Op> ops = List.of(adding(users(), "a", "visits", 1), new Op.Delete(users(), fence));
    List<Request> requests = new ArrayList<>();
    subject.tap().ifPresent(tap -> tap.beforeEachRequest(requests::add));

    assertThat(db.adapter().fits(new Batch(ops, subject.stamp(), fence)).total())
        .isEqualTo(fit(ops).total());
    assertThat(requests).isEmpty();
  }

  @Case
  void rowWithTheMostEntriesCanChangeThemAllAndOneMoreIsRefused() {
    assumeCosmosLimits();
    BiFunction<String, Integer, List<String>> tags =
        (stem, count) -> IntStream.range(0, count).mapToObj(n -> stem + n).toList();
    StoredRow row = db.insert(users(), "id", "a", "tags", tags.apply("p", Table.MAX_ENTRIES));
    db.patch(users(), row, "tags", tags.apply("q", Table.MAX_ENTRIES));

    assertFails(
        Reason.TOO_LARGE,
        () ->
            fit(
                List.of(
                    inserting(
                        users(), "id", "b", "tags", tags.apply("r", Table.MAX_ENTRIES + 1)))));
  }
}
