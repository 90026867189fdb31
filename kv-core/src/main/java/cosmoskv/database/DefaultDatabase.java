package cosmoskv.database;

import static java.util.Objects.requireNonNull;

import com.github.f4b6a3.ulid.Ulid;
import com.google.common.base.Utf8;
import cosmoskv.Change;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Fit;
import cosmoskv.Key;
import cosmoskv.Operation;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Subscription;
import cosmoskv.Transaction;
import cosmoskv.Write;
import cosmoskv.bulk.Eraser;
import cosmoskv.bulk.Queries;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.Tables;
import cosmoskv.commit.Engine;
import cosmoskv.commit.Session;
import cosmoskv.commit.Writes;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.Batch;
import cosmoskv.spi.Call;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Extension;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.transaction.TransactionRun;
import cosmoskv.values.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Database} on an {@link Engine}: the one that owns it, or a view of it. */
public final class DefaultDatabase implements Database {
  private static final int MAX_PARTITION_BYTES = 512;

  private final Engine engine;
  private final Session session;
  private final @Nullable DefaultDatabase owner;

  /** Serves {@link Database#open}. */
  public static final class Provider implements Factory {
    @Override
    public Database open(DatabaseAdapter adapter, DatabaseOptions options, List<Schema> schemas) {
      var engine = new Engine(adapter, options, schemas);
      return new DefaultDatabase(engine.session(DatabaseAdapter.DEFAULT_PARTITION), null);
    }
  }

  private DefaultDatabase(Session session, @Nullable DefaultDatabase owner) {
    this.engine = session.engine;
    this.session = session;
    this.owner = owner;
  }

  @Override
  public List<Optional<StoredRow>> getAll(String table, List<Key> keys) {
    return session.call("get", () -> table, call -> session.get(call, table, keys));
  }

  @Override
  public Optional<StoredRow> lookup(String table, String index, Key values) {
    return session.call("lookup", () -> table, call -> session.lookup(call, table, index, values));
  }

  @Override
  public StoredRow put(String table, Row row) {
    return changeOne(tx -> tx.put(table, row));
  }

  @Override
  public StoredRow update(String table, Key key, Row changes) {
    return changeOne(tx -> tx.update(table, key, changes));
  }

  private StoredRow changeOne(Consumer<Transaction> body) {
    List<Change> committed = new ArrayList<>();
    useTransaction(body.andThen(tx -> tx.afterCommit(committed::addAll)));
    return committed.get(0).row();
  }

  @Override
  public List<Optional<StoredRow>> write(List<? extends Write> writes) {
    return Writes.run(session, List.copyOf(writes));
  }

  @Override
  public Fit fit(List<? extends Write> writes) {
    return withTables(
        tables ->
            session
                .adapter()
                .fits(new Batch(Writes.ops(tables, writes), Ulid.MIN.toString(), null)));
  }

  @Override
  public Page page(Query query) {
    return Queries.page(session, query);
  }

  @Override
  public Stream<StoredRow> stream(Query query) {
    return Queries.stream(session, query);
  }

  @Override
  public <T extends @Nullable Object> T transaction(Function<Transaction, T> body) {
    return new TransactionRun<>(this, session, null, body).run();
  }

  @Override
  public boolean transactionOnce(String idempotencyKey, Consumer<Transaction> body) {
    var run =
        new TransactionRun<>(
            this,
            session,
            requireNonNull(idempotencyKey, "idempotencyKey"),
            tx -> {
              body.accept(tx);
              return true;
            });
    run.run();
    return run.applied();
  }

  @Override
  public Database partition(String name) {
    if (name.isEmpty()
        || !Values.isUnicode(name)
        || Utf8.encodedLength(name) > MAX_PARTITION_BYTES) {
      throw new DatabaseException(
          Reason.INVALID_VALUE,
          "A partition's name must be Unicode text of 1 to "
              + MAX_PARTITION_BYTES
              + " UTF-8 bytes");
    }
    return view(name, session.timeout);
  }

  @Override
  public String partitionName() {
    return session.partition;
  }

  @Override
  public List<String> partitions() {
    List<String> names =
        session.call(
            "partitions",
            () -> "",
            call ->
                session.withTables(
                    call,
                    tables -> {
                      engine.schemas().renew(call);
                      return engine.root().partitions(call);
                    }));
    return names.stream().filter(this::holdsRows).sorted(Comparator.comparing(Key::of)).toList();
  }

  private boolean holdsRows(String name) {
    DatabaseAdapter adapter = engine.root().partition(name);
    return session.call(
        "partitions",
        () -> "",
        call ->
            session.withTables(
                call,
                tables ->
                    tables.catalog().tables().stream()
                        .anyMatch(table -> !adapter.query(call, table, Range.all(1)).isEmpty())));
  }

  @Override
  public long dangerouslyRemoveAllItems(String confirmation) {
    confirm(confirmation);
    Catalog catalog =
        session.call(
            "remove",
            () -> "",
            call -> session.withTables(call, tables -> engine.schemas().renew(call).catalog()));
    engine.extensions.values().forEach(extension -> extension.forget(session.partition));
    var eraser = new Eraser(session);
    long removed = catalog.tables().stream().mapToLong(table -> eraser.table(table.name())).sum();
    eraser.table(Catalog.RECEIPTS.name());
    return removed;
  }

  @Override
  public long dangerouslyRemoveAllItems(String table, String confirmation) {
    confirm(confirmation);
    return new Eraser(session).table(table(table).name());
  }

  private static void confirm(String confirmation) {
    if (!CONFIRMATION.equals(confirmation)) {
      throw new DatabaseException(
          Reason.CONDITION_FAILED,
          "This removes data for good. To go ahead, pass the confirmation \""
              + CONFIRMATION
              + "\"");
    }
  }

  @Override
  public void deleteConsumed(String table, List<StoredRow> rows) {
    if (rows.stream().anyMatch(row -> !row.table().equals(table))) {
      throw new DatabaseException(
              Reason.INVALID_VALUE, "Not all the rows are from table '" + table + "'")
          .inTable(table);
    }
    boolean done =
        session.call(
            "remove",
            () -> table,
            call -> session.withTables(call, tables -> deleteUnguarded(call, tables, table, rows)));
    if (!done) {
      new Eraser(session).rows(table, rows);
    }
  }

  /**
   * Takes the shortcut unless a migration may have given the rows entries since they were read.
   * Only a lease rules that out; backends without one are local, where guards cost little.
   */
  private boolean deleteUnguarded(Call call, Tables tables, String table, List<StoredRow> rows) {
    TableLayout layout = tables.layout(table);
    if (session.adapter().schemaLease().isZero()
        || rows.stream().anyMatch(row -> row.revision() != layout.revision())) {
      return false;
    }
    engine.schemas().confirm(call, tables);
    try {
      return session.adapter().deleteConsumed(call, layout, rows);
    } catch (RuntimeException e) {
      // The shortcut is optional, and guarded deletes report the fault if it lasts.
      return false;
    }
  }

  @Override
  public List<Schema> schemas() {
    return withTables(Tables::schemas);
  }

  @Override
  public Table table(String name) {
    return withTables(tables -> tables.declared(name));
  }

  private <T> T withTables(Function<Tables, T> step) {
    return session.call(Session.SCHEMA, () -> "", call -> session.withTables(call, step));
  }

  @Override
  public DatabaseOptions options() {
    return engine.options().withTimeout(session.timeout);
  }

  @Override
  public Database withTimeout(Duration timeout) {
    return view(session.partition, engine.options().withTimeout(timeout).timeout());
  }

  private Database view(String partition, Duration timeout) {
    return new DefaultDatabase(
        new Session(engine, partition, timeout), owner == null ? this : owner);
  }

  @Override
  public Subscription onChange(Consumer<Change> listener) {
    return engine.changes.add(listener);
  }

  @Override
  public Subscription onOperation(Consumer<Operation> listener) {
    return engine.operations.add(listener);
  }

  @Override
  public <T extends Extension> T extension(Class<T> type, Function<Database, T> first) {
    return type.cast(
        engine.extensions.computeIfAbsent(type, key -> first.apply(owner == null ? this : owner)));
  }

  @Override
  public void close() {
    if (owner == null) {
      engine.close();
    }
  }

  @Override
  public String toString() {
    return "Database on " + engine.root().id();
  }
}
