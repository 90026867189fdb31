package cosmoskv.suites.entity;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.MigrationOptions;
import cosmoskv.entity.Entity;
import cosmoskv.entity.EntityPage;
import cosmoskv.entity.Group;
import cosmoskv.entity.Singleton;
import cosmoskv.entity.Snapshot;
import cosmoskv.entity.Stored;
import cosmoskv.kv.KvAdapters;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaDiff;
import cosmoskv.spi.Environment;
import cosmoskv.suites.backend.Backend;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of the manual's page on entities. */
class EntitiesPageTest {
  // docs:start define
  record Order(String shop, long number, String customer, Instant placed, BigDecimal total) {}

  record OrderKey(String shop, long number) {}

  static final Group<Order, String, Instant> BY_CUSTOMER =
      Group.on("byCustomer", Order::customer).sortedBy(Order::placed);
  static final Group<Order, Void, String> CHANGES =
      Group.all("changes", Order.class).sortedByStamp();
  static final Entity<Order, OrderKey> ORDERS =
      Entity.of("orders", Order.class, OrderKey.class).with(BY_CUSTOMER, CHANGES).softDeleting();

  record Settings(boolean open) {}

  static final Singleton<Settings> SETTINGS =
      Singleton.of("settings", Settings.class, new Settings(true));
  static final Schema SCHEMA = Schema.of("shop", 1, ORDERS, SETTINGS);

  // docs:end

  private final Database db = Backend.MEMORY.open(DatabaseOptions.defaults(), SCHEMA);

  @AfterEach
  void close() {
    db.close();
  }

  private static Order order(long number) {
    return new Order("north", number, "ada", Instant.ofEpochSecond(number), BigDecimal.TEN);
  }

  @Test
  void opsAndSync() {
    Instant lastSync = Instant.now();
    db.insert(ORDERS, order(1));
    Order replacement = order(2);
    // docs:start transact
    db.transact(
        SETTINGS.checkOp(Settings::open),
        ORDERS.deleteOp(new OrderKey("north", 1)),
        ORDERS.insertOp(replacement));
    // docs:end
    // docs:start sync
    String since = Stored.stampAt(lastSync.minus(Duration.ofMinutes(2)));
    List<Stored<Order>> news = db.query(CHANGES).atLeast(since).stored().stream().toList();
    // docs:end

    assertThat(news).extracting(Stored::deleted).containsExactly(true, false);
  }

  @Test
  void paging() {
    IntStream.rangeClosed(1, 21).forEach(number -> db.insert(ORDERS, order(number)));
    // docs:start page
    var newestFirst = db.query(BY_CUSTOMER, "ada").descending().limit(20);
    EntityPage<Order> first = newestFirst.page();
    EntityPage<Order> second = newestFirst.resume(first.cursor().orElseThrow()).page();
    // docs:end

    assertThat(second.items()).containsExactly(order(1));
  }

  @Test
  void oneLineChanges() {
    record Before(String id, String name, String ssn) {}
    var store = Memory.store();
    var released = Entity.of("users", Before.class, Before::id);
    Memory.open(store, DatabaseOptions.defaults(), Schema.of("app", 1, released))
        .insert(released, new Before("u1", "Ada", "1"));
    // docs:start changes
    record Member(String id, String title, String plan) {}
    var byPlan = Group.on("byPlan", Member::plan);
    var members =
        Entity.of("members", Member.class, Member::id)
            .renamedFrom("users")
            .renamed("name", Member::title)
            .added(Member::plan, "free")
            .removed("ssn", "")
            .with(byPlan);
    // docs:end
    Schema next = Schema.of("app", 2, members);
    Admin.on(KvAdapters.createKvAdapter(store, Environment.system()), DatabaseOptions.defaults())
        .migrate(MigrationOptions.defaults().allowingLoss("users.ssn"), next);

    assertThat(Memory.open(store, DatabaseOptions.defaults(), next).query(byPlan, "free").stream())
        .containsExactly(new Member("u1", "Ada", "free"));
  }

  @Test
  void keptResult() {
    for (long number = 1; number <= 2; number++) {
      Order order = order(number);
      String requestId = "r1";
      // docs:start result
      long placed =
          db.transactionOnce(
              requestId,
              long.class,
              tx -> {
                tx.insert(ORDERS, order);
                return order.number();
              });
      // docs:end
      assertThat(placed).isOne();
    }
  }

  @Test
  void versionsAndSnapshot(@TempDir Path directory) throws IOException {
    // docs:start evolve
    record UserV1(String id, String email) {}
    record User(String id, String email, String domain) {}
    var users =
        Entity.of("users", UserV1.class, UserV1::id)
            .evolve(
                User.class,
                old -> new User(old.id(), old.email(), old.email().replaceAll(".*@", "")));
    // docs:end
    Path file = directory.resolve("released.json");
    Schema released = Schema.of("app", 1, Entity.of("users", UserV1.class, UserV1::id));
    Files.writeString(file, Snapshot.of(released).toString());
    Schema schema = Schema.of("app", 2, users);
    // docs:start snapshot
    SchemaDiff diff = Snapshot.read(file).diff(schema);
    assertThat(diff.impact()).as("%s", diff.changes()).isNotEqualTo(Impact.BREAKING);
    // docs:end
  }
}
