package cosmoskv.outbox;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.Subscription;
import cosmoskv.Transaction;
import cosmoskv.layer.LayerHost;
import cosmoskv.schema.Definition;
import cosmoskv.schema.Schema;
import cosmoskv.spi.Queues;
import cosmoskv.spi.Range;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Delivers the messages of all a database's partitions. It is immutable and thread-safe, and holds
 * nothing open.
 *
 * <p>Each consumer gets each message at least once, and those of one key in the order of their
 * commits. Any number of threads and processes may work for one consumer.
 */
public final class Outbox {
  /** The id of the schema that {@link #schema} makes. */
  public static final String SCHEMA_ID = "outbox";

  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);

  /**
   * Does a consumer's work on a message. If it throws, the message comes again.
   *
   * @param <T> the message's record
   */
  @FunctionalInterface
  public interface Handler<T> {
    /** Returns once the work is done for good. */
    void handle(Message<T> message) throws Exception;
  }

  /**
   * Does a consumer's work in the transaction that removes the message, in the message's partition.
   *
   * @param <T> the message's record
   */
  @FunctionalInterface
  public interface TransactionHandler<T> {
    /** Like any transaction's body it may run again, and its writes apply exactly once. */
    void handle(Transaction tx, Message<T> message);
  }

  private final Database database;
  private final Policy policy;

  private Outbox(Database database, Policy policy) {
    this.database = database;
    this.policy = policy;
  }

  /**
   * The schema of all a database's topics, to migrate and to open it with.
   *
   * @param version 1 or more, raised with every change of a topic, its record or its consumers
   */
  public static Schema schema(int version, Topic<?>... topics) {
    List<Definition> definitions =
        Stream.of(topics)
            .map(topic -> TopicKind.describe(topic.name(), topic.consumers()))
            .toList();
    definitions.forEach(new TopicKind()::check);
    return new Schema(
        SCHEMA_ID,
        version,
        Stream.of(topics).map(topic -> topic.payload.table(Storage.COLUMNS)).toList(),
        definitions);
  }

  /** The outbox of a database, whichever of its partitions is given. It costs no request. */
  public static Outbox of(Database database) {
    return new Outbox(LayerHost.of(database).root(), Policy.DEFAULT);
  }

  /** This outbox, setting a message aside after so many tries, in place of ten. */
  public Outbox withTries(int most) {
    if (most < 1) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION, "A message needs 1 try or more, not " + most);
    }
    return new Outbox(database, new Policy(most, policy.handlerTimeout(), policy.closeTimeout()));
  }

  /**
   * This outbox, giving the handler of {@link #consume} or {@link #consumeInTransactions} so long
   * for one message, in place of ten minutes. Until then no other worker takes the message. Then
   * the handler is interrupted, and the try has failed.
   */
  public Outbox withHandlerTimeout(Duration most) {
    return new Outbox(
        database, new Policy(policy.tries(), checked("handler", most), policy.closeTimeout()));
  }

  /**
   * This outbox, whose subscriptions wait so long for their handlers when they are closed, in place
   * of 30 seconds. Then they interrupt them.
   */
  public Outbox withCloseTimeout(Duration most) {
    return new Outbox(
        database, new Policy(policy.tries(), policy.handlerTimeout(), checked("close", most)));
  }

  private static Duration checked(String name, Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw new DatabaseException(
          Reason.INVALID_CONFIGURATION,
          "The " + name + " timeout must be above zero and within a year, not " + timeout);
    }
    return timeout;
  }

  /**
   * Delivers what is pending, on this thread, and returns within the database's timeout unless a
   * handler overruns it. What is left stays for the next call. If a handler throws an {@code
   * Error}, it does the other keys and then passes that on.
   */
  @CanIgnoreReturnValue
  public <T> Drained drain(Topic<T> topic, String consumer, Handler<T> handler) {
    return delivery(topic, consumer, handler).drain();
  }

  /** Like {@link #drain}, with each message in a transaction of its own. */
  @CanIgnoreReturnValue
  public <T> Drained drainInTransactions(
      Topic<T> topic, String consumer, TransactionHandler<T> handler) {
    return delivery(topic, consumer, handler).drain();
  }

  /**
   * Drains again and again on threads of its own, until the subscription or the database is closed.
   * The handler must be thread-safe: when a message takes over two seconds, other keys go on beside
   * it. See {@link #withHandlerTimeout} and {@link #withCloseTimeout}.
   */
  public <T> Subscription consume(Topic<T> topic, String consumer, Handler<T> handler) {
    return Poller.start(delivery(topic, consumer, handler));
  }

  /** Like {@link #consume}, with each message in a transaction of its own. */
  public <T> Subscription consumeInTransactions(
      Topic<T> topic, String consumer, TransactionHandler<T> handler) {
    return Poller.start(delivery(topic, consumer, handler));
  }

  private <T> Delivery<T> delivery(Topic<T> topic, String consumer, Handler<T> handler) {
    return new Delivery<>(database, topic, consumer, policy, new Delivery.AtLeastOnce<>(handler));
  }

  private <T> Delivery<T> delivery(Topic<T> topic, String consumer, TransactionHandler<T> handler) {
    return new Delivery<>(database, topic, consumer, policy, new Delivery.InTransaction<>(handler));
  }

  /**
   * The names of the topics in the database's schemas, which are the stored ones if it was given
   * none.
   */
  public List<String> topics() {
    return TopicKind.in(database).map(Definition::name).toList();
  }

  /**
   * The messages that are set aside, by topic and oldest first, fetched as the stream is consumed.
   */
  public Stream<SetAside> setAside() {
    return Streams.stream(Iterables.concat(Lists.transform(topics(), this::setAside)));
  }

  private Iterable<SetAside> setAside(String topic) {
    String start = Storage.setAside(topic);
    Iterable<Queues> pages =
        () ->
            new Pages(
                () -> database,
                Storage.tableOf(topic),
                start,
                start + Storage.END,
                () -> Range.MAX_LIMIT);
    return Iterables.transform(
        Iterables.concat(Iterables.transform(pages, Queues::rows)),
        each -> Storage.describe(topic, each.partition(), each.row()));
  }

  /**
   * Gives a set-aside message all its tries again, ahead of its key's others; says whether it was
   * still there.
   */
  @CanIgnoreReturnValue
  public boolean retry(SetAside message) {
    return change(
        message,
        (tx, row) ->
            tx.update(
                row.table(),
                row.key(),
                Storage.retried(message.topic(), message.partition(), row)));
  }

  /** Removes a set-aside message for good, for its consumer; says whether it was still there. */
  @CanIgnoreReturnValue
  public boolean discard(SetAside message) {
    return change(message, (tx, row) -> tx.delete(row.table(), row.key()));
  }

  private boolean change(SetAside message, BiConsumer<Transaction, StoredRow> change) {
    return Delivery.in(database, message.partition())
        .transaction(
            tx -> {
              Optional<StoredRow> row =
                  tx.get(
                          Storage.tableOf(message.topic()),
                          Storage.rowOf(message.consumer(), message.id()))
                      .filter(Storage::isSetAside);
              row.ifPresent(found -> change.accept(tx, found));
              return row.isPresent();
            });
  }
}
