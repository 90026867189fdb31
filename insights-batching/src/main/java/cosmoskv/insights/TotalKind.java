package cosmoskv.insights;

import cosmoskv.Database;
import cosmoskv.Row;
import cosmoskv.schema.Definition;
import cosmoskv.schema.DefinitionKind;
import cosmoskv.schema.SchemaChange;
import cosmoskv.schema.SchemaChange.Kind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How totals join migrations. It is public only for the service loader, and not API. */
public final class TotalKind implements DefinitionKind {
  /** For the service loader. */
  public TotalKind() {}

  @Override
  public String name() {
    return Definitions.KIND;
  }

  @Override
  public List<String> logs(Definition definition) {
    return List.of(Storage.LOG);
  }

  @Override
  public void check(Definition definition) {
    Definitions.recover(definition);
  }

  @Override
  public List<SchemaChange> compare(Definition before, Definition after) {
    Total was = Definitions.recover(before);
    Total now = Definitions.recover(after);
    List<SchemaChange> changes = new ArrayList<>();
    if (!was.series().equals(now.series())) {
      boolean zoneAlone =
          was.dimensions().equals(now.dimensions()) && was.bucket().equals(now.bucket());
      String part = zoneAlone ? "the time zone" : "the dimensions or the bucket";
      changes.add(after.change(Kind.DEFINITION_EDITED, null, "change " + part + " of"));
    }
    for (Measure measure : now.measures()) {
      String named = measure.kind() + " '" + measure.name() + "'";
      if (!was.measures().contains(measure)) {
        changes.add(after.change(Kind.DEFINITION_ADDED, measure.label(), "add " + named + " to"));
      } else if (measure.kind() == Measure.Kind.DISTINCT
          && now.precisionOf(measure) != was.precisionOf(measure)) {
        boolean finer = now.precisionOf(measure) > was.precisionOf(measure);
        String action = (finer ? "lower" : "raise") + " the standard error of " + named + " in";
        changes.add(
            after.change(
                finer ? Kind.DEFINITION_ADDED : Kind.DEFINITION_EDITED, measure.label(), action));
      }
    }
    for (Measure measure : was.measures()) {
      if (!now.measures().contains(measure)) {
        String action = "drop " + measure.kind() + " '" + measure.name() + "' from";
        changes.add(after.change(Kind.DEFINITION_DROPPED, measure.label(), action));
      }
    }
    Duration forEver = ChronoUnit.FOREVER.getDuration();
    int longer = now.retention().orElse(forEver).compareTo(was.retention().orElse(forEver));
    if (longer > 0) {
      changes.add(after.change(Kind.RETENTION_LENGTHENED, null, "lengthen the retention of"));
    } else if (longer < 0) {
      changes.add(after.change(Kind.RETENTION_SHORTENED, null, "shorten the retention of"));
    }
    return changes;
  }

  @Override
  public UnaryOperator<Row> extension(Definition definition, String table) {
    Total total = Definitions.recover(definition);
    return row ->
        table.equals(Storage.VALUES) && total.series().equals(row.get("total"))
            ? row.with(Storage.extension(total, row))
            : row;
  }

  @Override
  public void catchUp(Database partition, Definition earlier, @Nullable Definition now) {
    Total was = Definitions.recover(earlier);
    Total inForce = now == null ? null : Definitions.recover(now);
    if (inForce == null || !was.series().equals(inForce.series())) {
      Totals.of(partition).erase(was);
    } else {
      Totals.of(partition).align(was, inForce);
    }
  }
}
