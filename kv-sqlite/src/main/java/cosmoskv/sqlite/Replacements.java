package cosmoskv.sqlite;

import cosmoskv.spi.ItemOp;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces items on one connection, setting only those indexed columns that change. SQLite rewrites
 * the index of each column that is set, changed or not, and each index is one more page to sync.
 *
 * <p>There is a statement for each set of columns, and it matches an item only if exactly those
 * differ. The set that a table's last replacement had is tried first, since asking costs a
 * statement too.
 */
final class Replacements {
  /** A set of these is a number, with a bit for each. */
  private static final List<String> INDEXED =
      List.of("expires_at", "slot0", "slot1", "slot2", "slot3");

  /** The parameter of the first of them, in {@link ItemTable#columns}. */
  private static final int FIRST = 7;

  private static final String GUARDED = ItemTable.AT_KEY + " AND version = ?13 AND stamp = ?14";
  private static final List<String> UPDATES =
      IntStream.range(0, 1 << INDEXED.size()).mapToObj(Replacements::updateSql).toList();
  private static final String CHANGED =
      IntStream.range(0, INDEXED.size())
          .mapToObj(i -> (1 << i) + " * (" + INDEXED.get(i) + " IS NOT ?" + (FIRST + i) + ")")
          .collect(Collectors.joining(" + ", "SELECT ", " AS changed FROM items" + GUARDED));

  private final Map<String, Integer> lastByPk = new HashMap<>();

  private static String updateSql(int changed) {
    var set =
        new StringBuilder("UPDATE items SET version = ?4, stamp = ?5, revision = ?6, data = ?12");
    var where = new StringBuilder(GUARDED);
    for (int i = 0; i < INDEXED.size(); i++) {
      boolean differs = (changed & (1 << i)) != 0;
      String parameter = " ?" + (FIRST + i);
      where
          .append(" AND ")
          .append(INDEXED.get(i))
          .append(differs ? " IS NOT" : " IS")
          .append(parameter);
      if (differs) {
        set.append(", ").append(INDEXED.get(i)).append(" =").append(parameter);
      }
    }
    return set.append(where).toString();
  }

  /** False if the item is missing, or is not of the guard's version. */
  boolean apply(Session session, String partition, ItemOp.Replace op) throws SQLException {
    @Nullable Object[] arguments = Arrays.copyOf(ItemTable.columns(partition, op.item()), 14);
    arguments[12] = op.guard().number();
    arguments[13] = op.guard().stamp();
    if (session.update(UPDATES.get(lastByPk.getOrDefault(op.key().pk(), 0)), arguments) == 1) {
      return true;
    }
    Integer changed = session.first(CHANGED, r -> r.getInt(1), arguments);
    if (changed == null) {
      return false;
    }
    lastByPk.put(op.key().pk(), changed);
    return session.update(UPDATES.get(changed), arguments) == 1;
  }
}
