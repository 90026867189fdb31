package cosmoskv.suites.database;

import static cosmoskv.suites.admin.Lab.failure;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Singleton;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a transaction's body may do through the database itself. */
class BesideTransactionTest {
  record Account(String id, long balance) {
    Account plus(long amount) {
      return new Account(id, balance + amount);
    }
  }

  private static final Entity<Account, String> ACCOUNTS =
      Entity.of("accounts", Account.class, Account::id);
  private static final Singleton<Account> FEES =
      Singleton.of("fees", Account.class, new Account("fees", 0));
  private static final Topic<Account> OPENED = Topic.of("opened", Account.class).consumedBy("mail");
  private static final Total PAID = Total.builder("paid").counter("n").build();
  private static final Account ADA = new Account("ada", 100);
  private static final Account BOB = new Account("bob", 0);
  private static final Schema APP = Schema.of("app", 1, ACCOUNTS, FEES);

  private final Database db = Memory.open(APP, Outbox.schema(1, OPENED), Totals.schema(1, PAID));

  @BeforeEach
  void fill() {
    db.insert(ACCOUNTS, ADA);
    db.partition("b").insert(ACCOUNTS, ADA);
  }

  @Test
  void everyWrite_throughEveryView_isRefused_andNothingCommits() {
    Row bob = Row.of("id", "bob", "balance", 0);
    List<Consumer<Database>> writes =
        List.of(
            view -> view.insert(ACCOUNTS, BOB),
            view -> view.put(ACCOUNTS, BOB),
            view -> view.getAndUpdate(ACCOUNTS, "ada", account -> account.plus(30)),
            view -> view.update(ACCOUNTS, view.requireStored(ACCOUNTS, "ada"), ADA.plus(1)),
            view -> view.increment(ACCOUNTS, "ada", Account::balance, 1),
            view -> view.delete(ACCOUNTS, "ada"),
            view -> view.transact(ACCOUNTS.insertOp(BOB)),
            view -> view.put(FEES, BOB),
            view -> view.insertAll(ACCOUNTS, List.of(BOB)),
            view -> view.putAll(ACCOUNTS, List.of(BOB)),
            view -> view.query(ACCOUNTS).deleteAll(),
            view -> view.insert("accounts", bob),
            view -> view.put("accounts", bob),
            view -> view.update("accounts", Key.of("ada"), Row.of("balance", 1)),
            view -> view.delete("accounts", Key.of("ada")),
            view -> view.deleteAll(Query.of("accounts")),
            view -> view.dangerouslyRemoveAllItems(Database.CONFIRMATION),
            view -> view.transactionOnce("key", inner -> {}),
            view -> view.useTransaction(inner -> inner.insert(ACCOUNTS, BOB)),
            view -> view.useTransaction(inner -> OPENED.publish(inner, "k", BOB)),
            view -> view.useTransaction(inner -> PAID.in(inner).add("n", 1)));
    List<Database> views =
        List.of(db, db.partition("b"), db.withSessionReads(), db.withTimeout(Duration.ofHours(1)));

    for (Database view : views) {
      for (Consumer<Database> write : writes) {
        assertThat(
                failure(
                    Reason.OUTSIDE_TRANSACTION,
                    () ->
                        db.useTransaction(
                            tx -> {
                              tx.getAndUpdate(ACCOUNTS, "ada", account -> account.plus(-30));
                              write.accept(view);
                            })))
            .hasMessageContainingAll("afterCommit", "outbox");
        assertThat(view.query(ACCOUNTS).stream()).containsExactly(ADA);
      }
    }
  }

  @Test
  void theFunctionOfAnUpdate_isABodyToo() {
    failure(
        Reason.OUTSIDE_TRANSACTION,
        () -> db.getAndUpdate(ACCOUNTS, "ada", ada -> db.insert(ACCOUNTS, BOB).value()));

    assertThat(db.query(ACCOUNTS).stream()).containsExactly(ADA);
  }

  @Test
  void afterCommit_creditsOnce_thoughTheBodyRanTwice() {
    var runs = new AtomicInteger();

    db.useTransaction(
        tx -> {
          tx.getAndUpdate(ACCOUNTS, "ada", account -> account.plus(-30));
          if (runs.incrementAndGet() == 1) {
            CompletableFuture.runAsync(() -> db.put(ACCOUNTS, ADA.plus(1))).join();
          }
          tx.afterCommit(
              changes -> db.partition("b").getAndUpdate(ACCOUNTS, "ada", ada -> ada.plus(30)));
        });

    assertThat(runs).hasValue(2);
    assertThat(db.require(ACCOUNTS, "ada").balance()).isEqualTo(71);
    assertThat(db.partition("b").require(ACCOUNTS, "ada").balance()).isEqualTo(130);
  }

  @Test
  void reads_areAllowed_evenThoseThatCompactTotals() {
    db.useTransaction(tx -> PAID.in(tx).add("n", 2));

    long sum =
        db.transaction(
            tx ->
                db.partition("b").require(ACCOUNTS, "ada").balance()
                    + db.query(ACCOUNTS).count()
                    + db.partition("b")
                        .transaction(inner -> inner.require(ACCOUNTS, "ada").balance())
                    + Totals.of(db).merged(Selection.of(PAID)).get("n"));

    assertThat(sum).isEqualTo(203);
  }
}
