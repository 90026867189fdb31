package cosmoskv.memory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Environment;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.Limits;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The contract in its plainest form, to compare other adapters with: maps of whole rows under one
 * lock, and no index but a scan. Only the size of a write is asked of the key-value adapter.
 */
final class ReferenceAdapter implements DatabaseAdapter {
  private record Place(String partition, String table) {}

  private static final class Shared {
    final Map<Place, Map<Key, StoredRow>> tables = new HashMap<>();
    boolean prepared;
  }

  private final Shared shared;
  private final Environment environment;
  private final DatabaseAdapter sizes;
  private final String partition;

  ReferenceAdapter(Environment environment) {
    this(
        new Shared(),
        environment,
        KvAdapters.createKvAdapter(Memory.store(), environment),
        DEFAULT_PARTITION);
  }

  private ReferenceAdapter(
      Shared shared, Environment environment, DatabaseAdapter sizes, String partition) {
    this.shared = shared;
    this.environment = environment;
    this.sizes = sizes;
    this.partition = partition;
  }

  @Override
  public String id() {
    return "reference";
  }

  @Override
  public List<Optional<StoredRow>> get(Call call, TableLayout table, List<Key> keys) {
    return atomically(now -> keys.stream().map(view(table, now)::get).toList());
  }

  @Override
  public Optional<StoredRow> lookup(Call call, TableLayout table, IndexLayout index, Key values) {
    return atomically(now -> view(table, now).holder(index, values));
  }

  @Override
  public List<StoredRow> query(Call call, TableLayout table, Range range) {
    return atomically(now -> view(table, now).query(range));
  }

  @Override
  public Fit fits(Batch batch) {
    return sizes.fits(batch);
  }

  @Override
  public WriteResult write(Call call, Batch batch) {
    fits(batch).require();
    return atomically(
        now -> {
          StoredRow fence = batch.fence();
          if (fence != null) {
            StoredRow found = rows(DEFAULT_PARTITION, fence.table()).get(fence.key());
            if (found == null || !found.version().equals(fence.version())) {
              throw new DatabaseException(Reason.SCHEMA_CHANGED, "A migration has run");
            }
          }
          return new ReferenceWrite(batch, table -> view(table, now)).run();
        });
  }

  @Override
  public boolean expiresNatively() {
    return false;
  }

  @Override
  public int prune(Call call, TableLayout table, long before, int limit) {
    record Due(Map<Key, StoredRow> rows, StoredRow row) {}
    return atomically(
        now -> {
          List<Due> due = new ArrayList<>();
          shared.tables.forEach(
              (place, rows) ->
                  rows.values().stream()
                      .filter(row -> place.table().equals(table.name()))
                      .filter(row -> row.expiresAt() <= Math.min(before, now))
                      .forEach(row -> due.add(new Due(rows, row))));
          due.sort(Comparator.comparingLong(each -> each.row().expiresAt()));
          due.stream().limit(limit).forEach(each -> each.rows().remove(each.row().key()));
          return Math.min(limit, due.size());
        });
  }

  @Override
  public @Nullable String purge(Call call, TableLayout table, @Nullable String from) {
    atomically(now -> rows(partition, table.name()).values().removeIf(r -> r.expiresAt() <= now));
    return null;
  }

  @Override
  public DatabaseAdapter partition(String name) {
    return new ReferenceAdapter(shared, environment, sizes.partition(name), name);
  }

  @Override
  public List<String> partitions(Call call) {
    return atomically(
        now ->
            shared.tables.entrySet().stream()
                .filter(table -> !table.getValue().isEmpty())
                .map(table -> table.getKey().partition())
                .filter(name -> !name.equals(DEFAULT_PARTITION))
                .distinct()
                .toList());
  }

  @Override
  public Duration schemaLease() {
    return Duration.ZERO;
  }

  @Override
  public Duration writeHorizon() {
    return Duration.ZERO;
  }

  @Override
  public Limits limits() {
    return sizes.limits();
  }

  @Override
  public void prepare(Call call, List<TableLayout> tables) {
    synchronized (shared) {
      shared.prepared = true;
    }
  }

  @Override
  public void close() {}

  private ReferenceTable view(TableLayout table, long now) {
    return new ReferenceTable(table, rows(partition, table.name()), now);
  }

  private Map<Key, StoredRow> rows(String inPartition, String table) {
    return shared.tables.computeIfAbsent(new Place(inPartition, table), place -> new HashMap<>());
  }

  @CanIgnoreReturnValue
  private <T> T atomically(LongFunction<T> work) {
    synchronized (shared) {
      if (!shared.prepared) {
        throw new DatabaseException(
            Reason.MIGRATION_REQUIRED, "The reference adapter is not set up: migrate it first");
      }
      return work.apply(environment.millis());
    }
  }
}
