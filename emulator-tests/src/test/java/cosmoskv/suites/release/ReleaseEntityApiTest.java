package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import cosmoskv.Subscription;
import cosmoskv.entity.Entity;
import cosmoskv.entity.EntityChange;
import cosmoskv.entity.EntityOp;
import cosmoskv.entity.EntityPage;
import cosmoskv.entity.EntityQuery;
import cosmoskv.entity.Group;
import cosmoskv.entity.Snapshot;
import cosmoskv.entity.Stored;
import cosmoskv.entity.Unique;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.suites.release.Club.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls what the release's page on entities names, so that a move or a rename does not compile. */
class ReleaseEntityApiTest {
  record Order(String shop, long number, String customer, long seen) {
    Order by(String other) {
      return new Order(shop, number, other, seen);
    }
  }

  record OrderKey(String shop, long number) {}

  record Buyer(String shop, String customer) {}

  record Rank(long seen, long number) {}

  private final Unique<Order, Buyer> byBuyer = Unique.on("byBuyer", Order.class, Buyer.class);
  private final Group<Order, Buyer, Rank> ofBuyer =
      Group.on("ofBuyer", Order.class, Buyer.class).sortedBy(Rank.class);
  private final Group<Order, String, String> byShop =
      Group.on("byShop", Order::shop).sortedBy(Order::customer).inlined();
  private final Entity<Order, OrderKey> orders =
      Entity.of("orders", Order.class, OrderKey.class)
          .with(byBuyer, ofBuyer, byShop)
          .softDeleting()
          .expiring(Order::seen, Duration.ofDays(1));
  private final Schema schema = Schema.of("shop", 1, orders, Club.SETTINGS);
  private final Database db =
      Memory.open(DatabaseOptions.defaults().withEnvironment(Samples.clock()), schema);

  private final Order ann = order(1, "ann");
  private final Order ben = order(2, "ben");
  private final Order cat = order(3, "cat");

  private static Order order(long number, String customer) {
    return new Order("north", number, customer, Data.OPENED.toEpochMilli());
  }

  private static OrderKey key(long number) {
    return new OrderKey("north", number);
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void readsAndWrites() {
    List<EntityChange<Order>> heard = new ArrayList<>();
    Subscription subscription = db.onChange(orders, heard::add);
    Stored<Order> stored = db.insert(orders, ann);
    subscription.close();
    assertThat(heard)
        .extracting(change -> change.stored().value(), EntityChange::deleted)
        .containsExactly(tuple(ann, false));

    assertThat(db.update(orders, stored, ann.by("amy")).stamp()).isNotEqualTo(stored.stamp());
    db.put(orders, ben);
    assertThat(db.getAndUpdate(orders, key(1), order -> order.by("ann"))).isEqualTo(ann);
    assertThat(db.getAll(orders, List.of(key(2), key(3))))
        .containsExactly(Optional.of(ben), Optional.empty());
    assertThat(db.require(byBuyer, new Buyer("north", "ann"))).isEqualTo(ann);
    assertThat(db.delete(orders, key(1))).isTrue();
    assertThat(db.getStored(orders, key(1)).map(Stored::deleted)).contains(true);
    assertThat(db.restore(orders, key(1))).isEqualTo(ann);
    assertThat(db.hardDelete(orders, key(1), Database.CONFIRMATION)).isTrue();
    assertThat(db.dangerouslyRemoveAllItems(orders, Database.CONFIRMATION)).isEqualTo(1);

    db.put(Club.SETTINGS, Data.CLOSED);
    assertThat(db.getAndUpdate(Club.SETTINGS, old -> new Settings(true, old.motto())).open())
        .isTrue();
    db.reset(Club.SETTINGS);
    assertThat(db.get(Club.SETTINGS)).isEqualTo(Club.DEFAULT_SETTINGS);
  }

  @Test
  void transactions() {
    db.useTransaction(
        tx -> {
          tx.insert(orders, ann);
          tx.put(orders, ben);
          tx.run(orders.insertOp(cat));
          tx.reset(Club.SETTINGS);
          assertThat(tx.getAndUpdate(orders, key(1), order -> order.by("amy")))
              .isEqualTo(ann.by("amy"));
          assertThat(tx.delete(orders, key(2))).isTrue();
          assertThat(tx.getStored(orders, key(2))).isPresent();
          assertThat(tx.restore(orders, key(2))).isEqualTo(ben);
          assertThat(tx.hardDelete(orders, key(3), Database.CONFIRMATION)).isTrue();
          assertThat(tx.get(orders, key(3))).isEmpty();
          assertThat(tx.getAll(orders, List.of(key(2)))).containsExactly(Optional.of(ben));
          assertThat(tx.require(byBuyer, new Buyer("north", "ben"))).isEqualTo(ben);
        });

    assertThat(db.query(orders).stream()).containsExactly(ann.by("amy"), ben);
  }

  @Test
  void ops() {
    Stored<Order> stored = db.insert(orders, ann);
    EntityOp<Order> insert = orders.insertOp(ben);
    db.transact(
        orders.unchangedOp(stored),
        insert,
        orders.putOp(cat),
        orders.absentOp(key(4)),
        Club.SETTINGS.checkOp(Settings::open));
    db.transact(
        orders.existsOp(key(1)),
        orders.deleteOp(key(2)),
        orders.getAndUpdateOp(key(3), order -> order.by("cy")),
        Club.SETTINGS.putOp(Data.CLOSED));
    db.transact(
        List.of(
            orders.restoreOp(key(2)),
            orders.hardDeleteOp(key(1), Database.CONFIRMATION),
            Club.SETTINGS.getAndUpdateOp(old -> old)));

    assertThatThrownBy(
            () -> db.transact(Club.SETTINGS.resetOp(), orders.checkOp(key(2), cat::equals)))
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.operation()).hasValue(1));
    assertThat(db.query(orders).stream()).containsExactly(ben, cat.by("cy"));
  }

  @Test
  void queries() {
    List.of(ann, ben, cat).forEach(order -> db.insert(orders, order));
    EntityQuery<Order, String> north = db.query(byShop, "north");

    assertThat(north.equalTo("ben").stream()).containsExactly(ben);
    assertThat(north.lessThan("cat").stream()).containsExactly(ben, ann);
    assertThat(north.atMost("ben").ascending().stream()).containsExactly(ann, ben);
    assertThat(north.greaterThan("ben").stream()).containsExactly(cat);
    assertThat(north.atLeast("ben").descending().stream()).containsExactly(cat, ben);
    assertThat(north.between("b", "c").stream()).containsExactly(ben);
    assertThat(north.beginsWith("a").stored().excludeDeleted().stream().map(Stored::value))
        .containsExactly(ann);
    assertThat(north.after(ben).stream()).containsExactly(cat);
    assertThat(db.query(ofBuyer, new Buyer("north", "cat")).stream()).containsExactly(cat);
    EntityPage<Order> page = north.limit(2).page();
    assertThat(page.hasMore()).isTrue();
    assertThat(north.resume(page.cursor().orElseThrow()).page().items()).containsExactly(cat);
  }

  @Test
  void snapshots() {
    Snapshot snapshot = Snapshot.of(schema);

    assertThat(snapshot.diff(Schema.of("shop", 2, orders, Club.SETTINGS, Club.SESSIONS)).impact())
        .isEqualTo(Impact.SAFE);
    assertThat(snapshot.diff(Schema.of("shop", 2, orders)).impact()).isEqualTo(Impact.BREAKING);
  }
}
