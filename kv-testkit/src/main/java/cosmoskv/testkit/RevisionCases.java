package cosmoskv.testkit;

import static cosmoskv.spi.IndexLayout.CURRENT;
import static cosmoskv.testkit.Client.inserting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Version;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.Batch;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Op;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Rows and writers of different revisions of one table, and the fence. */
final class RevisionCases extends Topic {
  private final Index byTeam = plain(Index.on("byTeam", "team"));
  private final Index byNick = Index.uniqueOn("byNick", "nick");
  private final Index byCity = plain(Index.on("byCity", "city"));

  /** Has an index by team. */
  private final TableLayout first;

  /** Drops that index, and adds a column and two others. */
  private final TableLayout second;

  /** Has an index by team again. */
  private final TableLayout third;

  RevisionCases(Subject subject) {
    super(subject);
    Table.Builder builder =
        table("people")
            .columns(
                Column.string("id"),
                Column.string("team"),
                Column.string("nick").orNull(),
                Column.counter("n"))
            .key("id");
    first = new TableLayout(builder.build(), 1, List.of(life(byTeam, 0, 1, CURRENT)), false);
    Table wider = builder.columns(Column.string("city").orNull()).build();
    List<IndexLayout> lives =
        new ArrayList<>(
            List.of(
                life(byTeam, 0, 1, 2), life(byNick, 0, 2, CURRENT), life(byCity, 1, 2, CURRENT)));
    second = new TableLayout(wider, 2, lives, false);
    lives.add(life(byTeam, 2, 3, CURRENT));
    third = new TableLayout(wider, 3, lives, false);
    List.of(first, second, third).forEach(subject::prepare);
  }

  private IndexLayout life(Index index, int slot, int since, int until) {
    return index.storage() == Index.Storage.INLINE
        ? new IndexLayout(index, IndexLayout.Storage.INLINE, slot, since, until, true)
        : new IndexLayout(
            index,
            subject.indexes == Conformance.Indexes.KEY_ONLY
                ? IndexLayout.Storage.KEY_ONLY
                : IndexLayout.Storage.COPIED,
            -1,
            since,
            until,
            true);
  }

  private StoredRow oldRow(String id) {
    db.insert(first, "id", id, "team", "red", "nick", "nick of " + id);
    return db.get(second, id);
  }

  @Case
  void olderRowKeepsItsRevisionAndHasNullInNewColumns() {
    StoredRow row = oldRow("a");

    assertThat(row.revision()).isEqualTo(1);
    assertThat(row.asMap()).containsEntry("city", null);
    assertThat(db.lookup(second, "byNick", "nick of a")).isEmpty();
  }

  @Case
  void patchMovesARowToTheNewRevisionAndItsIndexes() {
    StoredRow row = db.patch(second, oldRow("a"), "city", "Oslo");

    assertThat(row.revision()).isEqualTo(2);
    assertThat(db.lookup(second, "byNick", "nick of a")).contains(row);
    assertThat(db.query(second, "byCity", "Oslo")).containsExactly(row);
    assertThat(db.query(second, "byTeam", "red")).isEmpty();
  }

  @Case
  void incrementMovesARowToTheNewRevisionAndItsIndexes() {
    oldRow("a");
    StoredRow row = db.commit(adding(second, "a", "n", 1)).get(0);

    assertThat(row.revision()).isEqualTo(2);
    assertThat(db.lookup(second, "byNick", "nick of a")).contains(row);
  }

  @Case
  void checkLeavesARowAtItsRevision() {
    db.commit(new Op.Check(second, oldRow("a")));

    assertThat(db.get(second, "a").revision()).isEqualTo(1);
  }

  @Case
  void deleteRemovesJustTheEntriesThatTheRowHas() {
    StoredRow old = oldRow("a");
    StoredRow heir = db.insert(second, "id", "b", "team", "red", "nick", "nick of a");
    db.commit(new Op.Delete(second, old));

    assertThat(db.query(second, "byTeam", "red")).isEmpty();
    assertThat(db.lookup(second, "byNick", "nick of a")).contains(heir);
  }

  @Case
  void backfillFailsOnAValueThatANewerRowHolds() {
    StoredRow old = oldRow("a");
    db.insert(second, "id", "b", "team", "red", "nick", "nick of a");
    var kept = new Op.Kept(new Version(1, old.version().stamp()), old.expiresAt());

    assertThat(db.write(new Op.Patch(second, old, Row.of(), kept))).isEqualTo(taken(0, "byNick"));
  }

  @Case
  void livesOfOneIndexNeverMix() {
    oldRow("a");
    db.insert(third, "id", "b", "team", "red");
    assertThat(ids(db.query(third, "byTeam", "red"))).containsExactly("b");

    db.patch(third, db.get(third, "a"));
    assertThat(ids(db.query(third, "byTeam", "red"))).containsExactly("a", "b");
  }

  @Case
  void olderLayoutMayNotReadOrIncrementANewerRow() {
    StoredRow row = db.insert(third, "id", "a", "team", "red", "nick", "al", "city", "Oslo");

    assertFails(Reason.SCHEMA_CHANGED, () -> db.find(second, "a"));
    assertFails(Reason.SCHEMA_CHANGED, () -> db.all(second));
    assertFails(Reason.SCHEMA_CHANGED, () -> db.query(second, "byCity", "Oslo"));
    assertFails(Reason.SCHEMA_CHANGED, () -> db.lookup(second, "byNick", "al"));
    assertFails(Reason.SCHEMA_CHANGED, () -> db.write(adding(first, "a", "n", 1)));
    assertThat(state(db.get(third, "a"))).isEqualTo(state(row));
  }

  @Case
  void fenceStopsAWriteInAnyPartitionOnceItHasMoved() {
    assumeTrue(
        db.adapter().schemaLease().isZero(), "The adapter leases schemas, and takes no fence");
    StoredRow fence = db.insert(users(), "id", "fence");
    Client other = in(subject.unique("tenant"));
    BiFunction<String, StoredRow, Batch> fenced =
        (id, by) ->
            new Batch(List.of(inserting(first, "id", id, "team", "red")), subject.stamp(), by);
    assertThat(other.write(fenced.apply("a", fence))).isInstanceOf(WriteResult.Committed.class);

    StoredRow moved = db.patch(users(), fence, "note", "migrated");
    assertFails(Reason.SCHEMA_CHANGED, () -> other.write(fenced.apply("b", fence)));
    assertFails(Reason.SCHEMA_CHANGED, () -> other.write(fenced.apply("a", fence)));
    db.commit(new Op.Delete(users(), moved));
    assertFails(Reason.SCHEMA_CHANGED, () -> db.write(fenced.apply("b", moved)));
    assertThat(ids(other.all(first))).containsExactly("a");
    assertThat(db.all(first)).isEmpty();
  }
}
