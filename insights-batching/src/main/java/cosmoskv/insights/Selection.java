package cosmoskv.insights;

import com.google.common.collect.Comparators;
import com.google.common.math.LongMath;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.StoredRow;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An immutable choice among the totals of one definition, by time and by dimension values. Each
 * condition narrows it, so conditions that exclude each other choose nothing.
 */
public final class Selection {
  /** The most buckets that are fetched by key; beyond that most are likely to be empty. */
  private static final int MAX_KEYS = 1_500;

  final Total total;

  /** The labels of the first and the last bucket. */
  final long first;

  final long last;

  /** Values by the position of their dimension. */
  final Map<Integer, String> values;

  /** The latest time given to {@code from}, and the earliest given to {@code to}. */
  private final Instant start;

  private final Instant end;

  private Selection(
      Total total, long first, long last, Map<Integer, String> values, Instant start, Instant end) {
    this.total = total;
    this.first = first;
    this.last = last;
    this.values = values;
    this.start = start;
    this.end = end;
  }

  /** All of them. */
  public static Selection of(Total total) {
    var all =
        new Selection(
            total, Long.MIN_VALUE, Long.MAX_VALUE, Map.of(), Timeline.FIRST, Timeline.LAST);
    return total.bucket().isPresent() ? all : all.notBefore(0).notAfter(0);
  }

  /** Leaves out the buckets before the first that holds {@code time} or a later chosen moment. */
  public Selection from(Instant time) {
    return within(Comparators.max(start, Timeline.checked(time)), end);
  }

  /** Leaves out the buckets before the first that holds part of this date, in the total's zone. */
  public Selection from(LocalDate date) {
    return notBefore(timeline().firstOn(date));
  }

  /** Leaves out the buckets after the last that holds {@code time} or an earlier chosen moment. */
  public Selection to(Instant time) {
    return within(start, Comparators.min(end, Timeline.checked(time)));
  }

  /** Leaves out the buckets after the last that holds part of this date, in the total's zone. */
  public Selection to(LocalDate date) {
    return notAfter(timeline().lastOn(date));
  }

  /** Only those with this value of a dimension. */
  public Selection where(String dimension, String value) {
    Map<Integer, String> more = new HashMap<>(values);
    String earlier = more.put(total.positionOf(dimension), value);
    var chosen = new Selection(total, first, last, Map.copyOf(more), start, end);
    return earlier == null || earlier.equals(value) ? chosen : chosen.none();
  }

  /** Leaves out the buckets that start earlier. */
  Selection notBefore(long label) {
    return new Selection(total, Math.max(first, label), last, values, start, end);
  }

  private Selection notAfter(long label) {
    return new Selection(total, first, Math.min(last, label), values, start, end);
  }

  /**
   * Both times settle both ends, as days overlap where the clocks go back across midnight. Times in
   * the wrong order keep a bucket only if it holds all the moments between them.
   */
  private Selection within(Instant from, Instant to) {
    Timeline timeline = timeline();
    var timed = new Selection(total, first, last, values, from, to);
    return from.isAfter(to)
        ? timed.notBefore(timeline.lastWithin(to, from)).notAfter(timeline.firstWithin(to, from))
        : timed.notBefore(timeline.firstWithin(from, to)).notAfter(timeline.lastWithin(from, to));
  }

  private Selection none() {
    return notBefore(Long.MAX_VALUE).notAfter(Long.MIN_VALUE);
  }

  private Timeline timeline() {
    return total
        .timeline()
        .orElseThrow(
            () -> total.fault(Reason.INVALID_QUERY, "it has no buckets to choose by time"));
  }

  /** The stored rows that may match, in the order of their buckets. */
  Stream<StoredRow> candidates(Database database) {
    if (first > last) {
      return Stream.empty();
    }
    List<String> leading =
        IntStream.iterate(0, values::containsKey, i -> i + 1).mapToObj(values::get).toList();
    long step = total.bucket().map(span -> span.unit.getDuration().toMillis()).orElse(1L);
    long buckets = LongMath.saturatedSubtract(last, first) / step;
    boolean whole = leading.size() == total.dimensions().size();
    if (whole && (first == last || (!leading.isEmpty() && buckets < MAX_KEYS))) {
      LongStream labels = first == last ? LongStream.of(first) : timeline().labels(first, last);
      List<Key> keys = labels.mapToObj(label -> total.cell(label, leading).key()).toList();
      return database.getAll(Storage.VALUES, keys).stream().flatMap(Optional::stream);
    }
    Query all = Query.of(Storage.VALUES);
    if (first == last && !leading.isEmpty()) {
      String group = Cell.groupOf(leading);
      return database.stream(
          all.beginsWith(total.series(), first, group.substring(0, group.length() - 1)));
    }
    return database.stream(all.from(total.series(), first).to(total.series(), last));
  }

  boolean matches(List<String> group) {
    return values.entrySet().stream()
        .allMatch(value -> group.get(value.getKey()).equals(value.getValue()));
  }
}
