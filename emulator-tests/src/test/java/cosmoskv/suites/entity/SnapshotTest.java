package cosmoskv.suites.entity;

import static cosmoskv.schema.SchemaChange.Impact.BREAKING;
import static cosmoskv.schema.SchemaChange.Impact.NEEDS_BACKFILL;
import static cosmoskv.schema.SchemaChange.Impact.SAFE;
import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.entity.Component;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.entity.Snapshot;
import cosmoskv.entity.Unique;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaDiff;
import cosmoskv.schema.TableSource;
import cosmoskv.suites.backend.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTest {
  enum State {
    OPEN,
    PAID
  }

  enum Reordered {
    PAID,
    OPEN
  }

  enum Fewer {
    OPEN
  }

  record Line(String sku, int count) {}

  record Wider(String sku, int count, int discount) {}

  record Order(String id, State state, List<Line> lines) {}

  private static final Entity<Order, String> ORDERS = Entity.of("orders", Order.class, Order::id);

  private static SchemaDiff diff(TableSource before, TableSource... after) {
    String text = Snapshot.of(Schema.of("app", 1, before)).toString();
    return Snapshot.parse(text).diff(Schema.of("app", 2, after));
  }

  private static <T extends Record> SchemaDiff edit(Class<T> type, Component<T, ?> key) {
    return diff(ORDERS, Entity.of("orders", type, key));
  }

  @Test
  void text_survivesAnEditor_andNamesNoClass(@TempDir Path directory) throws IOException {
    Snapshot snapshot = Snapshot.of(Schema.of("app", 1, ORDERS));
    String saved = "\uFEFF" + snapshot.toString().replace("\n", "\r\n");

    assertThat(Snapshot.read(Files.writeString(directory.resolve("app.json"), saved)))
        .isEqualTo(snapshot);
    assertThat(saved).contains("\"PAID\"").doesNotContain("Order", "Line", "State");
  }

  @Test
  void renamedClassesAndAdditions_areSafe() {
    record Shuffled(List<Line> lines, State state, String id) {}
    record More(String id, Reordered state, List<Line> lines, Optional<String> note) {}
    record Next(String id, State state, List<Line> lines, int count) {}

    assertThat(edit(Shuffled.class, Shuffled::id).changes()).isEmpty();
    assertThat(
            List.of(
                edit(More.class, More::id),
                diff(
                    ORDERS,
                    ORDERS.evolve(
                        Next.class, old -> new Next(old.id(), old.state(), old.lines(), 0))),
                diff(ORDERS, ORDERS, Entity.of("lines", Line.class, Line::sku)),
                diff(ORDERS.with(Group.on("byState", Order::state)), ORDERS)))
        .allSatisfy(diff -> assertThat(diff.changes()).isNotEmpty())
        .extracting(SchemaDiff::impact)
        .containsOnly(SAFE);
  }

  @Test
  void newAndChangedPatterns_needBackfill() {
    var grouped = ORDERS.with(Group.on("byState", Order::state));

    assertThat(diff(ORDERS, grouped).impact()).isEqualTo(NEEDS_BACKFILL);
    assertThat(diff(grouped, ORDERS.with(Unique.on("byState", Order::state))).impact())
        .isEqualTo(NEEDS_BACKFILL);
  }

  @Test
  void editsToAStoredVersion_areBreaking() {
    record Added(String id, State state, List<Line> lines, long total) {}
    record Shrunk(String id, Fewer state, List<Line> lines) {}
    record Deep(String id, State state, List<Wider> lines) {}
    record Retyped(UUID id, State state, List<Line> lines) {}

    assertThat(
            List.of(
                edit(Added.class, Added::id),
                edit(Shrunk.class, Shrunk::id),
                edit(Deep.class, Deep::id),
                edit(Retyped.class, Retyped::id),
                edit(Order.class, Order::state),
                diff(ORDERS),
                diff(ORDERS.softDeleting(), ORDERS),
                diff(ORDERS.evolve(Order.class, same -> same), ORDERS)))
        .extracting(SchemaDiff::impact)
        .containsOnly(BREAKING);
  }

  @Test
  void migration_refusesAnEditedVersion() {
    record Shrunk(String id, Fewer state, List<Line> lines) {}
    var options = DatabaseOptions.defaults();
    try (Admin admin = Admin.on(Backend.MEMORY.adapter(options.environment()), options)) {
      admin.migrate(Schema.of("app", 1, ORDERS));
      Schema edited = Schema.of("app", 2, Entity.of("orders", Shrunk.class, Shrunk::id));

      assertThat(fails(Reason.MIGRATION_REFUSED, () -> admin.migrate(edited)))
          .hasMessageContaining("change 'state' as enum [OPEN, PAID] in version 1 to enum [OPEN]");
    }
  }
}
