package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.entity.Entity;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A call that is given twice adds to the first or is refused, and never replaces it in silence. */
class RepeatedCallTest {
  record Visit(String id, String note, Instant seen, Instant left) {}

  private final Entity<Visit, String> visits = Entity.of("visits", Visit.class, Visit::id);
  private final Releases app = new Releases();

  @Test
  void aDefinitionThatContradictsItself_isRefused() {
    Duration day = Duration.ofDays(1);

    Stream.<Runnable>of(
            () -> visits.expiring(Visit::seen, day).expiring(Visit::left, day),
            () -> visits.renamed("a", Visit::note).renamed("b", Visit::note),
            () -> visits.added(Visit::note, "a").added(Visit::note, "b"),
            () -> visits.removed("ip", "a").removed("ip", "b"),
            () -> visits.renamedFrom("a").renamedFrom("b"),
            () -> visits.atVersion(2).atVersion(3),
            () -> Table.builder("t").key("a").key("b"),
            () -> Table.builder("t").retention("a", day).retention("b", day),
            () -> Index.on("i", "a").skipping("b").skipping("c"))
        .forEach(definition -> fails(Reason.INVALID_SCHEMA, definition::run));
    assertThat(visits.expiring(Visit::seen, day).expiring(Visit::seen, day).table())
        .isEqualTo(visits.expiring(Visit::seen, day).table());
  }

  @Test
  void aWriteOrQueryThatWouldForgetTheFirstCall_isRefused() {
    var increment = Write.increment("t", Key.of("a"), "n", 1).orStartFrom(Row.of("n", 1));

    fails(Reason.INVALID_VALUE, () -> increment.orStartFrom(Row.of("n", 2)));
    fails(Reason.INVALID_QUERY, () -> Query.of("t").skipping("a").skipping("b"));
  }

  @Test
  void excludeDeleted_holdsBeforeStoredAsAfterIt() {
    var soft = visits.softDeleting();
    Database db = app.deploy(soft);
    db.insert(soft, new Visit("a", null, null, null));
    db.delete(soft, "a");

    assertThat(db.query(soft).stored().count()).isEqualTo(1);
    assertThat(db.query(soft).excludeDeleted().stored().count()).isZero();
    assertThat(db.query(soft).stored().excludeDeleted().stored().count()).isZero();
  }

  @Test
  void twoProgressListeners_bothHear() {
    app.deploy(visits).insert(visits, new Visit("a", null, null, null));
    List<Object> first = new ArrayList<>();
    List<Object> second = new ArrayList<>();

    assertThat(app.admin.withProgress(first::add).withProgress(second::add).check().findings())
        .isEmpty();

    assertThat(first).isNotEmpty().isEqualTo(second);
  }
}
