package cosmoskv.outbox;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import java.time.Duration;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A message that its round has stopped waiting for. This keeps a claim on it until the handler ends
 * or is overdue, and then records what became of it.
 */
final class SlowMessage implements Runnable {
  private static final Logger LOGGER = LoggerFactory.getLogger(Outbox.class);

  private final Delivery<?> delivery;
  private final Database partition;
  private final LongFunction<Row> claim;
  private final Duration term;
  private final int tries;
  private final Handling handling;
  private StoredRow row;

  /** The age of the try at which the claim is next renewed. */
  private Duration renewal;

  /** {@code tries} are those before this one, and {@code claim} claims it until a time. */
  SlowMessage(
      Delivery<?> delivery,
      String partition,
      StoredRow row,
      int tries,
      Handling handling,
      LongFunction<Row> claim,
      Duration term) {
    this.delivery = delivery;
    this.partition = Delivery.in(delivery.database(), partition);
    this.row = row;
    this.tries = tries;
    this.handling = handling;
    this.claim = claim;
    this.term = term;
    renewal = term.dividedBy(3);
  }

  /** Makes or renews the claim. The handler goes on without it, if it must. */
  void claim() {
    renewal = handling.age().plus(term.dividedBy(3));
    long until = delivery.environment().millis() + term.toMillis();
    try {
      row = Claims.write(partition, row, claim.apply(until));
    } catch (DatabaseException e) {
      warn("renew its claim on", e);
    }
  }

  @Override
  public void run() {
    Ending ending = handling.awaitAge(renewal);
    while (ending == null && !handling.isOverdue()) {
      claim();
      ending = handling.awaitAge(renewal);
    }
    var outcomes = new Outcomes(delivery);
    outcomes.add(row, tries, ending == null ? handling.cancel() : ending);
    try {
      outcomes.write(partition);
    } catch (DatabaseException e) {
      warn("record its try at", e);
    }
  }

  private void warn(String what, DatabaseException e) {
    LOGGER.warn("{} could not {} message {}: {}", delivery, what, Storage.id(row), e.reason());
  }
}
