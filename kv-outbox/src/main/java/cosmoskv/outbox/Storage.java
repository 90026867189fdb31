package cosmoskv.outbox;

import com.github.f4b6a3.ulid.Ulid;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.entity.Payload;
import cosmoskv.schema.Column;
import cosmoskv.spi.Item;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A topic's table. It has a row for each message and consumer, which goes when that consumer has
 * had it, so consumers share nothing.
 *
 * <p>The rows of one consumer, partition and key stand in one queue, which the backend keeps in the
 * order of their commits. A queue's name is a digest of each, so that one range holds all of a
 * consumer's, and those of a partition are neighbours. A row that is set aside has a queue to
 * itself, in another range.
 */
final class Storage {
  private static final String KEY = "@of";
  private static final String TRIES = "@tries";
  private static final String DUE = "@due";
  private static final String CLAIM = "@claim";
  private static final String ERROR = "@error";
  private static final String PENDING = "p";
  private static final String SET_ASIDE = "s";

  /** The characters of a failure's text that a row keeps. */
  static final int MAX_ERROR = 500;

  /** The longest that a failure or a claim holds a row back. */
  static final Duration LONGEST_WAIT = Duration.ofHours(1);

  /** More than delivery ever adds to a row. The characters are those that take most room. */
  static final Row ROOM = Row.of(ERROR, "\1".repeat(MAX_ERROR), CLAIM, "\1".repeat(200));

  /** The hex digits that stand for a partition in a queue's name. */
  static final int PARTITION_DIGITS = 8;

  /** Sorts after any queue that starts with what precedes it. */
  static final String END = "~";

  static final List<Column> COLUMNS =
      List.of(
          Column.string(KEY).limitedTo(2048),
          Column.string(Item.QUEUE),
          Column.string(Item.ORDER).orNull(),
          Column.integer(TRIES).orNull(),
          Column.integer(DUE).orNull(),
          Column.string(CLAIM).orNull(),
          Column.string(ERROR).orNull());

  private Storage() {}

  static String tableOf(String topic) {
    return "outbox." + topic;
  }

  /** What the names of a consumer's queues start with. */
  static String pending(String topic, String consumer) {
    return PENDING + digest(topic + " " + consumer, 16);
  }

  /** What the names of the queues of a topic's set-aside rows start with. */
  static String setAside(String topic) {
    return SET_ASIDE + digest(topic, 16);
  }

  private static String queue(String topic, String consumer, String partition, String key) {
    return pending(topic, consumer) + digest(partition, PARTITION_DIGITS) + digest(key, 16);
  }

  private static String digest(String text, int digits) {
    return Hashing.sha256()
        .hashString(text, StandardCharsets.UTF_8)
        .toString()
        .substring(0, digits);
  }

  /** The columns of a new row, beside the message's own. */
  static Row envelope(String topic, String consumer, String partition, String key, String id) {
    return Row.of(
        Payload.KEY,
        consumer + " " + id,
        KEY,
        key,
        Item.QUEUE,
        queue(topic, consumer, partition, key));
  }

  static Key rowOf(String consumer, String id) {
    return Key.of(consumer + " " + id);
  }

  static Query rowsOf(String topic, String consumer) {
    return Query.of(tableOf(topic)).beginsWith(consumer + " ");
  }

  static String consumer(Row row) {
    return row.getString(Payload.KEY).split(" ", 2)[0];
  }

  static String id(Row row) {
    String key = row.getString(Payload.KEY);
    return key.substring(key.indexOf(' ') + 1);
  }

  static String key(Row row) {
    return row.getString(KEY);
  }

  /** The epoch for a row that was imported with an id of another form. */
  static Instant publishedAt(Row row) {
    return Ulid.isValid(id(row)) ? Ulid.getInstant(id(row)) : Instant.EPOCH;
  }

  /** The tries that have begun. */
  static int tries(Row row) {
    return row.get(TRIES) instanceof Long tries ? tries.intValue() : 0;
  }

  /**
   * Whether it neither waits after a failure, nor is claimed by a consumer that still has time. A
   * time that is well past the longest wait came from a wrong clock, and does not hold.
   */
  static boolean isDue(Row row, long now) {
    return !(row.get(DUE) instanceof Long due
        && due > now
        && due <= now + 2 * LONGEST_WAIT.toMillis());
  }

  /** Whether a queue that starts with these rows may go on. A claim on any of them holds it. */
  static boolean isDue(List<StoredRow> queue, long now) {
    return isDue(queue.get(0), now)
        && queue.stream().allMatch(row -> !isClaimed(row) || isDue(row, now));
  }

  /** Whether a drain has claimed it and not let go. Once it is due, that claim was abandoned. */
  static boolean isClaimed(Row row) {
    return row.get(CLAIM) != null;
  }

  /** Whether its claim was for it alone, and so counted as a try. */
  static boolean isClaimedAlone(Row row) {
    return row.get(CLAIM) instanceof String claim && !claim.contains(" ");
  }

  /** How many rows its claim covers, from this one on. */
  static int span(Row row) {
    String claim = Strings.nullToEmpty((String) row.get(CLAIM));
    Integer span = Ints.tryParse(claim.substring(claim.indexOf(' ') + 1));
    return span == null ? 1 : Math.max(1, span);
  }

  /** Whether a row has the claim that some changes make, though perhaps until another time. */
  static boolean hasClaim(Row row, Row changes) {
    return Objects.equals(row.get(CLAIM), changes.get(CLAIM));
  }

  static boolean hasDue(Row row, Row changes) {
    return Objects.equals(row.get(DUE), changes.get(DUE));
  }

  static boolean isSetAside(Row row) {
    return row.getString(Item.QUEUE).startsWith(SET_ASIDE);
  }

  /** The changes that claim a row by itself, after so many tries. That counts as another. */
  static Row claimedAlone(int tries, String drain, long until) {
    return Row.of(CLAIM, drain, DUE, until, TRIES, tries + 1);
  }

  /**
   * The changes that claim {@code span} rows from this one on, which counts as no try. A claim
   * without an end is abandoned from the start, and only marks them as suspects.
   */
  static Row shared(int tries, String drain, int span, @Nullable Long until) {
    return Row.of(CLAIM, drain + " " + span, DUE, until, TRIES, tries);
  }

  /** The changes that undo a claim on a row, which was due when it was read so. */
  static Row restored(Row read) {
    return released(tries(read), null).with(CLAIM, read.get(CLAIM));
  }

  /** The changes that let go of a row, which has had so many tries, until a time. */
  private static Row released(int tries, @Nullable Long due) {
    return Row.of(CLAIM, null, DUE, due, TRIES, tries);
  }

  static Row failed(int tries, long due, String error) {
    return released(tries, due).with(ERROR, shortened(error));
  }

  /**
   * Its new rank is below any that a store gives, and follows those of its key that were set aside
   * before.
   */
  static Row setAside(String topic, Row row, int tries, String error, long now) {
    String rank =
        "%027x%s".formatted(now, Strings.padEnd(row.getString(Item.ORDER), 32, '0').substring(27));
    return released(tries, null)
        .with(
            Row.of(
                Item.ORDER,
                rank,
                ERROR,
                shortened(error),
                Item.QUEUE,
                setAside(topic) + id(row) + digest(consumer(row), 16)));
  }

  /** The changes that put a set-aside row back. */
  static Row retried(String topic, String partition, Row row) {
    return released(0, null).with(ERROR, null).with(queued(topic, partition, row));
  }

  /** The change that puts a row in its key's queue in a partition. */
  static Row queued(String topic, String partition, Row row) {
    return Row.of(Item.QUEUE, queue(topic, consumer(row), partition, key(row)));
  }

  static SetAside describe(String topic, String partition, Row row) {
    return new SetAside(
        topic,
        consumer(row),
        id(row),
        partition,
        key(row),
        publishedAt(row),
        tries(row),
        row.getString(ERROR));
  }

  /** Encoding replaces a lone surrogate, which no row can hold. */
  private static String shortened(String error) {
    return new String(
        Ascii.truncate(error, MAX_ERROR, "…").getBytes(StandardCharsets.UTF_8),
        StandardCharsets.UTF_8);
  }
}
