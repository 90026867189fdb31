package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.catalog.Redating;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Retention;
import cosmoskv.spi.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/**
 * Gives the saved rows of one table the expiry that they would have, had they stayed in the
 * database. A later rule reaches only the rows that no earlier one had ended by then.
 */
final class Expiries {
  /** An earlier rule, and when it was replaced. */
  private record Earlier(ToLongFunction<StoredRow> expiry, long until) {}

  /** The present rule, those since the backup, and whether they go back to the backup's own. */
  private record Rule(UnaryOperator<StoredRow> present, List<Earlier> earlier, boolean known) {}

  private final Refit refit;
  private final TableLayout live;
  private final List<Rule> rules = new ArrayList<>();

  Expiries(Refit refit, TableLayout saved, TableLayout live) {
    this.refit = refit;
    this.live = live;
    for (StoredSchema schema : refit.header().schemas()) {
      if (schema.table(live.name()).isPresent()) {
        addRetention(saved.table().retention(), since(schema, live.name()));
        for (Definition was : schema.schema().definitions()) {
          List<Redating> changes = since(schema, was.id());
          refit
              .liveOf(schema)
              .schema()
              .definition(was.id())
              .filter(now -> !now.equals(was))
              .ifPresent(now -> addDefinition(was, now, changes));
        }
      }
    }
  }

  private List<Redating> since(StoredSchema saved, String subject) {
    long began = refit.header().began().toEpochMilli();
    return refit.liveOf(saved).redatings().stream()
        .filter(each -> each.subject().equals(subject))
        .filter(each -> each.at() >= began && !saved.redatings().contains(each))
        .toList();
  }

  private void addRetention(Optional<Retention> was, List<Redating> changes) {
    boolean same = was.equals(live.table().retention());
    if (!same || !changes.isEmpty()) {
      rules.add(
          new Rule(
              this::dated,
              earlier(
                  changes,
                  each ->
                      row ->
                          each.retention() == null
                              ? StoredRow.NEVER
                              : each.retention().expiryOf(row)),
              same
                  || changes.stream()
                      .anyMatch(each -> was.equals(Optional.ofNullable(each.retention())))));
    }
  }

  private void addDefinition(Definition was, Definition now, List<Redating> changes) {
    rules.add(
        new Rule(
            extension(now),
            earlier(
                changes,
                each ->
                    extension(requireNonNull(each.definition())).andThen(StoredRow::expiresAt)
                        ::apply),
            changes.stream().anyMatch(each -> was.equals(each.definition()))));
  }

  private UnaryOperator<StoredRow> extension(Definition definition) {
    UnaryOperator<Row> extend = definition.layer().orElseThrow().extension(definition, live.name());
    return row -> dated(live.row(extend.apply(row), row.version(), row.expiresAt()));
  }

  private StoredRow dated(StoredRow row) {
    return live.row(row, row.version(), live.expiryOf(row));
  }

  private static List<Earlier> earlier(
      List<Redating> changes, Function<Redating, ToLongFunction<StoredRow>> expiry) {
    return changes.stream().map(each -> new Earlier(expiry.apply(each), each.at())).toList();
  }

  StoredRow apply(StoredRow saved) {
    StoredRow row = saved;
    for (Rule rule : rules) {
      row = apply(rule, row);
    }
    return row;
  }

  private StoredRow apply(Rule rule, StoredRow row) {
    StoredRow later = rule.present().apply(row);
    for (Earlier each : rule.earlier()) {
      long expiry = each.expiry().applyAsLong(row);
      if (expiry <= Math.min(each.until(), refit.now())) {
        return live.row(row, row.version(), expiry);
      }
    }
    if (!rule.known() && row.expiresAt() <= refit.now() && later.expiresAt() > refit.now()) {
      throw PartitionRestore.refusal(
          refit.partition(),
          "nothing records when the retention of table '%s' was lengthened, and so whether row %s had expired by then. To leave such rows out: %s. To keep them, restore with this library's second release, which kept no such record"
              .formatted(live.name(), row.key(), Refit.DETOUR));
    }
    return later;
  }
}
