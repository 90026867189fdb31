package cosmoskv.sqlite;

import static cosmoskv.StoredRow.NEVER;
import static cosmoskv.sqlite.Fixtures.creating;
import static cosmoskv.sqlite.Fixtures.prepared;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Version;
import cosmoskv.schema.Table;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.StoreResult;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ItemTableTest {
  private static final ItemKey KEY = new ItemKey("t", "a");
  private static final int STATES = 1 << (Table.MAX_INLINE + 1);

  private Session session;

  @BeforeEach
  void open(@TempDir Path directory) throws SQLException {
    Path file = directory.resolve("shop.db");
    prepared(file).close();
    session = new SqliteFile(file).open();
    session.run("BEGIN");
  }

  @AfterEach
  void close() {
    session.close();
  }

  private StoreResult write(ItemOp... ops) throws SQLException {
    return ItemTable.write(session, "", List.of(ops), null);
  }

  /** An item that has the slots of the state's low bits, and expires if the next bit is set. */
  private static Item item(int state, long version) {
    Map<Integer, String> slots = new HashMap<>();
    for (int slot = 0; slot < Table.MAX_INLINE; slot++) {
      if ((state & (1 << slot)) != 0) {
        slots.put(slot, slot == 0 ? "v" + version / 3 : "same");
      }
    }
    long expiresAt = state < STATES / 2 ? NEVER : version / 3;
    return new Item(
        KEY, Map.of("n", version), new Version(version, "s"), 1, expiresAt, slots, null);
  }

  @Test
  void replacementLeavesTheNewItemWhateverTheLastOneChanged() throws SQLException {
    Item current = item(0, 0);
    assertThat(write(new ItemOp.Create(current))).isInstanceOf(StoreResult.Committed.class);
    for (int pair = 0; pair < STATES * STATES; pair++) {
      for (int state : List.of(pair / STATES, pair % STATES)) {
        Item next = item(state, current.version().number() + 1);

        assertThat(write(new ItemOp.Replace(next, next.version())))
            .isEqualTo(new StoreResult.Failed(0, false));
        assertThat(write(new ItemOp.Replace(next, current.version())))
            .isInstanceOf(StoreResult.Committed.class);

        assertThat(ItemTable.get(session, "", KEY)).isEqualTo(next);
        current = next;
      }
    }
    assertThat(session.query("PRAGMA integrity_check", r -> r.getString(1))).containsExactly("ok");
  }

  @Test
  void keysAreAnsweredInTheirOrderHoweverManyMissingOrRepeated() throws SQLException {
    assertThat(write(creating("0"), creating("1"), creating("3")))
        .isInstanceOf(StoreResult.Committed.class);
    List<ItemKey> keys = new ArrayList<>();
    List<Optional<Item>> expected = new ArrayList<>();
    for (int n = 11; n >= 0; n--) {
      ItemOp made = creating(String.valueOf(n % 4));
      keys.add(made.key());
      expected.add(n % 4 == 2 ? Optional.empty() : Optional.ofNullable(made.item()));

      assertThat(ItemTable.getTogether(session, "", keys, Long.MAX_VALUE)).isEqualTo(expected);
    }
    assertThat(
            ItemTable.getTogether(
                session, "", List.of(keys.get(0), new ItemKey("other", "3")), Long.MAX_VALUE))
        .containsExactly(expected.get(0), Optional.empty());
  }
}
