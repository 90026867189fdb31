package cosmoskv.insights;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Comparators;
import com.google.common.math.LongMath;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.StoredRow;
import cosmoskv.Transaction;
import cosmoskv.layer.Era;
import cosmoskv.layer.LayerHost;
import cosmoskv.spi.Environment;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one database's additions the way that its mode says, and does the upkeep that is due. */
final class Batcher implements LayerHost.Resident {
  private static final Logger LOGGER = LoggerFactory.getLogger(Batcher.class);

  /**
   * The slice of upkeep that a transaction carries. See {@link Budget} for when it takes longer.
   */
  private static final Duration UPKEEP = Duration.ofSeconds(1);

  /**
   * A compaction rewrites each total that it touches, however few events it has, so after fewer
   * than these it waits for more, up to {@link #MOST_WINDOWS}. Reads do not wait.
   */
  private static final int WORTH_COMPACTING = 100;

  private static final int MOST_WINDOWS = 10;
  private static final int REMEMBERED_PARTITIONS = 10_000;

  private final Database root;
  private final Environment environment;
  private final Batching batching;
  private final Buffer buffer;
  private final AtomicLong lastFlush;
  private final @Nullable ScheduledExecutorService timer;

  /** By partition, when this process last saw to compaction, as {@link Environment#nanos()}. */
  private final ConcurrentMap<String, Long> lastCompaction =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED_PARTITIONS).<String, Long>build().asMap();

  /** The partitions whose last slice ran out of time. The next transaction there goes on. */
  private final Set<String> behind =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .maximumSize(REMEMBERED_PARTITIONS)
              .<String, Boolean>build()
              .asMap());

  private final LoadingCache<String, Arrears> arrears =
      CacheBuilder.newBuilder()
          .maximumSize(REMEMBERED_PARTITIONS)
          .build(CacheLoader.from(Arrears::new));

  private final Admissions admissions = new Admissions();

  /** An attempt's additions, which the buffer is to take if it commits. */
  final class Hold {
    private final String partition;
    private final Era era;
    private final Additions additions;

    private Hold(String partition, Era era, Additions additions) {
      this.partition = partition;
      this.era = era;
      this.additions = additions;
    }

    void leftInDoubt(BooleanSupplier probe) {
      buffer.addIfProved(partition, era, additions, probe);
    }

    void end() {
      admissions.leave();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private Batcher(Database root) {
    this.root = root;
    environment = root.options().environment();
    batching = root.options().batching().orElse(Batching.off());
    buffer = new Buffer(root);
    lastFlush = new AtomicLong(environment.nanos());
    long window = TimeUnit.NANOSECONDS.convert(batching.window());
    if (batching.mode() == Batching.Mode.MEMORY && environment.isRealTime() && window > 0) {
      timer =
          Executors.newSingleThreadScheduledExecutor(
              new ThreadFactoryBuilder().setDaemon(true).setNameFormat("cosmoskv-totals").build());
      timer.scheduleWithFixedDelay(
          () -> flushAndCompact(Budget.unlimited(root), Budget::ofOneCall),
          window,
          window,
          TimeUnit.NANOSECONDS);
    } else {
      timer = null;
    }
  }

  static Batcher of(Database database) {
    return LayerHost.of(database).resident(Batcher.class, Batcher::new);
  }

  /** The default partition. */
  Database root() {
    return root;
  }

  /** Makes additions part of an attempt that is about to commit; null unless memory holds them. */
  @Nullable Hold accept(Transaction tx, Additions additions) {
    Database database = LayerHost.of(tx).database();
    String partition = database.partitionName();
    if (batching.mode() == Batching.Mode.OFF) {
      addDirectly(tx, additions);
      return null;
    }
    boolean inMemory = batching.mode() == Batching.Mode.MEMORY;
    Era era = inMemory && makeRoom(database, additions) ? LayerHost.of(tx).era() : null;
    Hold hold =
        era != null && !era.watched() && admissions.enter()
            ? new Hold(partition, era, additions)
            : null;
    boolean held = hold != null;
    if (held) {
      tx.afterCommit(
          changes -> buffer.add(partition, LayerHost.of(tx).wrote() ? era : null, additions));
    } else {
      String id = environment.ulid();
      tx.insert(Storage.LOG, Storage.logItem(id, additions.encode()));
      tx.afterCommit(changes -> arrears.getUnchecked(partition).logged(database, id));
    }
    tx.afterCommit(
        changes -> {
          Budget budget = upkeep(database);
          if (inMemory && timer == null && claimFlush()) {
            flushAndCompact(budget, any -> budget);
          } else if (!held || (timer == null && behind.contains(partition))) {
            compactIfDue(database, budget);
          }
        });
    return hold;
  }

  private void addDirectly(Transaction tx, Additions additions) {
    List<Cell> cells = List.copyOf(additions.cells().keySet());
    List<Optional<StoredRow>> totals =
        tx.getAll(Storage.VALUES, cells.stream().map(Cell::key).toList());
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      StoredRow total = totals.get(i).orElse(null);
      Storage.amountsOf(total).requireRoomFor(cell, additions.of(cell));
      Storage.added(cell, total, additions.of(cell), environment.millis())
          .ifPresent(row -> tx.put(Storage.VALUES, row));
    }
  }

  /** Says false if the buffer is full of transactions in doubt, so that the log must do. */
  private boolean makeRoom(Database database, Additions additions) {
    if (buffer.isFullOfDoubt()) {
      return false;
    } else if (!buffer.hasRoomFor(additions)) {
      buffer.send(any -> true, Budget.ofOneCall(database));
    }
    return true;
  }

  private boolean claimFlush() {
    long last = lastFlush.get();
    return isAgo(last, batching.window()) && lastFlush.compareAndSet(last, environment.nanos());
  }

  private boolean isAgo(long nanos, Duration time) {
    return Duration.ofNanos(environment.nanos() - nanos).compareTo(time) >= 0;
  }

  /** How long a partition's log may now wait between compactions. */
  private Duration interval(String partition) {
    boolean few =
        batching.mode() == Batching.Mode.LOG
            && arrears.getUnchecked(partition).recent.get() < WORTH_COMPACTING;
    Duration window = batching.window();
    return few
        ? Duration.ofNanos(
            LongMath.saturatedMultiply(TimeUnit.NANOSECONDS.convert(window), MOST_WINDOWS))
        : window;
  }

  private static Budget upkeep(Database database) {
    return new Budget(database, Comparators.min(UPKEEP, database.options().timeout()));
  }

  /** Compacts for one slice, whether or not that is due. Running out of time is no failure. */
  static void slice(Database database) {
    Budget budget = upkeep(database);
    try {
      new Compactor(database, budget).drainSome();
    } catch (DatabaseException e) {
      if (!budget.isSpent()) {
        throw e;
      }
    }
  }

  private void flushAndCompact(Budget flushing, Function<Database, Budget> compacting) {
    try {
      buffer.lookIntoSomeDoubts(flushing);
      buffer
          .send(any -> true, flushing)
          .forEach(partition -> compactIfDue(partition, compacting.apply(partition)));
    } catch (RuntimeException e) {
      LOGGER.warn("A flush of totals failed, and they are still held: {}", nameOf(e));
    }
  }

  /**
   * Compacts if this process is behind, or if neither it nor, by the lock item, any other has done
   * so within the interval.
   */
  private void compactIfDue(Database database, Budget budget) {
    String partition = database.partitionName();
    Long last = lastCompaction.get(partition);
    long now = environment.nanos();
    Duration interval = interval(partition);
    boolean claimed =
        last == null
            ? lastCompaction.putIfAbsent(partition, now) == null
            : isAgo(last, interval) && lastCompaction.replace(partition, last, now);
    boolean resumed = behind.remove(partition);
    if (!claimed && !resumed) {
      return;
    }
    boolean goOn = false;
    var compactor = new Compactor(database, budget);
    try {
      Optional<Duration> recent =
          compactor
              .lastActivity()
              .map(at -> Duration.ofMillis(environment.millis() - at))
              .filter(age -> age.abs().compareTo(interval) < 0);
      if (recent.isPresent() && !resumed) {
        lastCompaction.put(partition, now - Math.max(0, recent.get().toNanos()));
      } else {
        arrears.getUnchecked(partition).recent.set(0);
        goOn = !compactor.drainSome();
      }
    } catch (RuntimeException e) {
      goOn = budget.isSpent() && budget.hasAdvanced();
      if (!goOn) {
        LOGGER.warn("A compaction of totals stopped, and a later one goes on: {}", nameOf(e));
      }
    }
    if (goOn && !compactor.metAnother()) {
      behind.add(partition);
    }
  }

  private static String nameOf(RuntimeException e) {
    return e instanceof DatabaseException known ? known.reason().name() : e.getClass().getName();
  }

  /** Writes what is held for the chosen partitions. */
  void flush(Predicate<String> chosen, Budget budget) {
    buffer.lookIntoDoubts(chosen, budget);
    buffer.send(chosen, budget);
  }

  @Override
  public void forget(String partition) {
    buffer.forget(partition);
  }

  @Override
  public void close() {
    admissions.close(root.options().timeout().plus(UPKEEP).plus(Budget.GRACE));
    if (timer != null) {
      timer.shutdown();
    }
    // A thread often closes because it was interrupted, and this is the last chance to write.
    boolean interrupted = Thread.interrupted();
    try {
      flush(any -> true, Budget.unlimited(root));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    if (buffer.doubts() > 0) {
      LOGGER.warn("Closed with {} transactions of unknown outcome uncounted", buffer.doubts());
    }
  }
}
