package cosmoskv.job;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Batching;
import cosmoskv.Cost;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.admin.Progress;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.catalog.Catalog;
import cosmoskv.commit.Engine;
import cosmoskv.schema.Schema;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.Op;
import cosmoskv.spi.PageSize;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One long call, as a series of steps that each have the configured time limit.
 *
 * <p>Every write that a job makes is guarded and harmless twice. So a step whose reply is lost is
 * sent again, and whoever meets a failed guard reads the state anew and goes on from there.
 */
public final class Job {
  /** How long a write that was sent just before a lease ran out can be on its way. */
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

  /** For the steps that grow with a container: indexing it, and listing its partitions. */
  private static final Duration LONG_TIMEOUT = Duration.ofDays(1);

  private static final int KEYS_PER_READ = 100;

  private final Engine engine;
  private final Consumer<Progress> listener;
  private final double unitsPerSecond;
  private final Map<Stage, Long> rows = new EnumMap<>(Stage.class);
  private Collection<String> schemaIds = List.of();
  private Cost cost = Cost.ZERO;
  private boolean lostReplies;

  public Job(Engine engine, String name, Consumer<Progress> listener, double unitsPerSecond) {
    this.engine = engine;
    this.listener = listener;
    this.unitsPerSecond = unitsPerSecond;
  }

  public Environment environment() {
    return engine.options().environment();
  }

  public DatabaseAdapter root() {
    return engine.root();
  }

  public DatabaseAdapter adapter(String partition) {
    return partition.isEmpty() ? root() : root().partition(partition);
  }

  @CanIgnoreReturnValue
  public <T> T step(Function<Call, T> work) {
    return step(engine.options().timeout(), work);
  }

  @CanIgnoreReturnValue
  private <T> T step(Duration timeout, Function<Call, T> work) {
    engine.requireOpen();
    var call = new Call(environment(), timeout);
    T result;
    try {
      result = engine.retries().persist(call, () -> attempt(call, work));
    } finally {
      cost = cost.plus(call.cost());
    }
    long owed = (long) (call.cost().requestUnits() / unitsPerSecond * 1e9);
    sleep(Duration.ofNanos(owed).minus(call.elapsed()));
    return result;
  }

  private <T> T attempt(Call call, Function<Call, T> work) {
    try {
      return work.apply(call);
    } catch (DatabaseException e) {
      if (e.reason() != Reason.OUTCOME_UNKNOWN) {
        throw e;
      }
      lostReplies = true;
      throw new DatabaseException(Reason.BUSY, "No reply came to a write; run this again", e);
    }
  }

  /** Whether a write of this job may still be on its way. */
  public boolean lostReplies() {
    return lostReplies;
  }

  @CanIgnoreReturnValue
  public WriteResult write(DatabaseAdapter adapter, List<Op> ops, @Nullable StoredRow fence) {
    var batch = new Batch(ops, engine.newStamp(), fence);
    return step(call -> adapter.write(call, batch));
  }

  /** Writes settings. False means that they were changed, perhaps by this very write. */
  @CanIgnoreReturnValue
  public boolean store(List<Op> ops) {
    return write(root(), ops, null) instanceof WriteResult.Committed;
  }

  public void prepare(List<TableLayout> tables) {
    step(
        LONG_TIMEOUT,
        call -> {
          root().prepare(call, tables);
          return true;
        });
  }

  /** The settings of a database that is set up and open to applications. */
  public Catalog catalog() {
    return requireSetUp(remember(step(call -> Catalog.read(root(), call, schemaIds))));
  }

  private Catalog requireSetUp(Catalog catalog) {
    if (catalog.engine() == null) {
      throw new DatabaseException(
              Reason.MIGRATION_REQUIRED, "Migration required: " + root().id() + " is not set up")
          .inSetting(Catalog.ENGINE);
    }
    return catalog;
  }

  /** The settings, also during a restore; empty ones where the backend is not set up. */
  public Catalog anyCatalog() {
    try {
      return remember(step(call -> Catalog.readAny(root(), call, schemaIds)));
    } catch (DatabaseException e) {
      if (e.reason() == Reason.MIGRATION_REQUIRED) {
        return Catalog.EMPTY;
      }
      throw e;
    }
  }

  private Catalog remember(Catalog catalog) {
    schemaIds = catalog.schemas().keySet();
    return catalog;
  }

  /** Every partition by name, so the default one first. */
  public List<String> partitions() {
    List<String> others = step(LONG_TIMEOUT, root()::partitions);
    return Stream.concat(Stream.of(DatabaseAdapter.DEFAULT_PARTITION), others.stream().sorted())
        .toList();
  }

  /** Reads any number of rows by key. */
  public List<Optional<StoredRow>> get(String partition, TableLayout table, List<Key> keys) {
    List<Optional<StoredRow>> found = new ArrayList<>();
    for (List<Key> some : Lists.partition(keys, KEYS_PER_READ)) {
      found.addAll(step(call -> adapter(partition).get(call, table, some)));
    }
    return found;
  }

  /** Hands over a table's rows after a key, in key order, a page at a time. */
  public void walk(
      Stage stage,
      String partition,
      TableLayout table,
      @Nullable Key after,
      Consumer<List<StoredRow>> action) {
    DatabaseAdapter adapter = adapter(partition);
    int size = PageSize.FIRST;
    for (Key last = after; ; ) {
      Range all = Range.all(size);
      Range range = last == null ? all : all.after(last);
      List<StoredRow> page = step(call -> adapter.query(call, table, range));
      if (!page.isEmpty()) {
        action.accept(page);
        report(stage, partition, table.name(), page.size());
        last = page.get(page.size() - 1).key();
        size = PageSize.after(page.stream().map(StoredRow::asMap));
      }
      if (page.size() < range.limit()) {
        return;
      }
    }
  }

  /** Removes what the table's expired rows have left in a partition. */
  public void purge(String partition, TableLayout table) {
    DatabaseAdapter adapter = adapter(partition);
    Optional<String> position = Optional.empty();
    do {
      String from = position.orElse(null);
      position = step(call -> Optional.ofNullable(adapter.purge(call, table, from)));
    } while (position.isPresent());
  }

  /**
   * How long other processes may go on as before a change to the settings. A lease below a second
   * is a test's, whose requests are as quick.
   */
  public Duration patience() {
    Duration lease = root().schemaLease();
    return lease.plus(Comparators.min(REQUEST_TIMEOUT, lease.multipliedBy(10)));
  }

  public void waitOutLeases() {
    if (!patience().isZero()) {
      report(Stage.WAITING, "", "", 0);
      sleep(patience());
    }
  }

  public void report(Stage stage, String partition, String table, long more) {
    listener.accept(
        new Progress(stage, partition, table, rows.merge(stage, more, Long::sum), cost));
  }

  private void sleep(Duration time) {
    if (time.isNegative() || time.isZero()) {
      return;
    }
    try {
      environment().sleep(time);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DatabaseException(Reason.INTERRUPTED, "The thread was interrupted");
    }
    cost = cost.plus(new Cost(0, 0, 0, 0, 0, time));
  }

  /** Runs a step on each partition, as an application with this schema sees it. */
  public void inEachPartition(Schema schema, Consumer<Database> step) {
    // It is left open, since the adapter is the admin's.
    Database database =
        Database.open(root(), engine.options().withBatching(Batching.off()), schema);
    step.accept(database);
    partitions().stream().filter(name -> !name.isEmpty()).map(database::partition).forEach(step);
  }
}
