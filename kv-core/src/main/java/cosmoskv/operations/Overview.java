package cosmoskv.operations;

import com.github.f4b6a3.ulid.Ulid;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.admin.Status;
import cosmoskv.admin.Status.Backlog;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.commit.Pruner;
import cosmoskv.job.Job;
import cosmoskv.migration.Transitions;
import cosmoskv.schema.Definition;
import cosmoskv.schema.DefinitionKind;
import cosmoskv.schema.Schema;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads how a database stands, and changes nothing. */
public final class Overview {
  private Overview() {}

  public static Status status(Job job) {
    Catalog catalog = job.anyCatalog();
    if (catalog.engine() == null) {
      // The backend's own error says what is missing.
      catalog = job.catalog();
    }
    List<Status.SchemaState> schemas = new ArrayList<>();
    for (StoredSchema stored : catalog.schemas().values()) {
      schemas.add(
          new Status.SchemaState(stored.schema(), unfinished(stored), Transitions.kept(stored)));
    }
    List<Status.PartitionSize> sizes = new ArrayList<>();
    List<Backlog> backlogs = new ArrayList<>();
    boolean restoring = catalog.restoring() != null;
    List<TableLayout> logs = restoring ? List.of() : logsOf(catalog);
    List<String> partitions = job.partitions();
    for (String name : partitions) {
      sizes.add(new Status.PartitionSize(name, job.step(job.adapter(name)::size)));
      for (TableLayout log : logs) {
        pending(job, name, log).ifPresent(backlogs::add);
      }
    }
    Pruner.tablesOf(catalog).forEach(table -> expired(job, table).ifPresent(backlogs::add));
    return new Status(
        List.copyOf(schemas),
        List.copyOf(sizes),
        restoring,
        List.copyOf(catalog.notices().closed().keySet()),
        catalog.notices().backups().size(),
        List.copyOf(backlogs),
        restoring ? List.of() : messages(job, catalog, partitions));
  }

  private static List<Status.Messages> messages(Job job, Catalog catalog, List<String> partitions) {
    List<Status.Messages> messages = new ArrayList<>();
    for (Definition definition : catalog.definitions()) {
      DefinitionKind layer = definition.layer().orElse(null);
      if (layer != null && !layer.consumers(definition).isEmpty()) {
        var inboxes = new Inboxes(definition, layer);
        for (TableLayout log : tablesNamed(catalog, layer.logs(definition))) {
          for (String partition : partitions) {
            job.walk(Stage.COUNTING, partition, log, null)
                .forEach(rows -> rows.forEach(row -> inboxes.add(partition, row)));
          }
        }
        messages.addAll(inboxes.report(since -> age(job, since)));
      }
    }
    return List.copyOf(messages);
  }

  /** The logs that their layers work off themselves. */
  private static List<TableLayout> logsOf(Catalog catalog) {
    List<String> names = new ArrayList<>();
    for (Definition definition : catalog.definitions()) {
      definition
          .layer()
          .filter(layer -> layer.consumers(definition).isEmpty())
          .ifPresent(layer -> names.addAll(layer.logs(definition)));
    }
    return tablesNamed(catalog, names);
  }

  private static List<TableLayout> tablesNamed(Catalog catalog, List<String> names) {
    return catalog.tables().stream().filter(table -> names.contains(table.name())).toList();
  }

  private static Optional<Backlog> pending(Job job, String partition, TableLayout log) {
    LongSummaryStatistics written =
        Streams.stream(job.walk(Stage.COUNTING, partition, log, null))
            .flatMap(List::stream)
            .mapToLong(row -> Ulid.getTime(row.version().stamp()))
            .summaryStatistics();
    return written.getCount() == 0
        ? Optional.empty()
        : Optional.of(
            new Backlog(
                Backlog.Kind.LOG,
                log.name(),
                Optional.of(partition),
                written.getCount(),
                age(job, written.getMin())));
  }

  private static Optional<Backlog> expired(Job job, TableLayout table) {
    return job.step(call -> job.root().expired(call, table))
        .map(
            found ->
                new Backlog(
                    Backlog.Kind.EXPIRED,
                    table.name(),
                    Optional.empty(),
                    found.rows(),
                    age(job, found.since())));
  }

  private static Duration age(Job job, long since) {
    return Duration.ofMillis(
        Math.max(0, LongMath.saturatedSubtract(job.environment().millis(), since)));
  }

  private static List<String> unfinished(StoredSchema stored) {
    Schema target = stored.work().target();
    List<String> steps = new ArrayList<>();
    for (String index : Transitions.unread(stored)) {
      steps.add(
          target == null
              ? "remove " + index
              : "build " + index + " for version " + target.version());
    }
    if (target == null) {
      Set<String> tables = stored.work().rewrite().keySet();
      tables.forEach(table -> steps.add("rewrite the rows of table '" + table + "'"));
    } else if (steps.isEmpty() && stored.work().behind().isEmpty()) {
      steps.add("try the rows against version " + target.version());
    }
    stored.work().erase().forEach(table -> steps.add("remove table '" + table.name() + "'"));
    steps.addAll(Transitions.behind(stored));
    if (stored.work().outwait()) {
      steps.add("wait until every process leaves tombstones");
    }
    return steps;
  }

  public static long count(Job job, String name) {
    Map<String, TableLayout> tables = Maps.uniqueIndex(job.catalog().tables(), TableLayout::name);
    TableLayout table = tables.get(name);
    if (table == null) {
      throw RowErrors.unknown(name, tables.keySet());
    }
    return job.partitions().stream()
        .flatMap(partition -> Streams.stream(job.walk(Stage.COUNTING, partition, table, null)))
        .mapToLong(List::size)
        .sum();
  }
}
