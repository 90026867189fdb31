package cosmoskv.suites.outbox;

import static cosmoskv.suites.outbox.Orders.PLACED;

import cosmoskv.Subscription;
import cosmoskv.outbox.Drained;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.Outbox;
import cosmoskv.suites.outbox.Orders.Placed;
import java.util.function.Consumer;

/** The two forms of a handler, for the consumer "mail". */
enum Form {
  PLAIN,
  IN_TRANSACTIONS;

  Drained drain(Outbox outbox, Consumer<Message<Placed>> handler) {
    return this == PLAIN
        ? outbox.drain(PLACED, "mail", handler::accept)
        : outbox.drainInTransactions(PLACED, "mail", (tx, message) -> handler.accept(message));
  }

  Subscription consume(Outbox outbox, Consumer<Message<Placed>> handler) {
    return this == PLAIN
        ? outbox.consume(PLACED, "mail", handler::accept)
        : outbox.consumeInTransactions(PLACED, "mail", (tx, message) -> handler.accept(message));
  }
}
