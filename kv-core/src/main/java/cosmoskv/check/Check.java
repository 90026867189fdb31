package cosmoskv.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.admin.CheckReport;
import cosmoskv.admin.CheckReport.Finding;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.job.Cursor;
import cosmoskv.job.Job;
import cosmoskv.job.Rewriter;
import cosmoskv.job.Rewriter.Rejection;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaJson;
import cosmoskv.schema.Table;
import cosmoskv.schema.Upgrade;
import cosmoskv.spi.Auditor;
import cosmoskv.spi.Auditor.Flaw;
import cosmoskv.spi.Auditor.Kind;
import cosmoskv.spi.TableLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Audits every table of every partition. Its cursor never passes a flaw that is left, so a run that
 * resumes reports it again.
 */
public final class Check {
  /** After this long, what an interrupted run saw says too little about the present. */
  private static final long RESUME_MILLIS = Duration.ofHours(1).toMillis();

  private static final int STRETCHES_PER_SAVE = 20;

  private final Job job;
  private final boolean repair;
  private final Predicate<TableLayout> chosen;
  private final List<Schema> code;
  private final Cursor cursor;
  private final List<Finding> left = new ArrayList<>();
  private final List<Finding> mended = new ArrayList<>();
  private Catalog catalog;
  private boolean mayWrite = true;
  private long rows;
  private long found;
  private long repaired;

  /**
   * A check or a repair of the chosen tables, which upgrades rows with the steps of {@code code}.
   */
  public Check(
      Job job, String task, boolean repair, Predicate<TableLayout> chosen, List<Schema> code) {
    this.chosen = chosen;
    this.code = code;
    this.job = job;
    this.repair = repair;
    this.catalog = job.catalog();

    this.cursor = new Cursor(job, task, task, STRETCHES_PER_SAVE);
  }

  @CanIgnoreReturnValue
  public CheckReport run() {
    JsonNode saved = cursor.position();
    if (Math.abs(job.environment().millis() - saved.path("at").asLong()) > RESUME_MILLIS) {
      saved = MissingNode.getInstance();
    }
    rows = saved.path("rows").asLong();
    repaired = saved.path("repaired").asLong();
    found = repaired;
    List<String> tables =
        catalog.tables().stream().filter(chosen).map(TableLayout::name).sorted().toList();
    for (String partition : job.partitions()) {
      for (String table : tables) {
        int order = partition.compareTo(saved.path("partition").asText());
        order = order != 0 ? order : table.compareTo(saved.path("table").asText());
        if (order > 0 || (order == 0 && saved.hasNonNull("from"))) {
          String from = order == 0 ? saved.path("from").asText() : null;
          Job.within(partition, () -> audit(partition, table, from));
        }
      }
    }
    ifAllowed(cursor::remove);
    return new CheckReport(
        rows, found, repaired, Stream.concat(left.stream(), mended.stream()).toList());
  }

  private void audit(String partition, String name, @Nullable String start) {
    Auditor auditor = job.adapter(partition).auditor();
    for (String position = start; ; ) {
      TableLayout table =
          catalog.tables().stream().filter(each -> each.name().equals(name)).findAny().orElse(null);
      if (table == null) {
        return;
      }
      Auditor.Stretch stretch;
      try {
        stretch =
            auditor == null
                ? revisions(partition, table)
                : auditor.audit(job::step, table, position, repair);
        List<Flaw> flaws = new ArrayList<>(stretch.flaws());
        // A migration that is still going through the table will upgrade its rows.
        flaws.removeIf(
            flaw ->
                flaw.kind() == Kind.NOT_UPGRADED
                    && ownerOf(name).work().rewrite().containsKey(name));
        (repair ? update(partition, table, flaws) : flaws)
            .forEach(flaw -> note(partition, name, flaw));
      } catch (DatabaseException e) {
        if (e.reason() != Reason.SCHEMA_CHANGED) {
          throw e;
        }
        catalog = job.catalog();
        if (catalog.tables().contains(table)) {
          throw e;
        }
        continue;
      }
      rows += stretch.rows();
      job.report(Stage.CHECKING, partition, name, auditor == null ? 0 : stretch.rows());
      position = stretch.next();
      if (found == repaired) {
        save(partition, name, position);
      }
      if (position == null) {
        return;
      }
    }
  }

  /** Where the backend keeps the entries, only revisions can be wrong. A table is one stretch. */
  private Auditor.Stretch revisions(String partition, TableLayout table) {
    List<Flaw> flaws = new ArrayList<>();
    int seen = 0;
    for (List<StoredRow> page : job.walk(Stage.CHECKING, partition, table, null)) {
      page.forEach(row -> flaws.addAll(Auditor.flawsOf(table, row)));
      seen += page.size();
    }
    return new Auditor.Stretch(seen, flaws, null);
  }

  /** Rewrites the outdated rows, and returns the flaws as they then stand. */
  private List<Flaw> update(String partition, TableLayout table, List<Flaw> flaws) {
    Table inForce = ownerOf(table.name()).schema().table(table.name()).orElse(null);
    Upgrade steps =
        code.stream()
            .flatMap(schema -> schema.table(table.name()).stream())
            .filter(
                own -> inForce != null && own.versions().latest() >= inForce.versions().latest())
            .findFirst()
            .flatMap(Table::upgrade)
            .orElse(null);
    Predicate<Flaw> mendable =
        flaw -> flaw.kind() == Kind.OUTDATED || (flaw.kind() == Kind.NOT_UPGRADED && steps != null);
    List<Key> keys =
        flaws.stream()
            .filter(mendable)
            .map(flaw -> Objects.requireNonNull(flaw.row()))
            .distinct()
            .toList();

    Rewriter.Rule rule =
        (key, row) -> {
          if (row == null || Auditor.flawsOf(table, row).stream().noneMatch(mendable)) {
            return Optional.empty();
          }
          Row upgrade =
              steps == null ? Row.of() : steps.changes(row, Objects.requireNonNull(inForce));
          return Optional.of(
              Rewriter.rewrite(table, row, respelt(table.table(), row).with(upgrade)));
        };
    Map<Key, Rejection> rejected = new HashMap<>();
    job.get(
        partition,
        table,
        keys,
        (some, found) ->
            new Rewriter(job, partition, table, Catalog.EMPTY, rule)
                .run(found.stream().flatMap(Optional::stream).toList(), true)
                .forEach(rejection -> rejected.put(rejection.key(), rejection)));
    return Lists.transform(
        flaws, flaw -> mendable.test(flaw) ? after(flaw, rejected.get(flaw.row())) : flaw);
  }

  private StoredSchema ownerOf(String table) {
    return catalog.schemas().values().stream()
        .filter(each -> each.table(table).isPresent())
        .findFirst()
        .orElseThrow();
  }

  /** The values that are not in their one form, in that form. One that is wrong stays as it is. */
  private static Row respelt(Table table, Row row) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Column column : table.columns()) {
      try {
        values.put(column.name(), column.accept(row.get(column.name())));
      } catch (DatabaseException e) {
        // It has been reported as invalid.
      }
    }
    values.entrySet().removeIf(each -> Objects.equals(each.getValue(), row.get(each.getKey())));
    Key key = table.keyOf(row.with(Row.from(values)));
    values
        .keySet()
        .removeIf(column -> table.key().contains(column) && !key.equals(table.keyOf(row)));
    return Row.from(values);
  }

  private static Flaw after(Flaw flaw, @Nullable Rejection rejection) {
    String index = rejection == null ? null : rejection.index();
    boolean duplicate = index != null && (flaw.index() == null || index.equals(flaw.index()));
    Kind kind = duplicate ? Kind.DUPLICATE : flaw.kind();
    return new Flaw(kind, duplicate ? index : flaw.index(), flaw.row(), rejection == null);
  }

  private void note(String partition, String table, Flaw flaw) {
    found++;
    repaired += flaw.repaired() ? 1 : 0;
    List<Finding> list = flaw.repaired() ? mended : left;
    if (list.size() < CheckReport.MAX_FINDINGS) {
      list.add(
          new Finding(flaw.kind(), partition, table, flaw.index(), flaw.row(), flaw.repaired()));
    }
  }

  private void save(String partition, String table, @Nullable String from) {
    ObjectNode position = SchemaJson.object().put("at", job.environment().millis());
    position.put("rows", rows).put("repaired", repaired);
    position.put("partition", partition).put("table", table).put("from", from);
    ifAllowed(() -> cursor.advance(1, position));
  }

  /** A credential that may only read still gets its check, though one that cannot resume. */
  private void ifAllowed(Runnable write) {
    try {
      if (mayWrite) {
        write.run();
      }
    } catch (DatabaseException e) {
      if (e.reason() != Reason.ACCESS_DENIED) {
        throw e;
      }
      mayWrite = false;
    }
  }
}
