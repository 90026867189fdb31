package cosmoskv.kv;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.spi.Auditor;
import cosmoskv.spi.Call;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Item;
import cosmoskv.spi.KeyValueStore.ItemPage;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks the indexes whose entries are items, and then its rows, a page at a time. */
record KvAuditor(Partition partition) implements Auditor {

  @Override
  public Stretch audit(
      Requests requests, TableLayout table, @Nullable String from, boolean repair) {
    var apart = new TreeMap<String, IndexLayout>();
    table.current().stream()
        .filter(index -> index.storage().isApart())
        .forEach(index -> apart.put(Keys.pk(table, index), index));
    String rows = Keys.pk(table);
    // A position is a pk, an sk and the size of the next page. No key holds a space.
    List<String> position = Splitter.on(' ').splitToList(from == null ? start("") : from);
    String pk = position.get(0);
    if (!pk.equals(rows) && !apart.containsKey(pk)) {
      return audit(requests, table, start(following(apart, pk, rows)), repair);
    }
    int size = Integer.parseInt(position.get(2));
    ItemPage page = requests.run(call -> partition.page(call, pk, position.get(1), size));
    List<Item> items = page.items();
    int nextSize = Range.limitAfter(Lists.transform(items, Item::row));
    String next = page.more() ? Partition.after(page) + " " + nextSize : null;
    var inspection = new Inspection(partition, requests, table, repair);
    List<Item> live = inspection.live(items);
    if (pk.equals(rows)) {
      return new Stretch(live.size(), inspection.ofRows(live), next);
    }
    return new Stretch(
        0,
        inspection.ofEntries(requireNonNull(apart.get(pk)), live),
        next != null ? next : start(following(apart, pk, rows)));
  }

  private static String start(String pk) {
    return pk + "  " + Range.FIRST_LIMIT;
  }

  private static String following(TreeMap<String, IndexLayout> apart, String pk, String rows) {
    String next = apart.higherKey(pk);
    return next == null ? rows : next;
  }

  @Override
  public boolean clear(Call call, TableLayout table, IndexLayout retired) {
    if (retired.covers(table.revision())) {
      throw new DatabaseException(
          Reason.INVALID_QUERY, "Index '" + retired.name() + "' is still in use");
    }
    int deletes = (int) Math.min(partition.store().limits().batch().operations(), Range.MAX_LIMIT);
    ItemPage page = partition.page(call, Keys.pk(table, retired), "", deletes);
    Function<Item, Removal.Group> alone =
        item -> new Removal.Group(item.key(), null, null, List.of());
    Removal.run(partition, call, page.items().stream().map(alone).toList());
    return page.more();
  }
}
