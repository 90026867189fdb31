package cosmoskv.outbox;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.outbox.Outcomes.Fate;
import cosmoskv.spi.Item;
import cosmoskv.spi.Queues;
import cosmoskv.spi.Queues.Queued;
import cosmoskv.spi.Range;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a consumer's queues, and more while a long queue has been read only in part.
 *
 * <p>Short drains starve no queue: a backlog is begun at a random one, each page of it has a short
 * turn, and a page's partitions and keys take theirs in a random order. So several processes begin
 * apart too. A partition that fails holds up no other: the first failure is thrown at the end.
 */
final class Drain {
  /**
   * Pages grow only as far as they are used, so a long queue that must wait costs one small page.
   */
  static final int SMALLEST_PAGE = 32;

  private static final int FIRST_ROUND = 16;

  /** As many guarded deletes as one batch holds. */
  private static final int LARGEST_ROUND = 50;

  /** About how long a round should keep its keys from other processes. */
  private static final Duration ROUND_TIME = Duration.ofSeconds(1);

  private final Delivery<?> delivery;
  private final Shift shift;
  private final String start;
  private final Multiset<Fate> fates = EnumMultiset.create(Fate.class);
  private final Random random;
  private int pageSize = SMALLEST_PAGE;
  private int size = FIRST_ROUND;
  private int waiting;
  private boolean again;

  private @Nullable DatabaseException failure;

  Drain(Delivery<?> delivery, Shift shift) {
    this.delivery = delivery;
    this.shift = shift;
    random = new Random(delivery.environment().random());
    start = Storage.pending(delivery.topic().name(), delivery.consumer());
  }

  Drained run() {
    try {
      Pages pages = pages(start, start + Storage.END);
      String from = start;
      Queues page = requireNonNull(pages.next());
      while (page.next() != null
          && queuesOf(page).stream().noneMatch(this::isDue)
          && !shift.isOver()) {
        from = page.next();
        deliver(page, queue -> 0, () -> false);
        page = requireNonNull(pages.next());
      }
      if (page.next() == null) {
        // Suspects go last, as one of them may end this process. In a backlog they would starve.
        deliver(page, Drain::suspicion, () -> false);
      }
      if ((page.next() != null || again) && !shift.isOver()) {
        deliverBacklog(from, page);
      }
    } catch (DatabaseException e) {
      note(e);
    }
    shift.passErrorOn();
    if (failure != null) {
      throw failure;
    }
    return new Drained(
        fates.count(Fate.DELIVERED),
        fates.count(Fate.FAILED),
        fates.count(Fate.SET_ASIDE),
        !shift.wasCutShort());
  }

  /** The rows that it has read of queues which wait after a failure. */
  int waiting() {
    return waiting;
  }

  /** To run out of time is no failure, once the database has shown that it works. */
  private void note(DatabaseException e) {
    boolean late =
        e.reason().category() == DatabaseException.Category.TRY_LATER
            && shift.isOver()
            && (!fates.isEmpty() || waiting > 0 || e.reason() == Reason.INTERRUPTED);
    if (!late && failure == null) {
      failure = e;
    }
  }

  private Pages pages(String from, String to) {
    return new Pages(() -> shift.in(""), delivery.table(), from, to, () -> pageSize);
  }

  /** Goes round the queues from {@code from} on, of which {@code first} is the first page. */
  private void deliverBacklog(String from, Queues first) {
    String pivot = Comparators.max(from, pivot(first));
    do {
      again = false;
      for (Iterator<Queues> pages =
              Iterators.concat(pages(pivot, start + Storage.END), pages(from, pivot));
          !shift.isOver() && pages.hasNext(); ) {
        deliver(pages.next(), queue -> 0, shift.turn());
      }
    } while (again && !shift.isOver());
  }

  /** A random place between partitions, or half the time within the one that comes after it. */
  private String pivot(Queues first) {
    String between = start + HexFormat.of().toHexDigits(random.nextLong());
    if (random.nextBoolean()) {
      return between;
    }
    return Stream.concat(
            requireNonNull(pages(between, start + Storage.END).next()).rows().stream(),
            first.rows().stream())
        .map(each -> each.row().getString(Item.QUEUE))
        .map(queue -> Ascii.truncate(queue, start.length() + Storage.PARTITION_DIGITS, ""))
        .findFirst()
        .map(partition -> partition + HexFormat.of().toHexDigits(random.nextLong()))
        .orElse(between);
  }

  /** The queues of a page, each with its rows in their order. */
  private static List<List<Queued>> queuesOf(Queues page) {
    return List.copyOf(
        page.rows().stream()
            .collect(
                Collectors.groupingBy(
                    each -> List.of(each.partition(), Storage.key(each.row())),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values());
  }

  private static List<StoredRow> rowsOf(List<Queued> queue) {
    return Lists.transform(queue, Queued::row);
  }

  private boolean isDue(List<Queued> queue) {
    return Storage.isDue(rowsOf(queue), delivery.environment().millis())
        && !shift.holdsBack(queue.get(0).partition(), queue.get(0).row());
  }

  /** 2 if its last try was abandoned, 1 if another claim on it was, and otherwise 0. */
  private static int suspicion(List<StoredRow> queue) {
    return Storage.isClaimedAlone(queue.get(0))
        ? 2
        : queue.stream().anyMatch(Storage::isClaimed) ? 1 : 0;
  }

  /** Delivers the queues of a lower {@code rank} first. */
  private void deliver(
      Queues page, ToIntFunction<List<StoredRow>> rank, BooleanSupplier turnIsOver) {
    List<List<Queued>> queues = new ArrayList<>(queuesOf(page));
    Collections.shuffle(queues, random);
    Map<Integer, Map<String, Deque<List<StoredRow>>>> due = new TreeMap<>();
    int passed = 0;
    for (List<Queued> queue : queues) {
      List<StoredRow> rows = rowsOf(queue);
      if (isDue(queue)) {
        due.computeIfAbsent(rank.applyAsInt(rows), any -> new LinkedHashMap<>())
            .computeIfAbsent(queue.get(0).partition(), name -> new ArrayDeque<>())
            .add(rows);
      } else {
        passed += page.cut() ? 0 : queue.size();
        // A page that other keys have made large is no cost of this one's failure.
        int read = pageSize > SMALLEST_PAGE ? Math.min(queue.size(), SMALLEST_PAGE) : queue.size();
        waiting += rows.stream().anyMatch(Storage::isClaimed) ? 0 : read;
      }
    }
    int before = fates.size();
    int removed = removed();
    due.values().forEach(partitions -> takeTurns(partitions, page.cut(), turnIsOver));
    again |= page.cut() && removed() > removed;
    if (!page.rows().isEmpty()) {
      pageSize =
          Ints.constrainToRange(
              4 * (fates.size() - before + passed), SMALLEST_PAGE, Range.MAX_LIMIT);
    }
  }

  /** What is left of a partition, or of a long queue, goes to the back. */
  private void takeTurns(
      Map<String, Deque<List<StoredRow>>> due, boolean cut, BooleanSupplier turnIsOver) {
    int before = fates.size();
    for (var partitions = new ArrayDeque<>(due.entrySet());
        !partitions.isEmpty() && !shift.isOver(); ) {
      var partition = partitions.remove();
      Deque<List<StoredRow>> queues = partition.getValue();
      try {
        queues.removeIf(rows -> shift.holdsBack(partition.getKey(), rows.get(0)));
        round(partition.getKey(), queues, turnIsOver, !partitions.isEmpty());
        // A claim that covers rows beyond this page is left for the next, which has them.
        queues.removeIf(rows -> cut && rows.size() == 1 && Storage.span(rows.get(0)) > 1);
        if (!queues.isEmpty()) {
          partitions.add(partition);
        }
      } catch (DatabaseException e) {
        note(e);
      }
      if (fates.size() > before && turnIsOver.getAsBoolean()) {
        again = true;
        break;
      }
    }
  }

  private int removed() {
    return fates.count(Fate.DELIVERED) + fates.count(Fate.SET_ASIDE) + fates.count(Fate.GONE);
  }

  private void round(
      String partition, Deque<List<StoredRow>> queues, BooleanSupplier turnIsOver, boolean more) {
    Duration began = shift.elapsed();
    var round = new Round(delivery, shift, partition, fates);
    round.fill(queues, size);
    queues.addAll(round.run(turnIsOver, more || !queues.isEmpty()));
    again |= round.hasDropped();
    size =
        shift.elapsed().minus(began).compareTo(ROUND_TIME) < 0
            ? Math.min(2 * size, LARGEST_ROUND)
            : Math.max(1, size / 2);
  }
}
