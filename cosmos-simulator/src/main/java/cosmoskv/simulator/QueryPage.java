package cosmoskv.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import cosmoskv.simulator.SortedIndex.Place;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One page of a query's results, each as JSON, and where the next begins if there is one.
 *
 * @param loads the sum of {@link CostModel#load} over the items loaded, returned or not
 */
record QueryPage(List<String> documents, double loads, @Nullable Continuation next) {
  /** Room for what surrounds the documents in a response. */
  private static final int ENVELOPE_BYTES = 128;

  static QueryPage read(
      Query query,
      ItemSet items,
      Predicate<Expr.Path> indexed,
      Predicate<Item> visible,
      Continuation start,
      int maxItems) {
    Expr served = IndexedFilter.of(query.filter(), indexed);
    AccessPath access = new AccessPath(query, served, indexed, items);
    if (query.count() != null) {
      boolean indexAlone =
          IndexedFilter.isServed(query.filter(), indexed)
              && IndexedFilter.isServed(query.count().counted(), indexed);
      QueryPage page = count(query, query.count(), served, access, visible);
      return indexAlone ? new QueryPage(page.documents, 0, null) : page;
    }
    int wanted = query.top() == null ? Integer.MAX_VALUE : query.top() - start.returned();
    Place place = start.place();
    List<String> documents = new ArrayList<>();
    int bytes = 0;
    double loads = 0;
    // The next page starts after this one's last result, and pays for what lies past that.
    double loadsToLastResult = 0;
    // DISTINCT learns what earlier pages returned by passing over their items again.
    Set<JsonNode> seen = new HashSet<>();
    boolean replay = query.distinct() && !(access.onePerValue() && isPastValue(place));
    Iterator<Map.Entry<Place, Item>> entries = access.after(replay ? null : place);
    while (documents.size() < wanted && entries.hasNext()) {
      Map.Entry<Place, Item> entry = entries.next();
      JsonNode loaded = load(entry.getValue(), served, visible);
      if (loaded == null) {
        continue;
      }
      Place key = entry.getKey();
      boolean isNew = place == null || access.isPast(key, place);
      loads += isNew ? CostModel.load(entry.getValue().size()) : 0;
      JsonNode value = select(query, query.projection(), loaded);
      if (value.isMissingNode() || (query.distinct() && !seen.add(value)) || !isNew) {
        continue;
      }
      String document = value.toString();
      int size = document.getBytes(UTF_8).length;
      if (documents.size() == maxItems
          || bytes + documents.size() + size + ENVELOPE_BYTES > Limits.RESPONSE_BYTES) {
        if (documents.isEmpty()) {
          throw new ServiceException(413, 0, "One result is larger than a response may be");
        }
        Continuation next = new Continuation(place, start.returned() + documents.size(), false);
        return new QueryPage(documents, loadsToLastResult, next);
      }
      documents.add(document);
      bytes += size;
      loadsToLastResult = loads;
      place = key;
      if (access.onePerValue() && !key.values().get(key.values().size() - 1).isContainerNode()) {
        place = access.pastValue(key);
        entries = access.after(place);
      }
    }
    return new QueryPage(documents, loads, null);
  }

  private static boolean isPastValue(@Nullable Place place) {
    return place != null
        && (place.sequence() == Long.MIN_VALUE || place.sequence() == Long.MAX_VALUE);
  }

  private static QueryPage count(
      Query query, Expr.Count count, Expr served, AccessPath access, Predicate<Item> visible) {
    long total = 0;
    double loads = 0;
    for (Iterator<Map.Entry<Place, Item>> entries = access.after(null); entries.hasNext(); ) {
      Item item = entries.next().getValue();
      JsonNode loaded = load(item, served, visible);
      if (loaded != null) {
        loads += CostModel.load(item.size());
        total += select(query, count.counted(), loaded).isMissingNode() ? 0 : 1;
      }
    }
    JsonNode value = query.projection().eval(LongNode.valueOf(total));
    return new QueryPage(
        value.isMissingNode() ? List.of() : List.of(value.toString()), loads, null);
  }

  /** The item's document, unless it has expired or the indexes rule it out. */
  private static @Nullable JsonNode load(Item item, Expr served, Predicate<Item> visible) {
    if (!visible.test(item)) {
      return null;
    }
    JsonNode document = item.document();
    return served.holds(document) ? document : null;
  }

  private static JsonNode select(Query query, Expr selected, JsonNode document) {
    return query.filter().holds(document) ? selected.eval(document) : Json.UNDEFINED;
  }
}
