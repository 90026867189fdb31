package cosmoskv.outbox;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.outbox.Outcomes.Fate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Some messages of one partition: one batch claims their keys, the handler takes them, and another
 * batch records what became of them.
 *
 * <p>A claim only keeps processes from doing the same work. The guarantees do not rest on it, or on
 * any clock. Every process goes through a key from its first row, and a row goes only after the
 * handler has had it and those before it.
 *
 * <p>A message pays only for what is provably its own doing. A claim on one message counts as a
 * try, so a message that kills its consumer runs out of them. A claim that several share counts for
 * none, nor does a first one beside a slow message. If it is abandoned they are all suspects, and
 * each is then claimed alone.
 */
final class Round {
  /** The start of one key's queue. */
  private static final class Run {
    /** The rows as they were read. */
    final List<StoredRow> rows;

    /** How many of them are this round's. */
    final int share;

    /** The places of the rows that bear its claim, in their order. */
    final List<Integer> bearers;

    /** Those rows once they are claimed. */
    Map<Key, StoredRow> claimed = Map.of();

    Run(List<StoredRow> rows, int share, List<Integer> bearers) {
      this.rows = new ArrayList<>(rows);
      this.share = share;
      this.bearers = bearers;
    }

    StoredRow stored(int index) {
      return claimed.getOrDefault(rows.get(index).key(), rows.get(index));
    }
  }

  private final Delivery<?> delivery;
  private final Shift shift;
  private final String partition;
  private final Multiset<Fate> fates;
  private final Outcomes outcomes;
  private final List<Run> runs = new ArrayList<>();
  private int messages;
  private boolean dropped;

  Round(Delivery<?> delivery, Shift shift, String partition, Multiset<Fate> fates) {
    this.delivery = delivery;
    this.shift = shift;
    this.partition = partition;
    this.fates = fates;
    outcomes = new Outcomes(delivery);
  }

  /**
   * Takes queues for about so many messages. A suspect goes alone, and so does a message on its
   * last try, so that it gets no more than its tries.
   */
  void fill(Deque<List<StoredRow>> queues, int wanted) {
    Database database = shift.in(partition);
    Fit.Size used = Fit.Size.ZERO;
    for (boolean alone = false; !alone && messages < wanted && !queues.isEmpty(); ) {
      List<StoredRow> rows = queues.element();
      int together = (int) rows.stream().limit(wanted - messages).takeWhile(this::mayShare).count();
      alone = together == 0 || rows.stream().anyMatch(Storage::isClaimed);
      int share = alone ? 1 : together;
      var run = new Run(rows, share, bearersOf(share));
      Fit fit = fit(database, run);
      if (!fit.total().within(fit.limit())) {
        run = new Run(rows, share, List.of(0));
        fit = fit(database, run);
      }
      used = used.plus(fit.total());
      if (!runs.isEmpty() && (alone || !used.within(fit.limit()))) {
        break;
      }
      queues.remove();
      runs.add(run);
      messages += share;
    }
  }

  /**
   * A claim stands on a run's first row. If each goes in a transaction of its own, it also stands
   * where any reader's page shows it until the run ends.
   */
  private List<Integer> bearersOf(int share) {
    return delivery.isTransactional()
        ? Stream.of(0, Math.min(share, Drain.SMALLEST_PAGE) - 1, share - 1).distinct().toList()
        : List.of(0);
  }

  private Fit fit(Database database, Run run) {
    return database.fit(Lists.transform(claimsOf(run, now()), Claims.Claim::write));
  }

  private boolean mayShare(StoredRow row) {
    return Storage.isDue(row, now()) && Storage.tries(row) + 1 < delivery.policy().tries();
  }

  /**
   * Returns the rows that are left of the queues which may go on. Once its turn is over, or half of
   * its claim, it begins no message but its first. A key that has had a whole turn gives way to
   * those after it, here or {@code elsewhere}.
   */
  List<List<StoredRow>> run(BooleanSupplier turnIsOver, boolean elsewhere) {
    Duration term = shift.claimTerm(messages);
    BooleanSupplier claimIsOld = shift.after(term.dividedBy(2));
    int before = fates.size();
    BooleanSupplier over =
        () ->
            shift.isOver()
                || (fates.size() > before
                    && (turnIsOver.getAsBoolean() || claimIsOld.getAsBoolean()));
    claim(now() + term.toMillis());
    List<List<StoredRow>> left = new ArrayList<>();
    try {
      for (Run run : runs) {
        boolean awaited = elsewhere || !run.equals(Iterables.getLast(runs));
        List<StoredRow> rest = deliver(run, over, awaited ? shift.turn() : () -> false);
        if (!rest.isEmpty() && Storage.isDue(rest, now())) {
          left.add(rest);
        }
      }
    } finally {
      outcomes.write(shift.in(partition));
    }
    return left;
  }

  /** Whether it has left a queue that may go on, but must be read again first. */
  boolean hasDropped() {
    return dropped;
  }

  /** Drops the runs that another process has got to first. */
  private void claim(long until) {
    try {
      runs.forEach(this::passSuspicionOn);
      Map<Key, StoredRow> won =
          Claims.write(
              shift.in(partition), runs.stream().map(run -> claimsOf(run, until)).toList());
      runs.removeIf(run -> !won.containsKey(run.rows.get(0).key()));
      runs.forEach(run -> run.claimed = won);
    } catch (DatabaseException e) {
      // Removing messages is what makes room.
      if (e.reason() != Reason.PARTITION_FULL) {
        throw e;
      }
    }
  }

  private List<Claims.Claim> claimsOf(Run run, long until) {
    int last = Collections.max(run.bearers);
    boolean isBesideSlow = shift.threads != null && shift.threads.slowCount() > 0;
    List<Claims.Claim> claims = new ArrayList<>();
    for (int index : run.bearers) {
      StoredRow row = run.rows.get(index);
      int span = index == last ? run.share - last : 1;
      claims.add(new Claims.Claim(row, claimOf(row, span, isBesideSlow, until)));
    }
    return claims;
  }

  /**
   * If others run {@code beside} a message, a death is its try only if it was a suspect already.
   */
  private Row claimOf(StoredRow read, int span, boolean beside, long until) {
    int tries = Storage.tries(read);
    return messages == 1 && (!beside || Storage.isClaimed(read))
        ? Storage.claimedAlone(tries, shift.id, until)
        : Storage.shared(tries, shift.id, span, until);
  }

  /** Moves an abandoned claim to the last row that it covers, where it outlasts the first. */
  private void passSuspicionOn(Run run) {
    int span = Storage.span(run.rows.get(0));
    int last = Math.min(span, run.rows.size()) - 1;
    StoredRow row = run.rows.get(last);
    if (last > 0 && !Storage.isClaimed(row) && Storage.isDue(row, now())) {
      Row mark = Storage.shared(Storage.tries(row), shift.id, span - last, null);
      run.rows.set(last, Claims.write(shift.in(partition), row, mark));
    }
  }

  /** Returns the rows that may follow once the outcomes are recorded. */
  private List<StoredRow> deliver(Run run, BooleanSupplier over, BooleanSupplier givesWay) {
    int done = 0;
    Fate fate = Fate.DELIVERED;
    while (done < run.share && fate == Fate.DELIVERED) {
      boolean stops = over.getAsBoolean() || (done > 0 && givesWay.getAsBoolean());
      fate = stops ? Fate.PUT_OFF : attempt(run, done);
      if (fate != Fate.PUT_OFF) {
        fates.add(fate);
        done++;
      }
    }
    boolean letsGo = false;
    for (int index : run.bearers) {
      if (index >= done) {
        outcomes.change(run.stored(index), Storage.restored(run.rows.get(index)));
        letsGo = true;
      }
    }
    if (fate == Fate.FAILED || fate == Fate.RUNNING || fate == Fate.INTERRUPTED) {
      return List.of();
    } else if (letsGo || fate == Fate.GONE) {
      dropped = true;
      return List.of();
    }
    return run.rows.subList(done, run.rows.size());
  }

  private Fate attempt(Run run, int index) {
    StoredRow read = run.rows.get(index);
    int tries = Storage.tries(read);
    StoredRow row = run.stored(index);
    if (Storage.isClaimedAlone(read) && tries >= delivery.policy().tries()) {
      return outcomes.setAside(row, tries, "Its consumer died or stalled");
    } else if (shift.threads == null) {
      return outcomes.add(row, tries, shift.attempt(delivery, partition, row, tries + 1));
    }
    Handling handling = shift.threads.start(partition, row, tries + 1);
    Ending ending = handling.awaitAge(shift.patience());
    if (ending != null) {
      return outcomes.add(row, tries, ending);
    }
    LongFunction<Row> claim = until -> claimOf(read, 1, true, until);
    var slow =
        new SlowMessage(delivery, partition, row, tries, handling, claim, shift.claimTerm(1));
    if (messages > 1 || !Storage.isClaimed(read)) {
      slow.claim();
    }
    shift.threads.keep(partition, read, handling, slow);
    return Fate.RUNNING;
  }

  private long now() {
    return delivery.environment().millis();
  }
}
