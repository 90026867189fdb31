package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.backup.BackupFile.Header;
import cosmoskv.backup.BackupReader.Page;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.job.Rewriter;
import cosmoskv.schema.Column;
import cosmoskv.schema.Definition;
import cosmoskv.schema.DefinitionKind;
import cosmoskv.schema.Schema;
import cosmoskv.spi.Auditor;
import cosmoskv.spi.Item;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits one partition of a backup to the schemas that a live database has now. */
record Refit(Header header, Catalog catalog, String partition, long now) {
  static final String DETOUR =
      "Restore the file into an empty database, migrate that, and back the partition up from there";

  /**
   * The backup's rows are as a release on its schemas would write them, so that must be allowed.
   */
  void require() {
    for (StoredSchema saved : header.schemas()) {
      String id = saved.schema().id();
      StoredSchema live = catalog.schemas().get(id);
      Optional<String> objection = objection(live, saved.schema());
      if (objection.isPresent()) {
        boolean behind = live == null || live.schema().version() < saved.schema().version();
        throw PartitionRestore.refusal(
            partition,
            "schema '%s' %s. %s"
                .formatted(
                    id,
                    objection.get().replace("this code", "the backup"),
                    behind ? "Migrate first" : DETOUR));
      }
      for (Step step : stepsFrom(saved)) {
        if (step.earlier().layer().isEmpty()) {
          throw PartitionRestore.refusal(
              partition, "the layer of " + step.earlier() + " is not on the class path");
        }
      }
    }
  }

  private static Optional<String> objection(@Nullable StoredSchema live, Schema saved) {
    if (live == null) {
      return Optional.of("is missing");
    } else if (saved.version() < live.intactSince()) {
      String fault = "may have dropped a table, column or total since the backup's version %s";
      return Optional.of(fault.formatted(saved.version()));
    }
    return live.objectionTo(saved);
  }

  /**
   * Whether a table, or with a name its column, was only kept for the release before the backup's,
   * and the database has moved on. A later version may use the name for something else.
   */
  private boolean isBygone(String table, @Nullable String column) {
    for (StoredSchema saved : header.schemas()) {
      if (saved.table(table).isPresent() && hasMovedOn(saved)) {
        return saved
            .schema()
            .table(table)
            .filter(
                own -> column == null || column.startsWith("@") || own.column(column).isPresent())
            .isEmpty();
      }
    }
    return false;
  }

  private boolean hasMovedOn(StoredSchema saved) {
    return !liveOf(saved).schema().equals(saved.schema());
  }

  StoredSchema liveOf(StoredSchema saved) {
    return requireNonNull(catalog.schemas().get(saved.schema().id()));
  }

  /** The page in this partition and under the present schema; null if its table has gone. */
  @Nullable Page shape(Page page) {
    TableLayout live =
        catalog.tablesAndReceipts().stream()
            .filter(table -> table.name().equals(page.table().name()))
            .findFirst()
            .orElse(null);
    if (live == null || isBygone(live.name(), null)) {
      return null;
    }
    Set<String> bygone =
        page.table().table().columns().stream()
            .map(Column::name)
            .filter(column -> isBygone(live.name(), column))
            .collect(Collectors.toSet());
    var expiries = new Expiries(this, page.table(), live);
    Stream<StoredRow> rows =
        page.rows().stream().map(row -> expiries.apply(shape(bygone, live, row)));
    if (!page.partition().equals(partition) && live.table().column(Item.QUEUE).isPresent()) {
      UnaryOperator<Row> move = moveOfQueued(live.name());
      rows = rows.map(row -> live.row(move.apply(row), row.version(), row.expiresAt()));
    }
    return new Page(partition, live, rows.toList(), page.line());
  }

  /** Rows must join the queues that the new partition's own will, or they would lose their turn. */
  private UnaryOperator<Row> moveOfQueued(String table) {
    for (StoredSchema saved : header.schemas()) {
      for (Definition each : Iterables.concat(saved.schema().definitions(), saved.kept())) {
        DefinitionKind layer = each.layer().orElse(null);
        if (layer != null && layer.logs(each).contains(table)) {
          return row -> layer.movedTo(partition, each, row);
        }
      }
    }
    throw PartitionRestore.refusal(
        partition, "the layer of table '" + table + "' is not on the class path");
  }

  private StoredRow shape(Set<String> bygone, TableLayout live, StoredRow row) {
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    for (Column column : live.table().columns()) {
      columns.put(column.name(), bygone.contains(column.name()) ? null : row.get(column.name()));
    }
    Row values = Rewriter.withoutDropped(live, Row.from(columns));
    StoredRow shaped = live.row(values, row.version(), row.expiresAt());
    if (Auditor.flawsOf(live, shaped).stream()
        .anyMatch(flaw -> flaw.kind() == Auditor.Kind.NOT_UPGRADED)) {
      throw PartitionRestore.refusal(
          partition,
          "row %s of table '%s' is of a version that has been given up. %s"
              .formatted(row.key(), live.name(), DETOUR));
    }
    return shaped;
  }

  /** What a layer must do to its rows. {@code now} is null for a definition that has gone. */
  record Step(Definition earlier, @Nullable Definition now) {}

  /** First what the backup's own version had left to do, and then the way to the present one. */
  List<Step> stepsFrom(StoredSchema saved) {
    StoredSchema live = liveOf(saved);
    List<Step> steps = new ArrayList<>();
    Stream.concat(
            saved.work().behind().stream(),
            saved.kept().stream().filter(each -> hasMovedOn(saved) || !live.kept().contains(each)))
        .forEach(
            each -> steps.add(new Step(each, saved.schema().definition(each.id()).orElse(null))));
    saved.schema().definitions().stream()
        .filter(each -> !live.schema().definitions().contains(each))
        .forEach(
            each -> steps.add(new Step(each, live.schema().definition(each.id()).orElse(null))));
    return steps;
  }
}
