package cosmoskv.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Retention;
import cosmoskv.schema.SchemaJson;
import cosmoskv.spi.TableLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change to the rule by which rows expire. It tells a restore which rows lived to see it.
 *
 * @param subject a table, or a {@link Definition#id()}
 * @param at when the migration had reached every row, in epoch milliseconds
 * @param retention the table's earlier one, if it had any
 * @param definition the earlier one; null for a table
 */
public record Redating(
    String subject, long at, @Nullable Retention retention, @Nullable Definition definition) {
  private static final long UNFINISHED = Long.MAX_VALUE;

  /** Those of a state that is stored now, in place of an earlier one. */
  static List<Redating> of(StoredSchema before, StoredSchema after, long now) {
    List<Redating> all = new ArrayList<>(after.redatings());
    for (TableLayout old : before.tables()) {
      var retention = old.table().retention();
      if (after
          .table(old.name())
          .filter(it -> !it.table().retention().equals(retention))
          .isPresent()) {
        all.add(new Redating(old.name(), UNFINISHED, retention.orElse(null), null));
      }
    }
    for (Definition old : before.schema().definitions()) {
      if (after.schema().definition(old.id()).filter(it -> !it.equals(old)).isPresent()) {
        all.add(new Redating(old.id(), UNFINISHED, null, old));
      }
    }
    all.removeIf(
        each ->
            after.table(each.subject).isEmpty()
                && after.schema().definition(each.subject).isEmpty());
    all.replaceAll(
        each ->
            each.at == UNFINISHED && each.isDoneIn(after.work())
                ? new Redating(each.subject, now, each.retention, each.definition)
                : each);
    return List.copyOf(all);
  }

  private boolean isDoneIn(StoredSchema.Work work) {
    return definition == null ? !work.rewrite().containsKey(subject) : work.behind().isEmpty();
  }

  static Redating read(JsonNode node) {
    return new Redating(
        node.path("subject").asText(),
        node.path("at").asLong(),
        node.has("column")
            ? new Retention(
                node.path("column").asText(), Duration.ofMillis(node.path("ms").asLong()))
            : null,
        node.has("definition") ? SchemaJson.definition(node.path("definition")) : null);
  }

  ObjectNode toJson() {
    ObjectNode node = SchemaJson.object().put("subject", subject).put("at", at);
    if (retention != null) {
      node.put("column", retention.column()).put("ms", retention.duration().toMillis());
    }
    return definition == null ? node : node.set("definition", SchemaJson.write(definition));
  }
}
