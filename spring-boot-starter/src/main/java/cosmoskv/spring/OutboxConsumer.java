package cosmoskv.spring;

import cosmoskv.Subscription;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import java.util.function.Function;

/**
 * A consumer of a topic. As a bean it starts once the application has, on threads of its own, and
 * stops before any bean is destroyed. A handler that outlasts the shutdown phase is interrupted.
 */
public final class OutboxConsumer {
  final Topic<?> topic;
  final String name;
  private final Function<Outbox, Subscription> start;

  private OutboxConsumer(Topic<?> topic, String name, Function<Outbox, Subscription> start) {
    this.topic = topic;
    this.name = name;
    this.start = start;
  }

  /** One that gets each message at least once. See {@link Outbox#consume}. */
  public static <T> OutboxConsumer of(Topic<T> topic, String name, Outbox.Handler<T> handler) {
    return new OutboxConsumer(topic, name, outbox -> outbox.consume(topic, name, handler));
  }

  /** One whose writes apply exactly once. See {@link Outbox#consumeInTransactions}. */
  public static <T> OutboxConsumer inTransactions(
      Topic<T> topic, String name, Outbox.TransactionHandler<T> handler) {
    return new OutboxConsumer(
        topic, name, outbox -> outbox.consumeInTransactions(topic, name, handler));
  }

  Subscription startOn(Outbox outbox) {
    return start.apply(outbox);
  }

  @Override
  public String toString() {
    return "consumer '" + name + "' of topic '" + topic.name() + "'";
  }
}
