package cosmoskv.outbox;

import java.time.Duration;

/**
 * An outbox's settings.
 *
 * @param tries how often a message is tried before it is set aside
 * @param handlerTimeout how long a long-lived consumer's handler may spend on one message
 * @param closeTimeout how long closing a subscription waits before it interrupts the handler
 */
record Policy(int tries, Duration handlerTimeout, Duration closeTimeout) {
  static final Policy DEFAULT = new Policy(10, Duration.ofMinutes(10), Duration.ofSeconds(30));
}
