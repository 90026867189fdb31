package cosmoskv.operations;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.admin.Status;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.job.Job;
import cosmoskv.migration.Transitions;
import cosmoskv.schema.Schema;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    for (String name : job.partitions()) {
      sizes.add(new Status.PartitionSize(name, job.step(job.adapter(name)::size)));
    }
    return new Status(List.copyOf(schemas), List.copyOf(sizes), catalog.restoring() != null);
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
