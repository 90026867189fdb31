package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import cosmoskv.Change;
import cosmoskv.Database;
import cosmoskv.Transaction;
import cosmoskv.entity.Entity;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The layers stay out of the way of an application's wrappers and listeners. */
class WrapperTest {
  record Order(String id) {}

  private static final Entity<Order, String> ORDERS =
      Entity.of("orders", Order.class, Order::id).softDeleting();
  private static final Topic<Order> PLACED = Topic.of("placed", Order.class).consumedBy("mail");
  private static final Total SALES = Total.builder("sales").counter("n").build();

  private final Database db =
      Memory.open(Schema.of("app", 1, ORDERS), Outbox.schema(1, PLACED), Totals.schema(1, SALES));

  /** As a tracer would make it: the views that it returns are wrapped too. */
  private static <T> T wrapped(Class<T> type, T real) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          Object result = method.invoke(real, arguments);
          return result instanceof Database view ? wrapped(Database.class, view) : result;
        });
  }

  private static void place(Transaction tx) {
    tx.insert(ORDERS, new Order("a"));
    PLACED.publish(tx, "a", new Order("a"));
    SALES.in(tx).add("n", 1);
  }

  @Test
  void wrappedViewsAndTransactions_serveTheLayers_inTheirOwnPartition() {
    Database tenant = wrapped(Database.class, db).partition("t");
    List<Order> delivered = new ArrayList<>();

    tenant.useTransaction(tx -> place(wrapped(Transaction.class, tx)));
    Outbox.of(tenant).drain(PLACED, "mail", message -> delivered.add(message.value()));

    assertThat(delivered).containsExactly(new Order("a"));
    assertThat(Totals.of(tenant).merged(Selection.of(SALES)).get("n")).isEqualTo(1);
    assertThat(Totals.of(db).merged(Selection.of(SALES)).get("n")).isZero();
  }

  @Test
  void listeners_hearOfTheApplicationsTablesAlone() {
    List<Change> heard = new ArrayList<>();
    db.onChange(heard::add);

    db.useTransaction(
        tx -> {
          place(tx);
          tx.afterCommit(heard::addAll);
        });
    assertThat(Totals.of(db).merged(Selection.of(SALES)).get("n")).isEqualTo(1);
    Outbox.of(db).drain(PLACED, "mail", message -> {});

    assertThat(heard)
        .extracting(change -> change.row().table())
        .containsExactly("orders", "orders");
  }
}
