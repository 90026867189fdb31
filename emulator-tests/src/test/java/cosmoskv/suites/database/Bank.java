package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.Rows;
import cosmoskv.Transaction;
import cosmoskv.Write;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.time.Duration;

/** Two clients of one memory store that presents as Cosmos DB. Faults strike {@link #db} alone. */
final class Bank {
  static final Schema SCHEMA =
      Schema.of(
          "bank",
          1,
          Table.builder("accounts")
              .columns(
                  Column.string("id"),
                  Column.string("email").orNull(),
                  Column.integer("balance"),
                  Column.integer("until").orNull())
              .key("id")
              .indexes(
                  Index.uniqueOn("byEmail", "email"),
                  Index.on("byBalance").sortedBy("balance").copied())
              .retention("until", Duration.ZERO)
              .build(),
          Table.builder("stock")
              .columns(Column.string("id"), Column.counter("count"))
              .key("id")
              .build());

  static final Key A = Key.of("a");
  static final Key B = Key.of("b");
  static final Key C = Key.of("c");

  final ManualEnvironment time = new ManualEnvironment(1);
  final KeyValueStore store = Memory.store();
  final DatabaseOptions options = DatabaseOptions.defaults().withEnvironment(time);
  final FaultyStore faults;
  final Database db;
  final Database other;

  Bank() {

    faults = FaultyStore.wrap(store, time).likeCosmos(Duration.ofSeconds(15));
    db = Memory.open(faults, options, SCHEMA);
    other = Memory.open(store, options, SCHEMA);
    db.write(
        Write.insert("accounts", account("a", 100)),
        Write.insert("accounts", account("b", 0)),
        Write.insert("stock", Row.of("id", "a", "count", 10)));
  }

  static Row account(String id, long balance) {
    return Row.of("id", id, "email", id + "@example.com", "balance", balance);
  }

  static void add(Transaction tx, Key key, long amount) {
    tx.update("accounts", key, Row.of("balance", balance(tx, key) + amount));
  }

  static long balance(Rows rows, Key key) {
    return rows.require("accounts", key).getLong("balance");
  }

  long stock() {
    return other.require("stock", A).getLong("count");
  }

  /** Asserts the reason that a call fails for, and returns the failure. */
  @CanIgnoreReturnValue
  static DatabaseException failure(Reason reason, Runnable call) {
    var error = assertThrows(DatabaseException.class, call::run);
    assertThat(error.reason()).as(error.getMessage()).isEqualTo(reason);
    return error;
  }
}
