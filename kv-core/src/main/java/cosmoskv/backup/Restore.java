package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.StoredRow;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.backup.BackupFile.Header;
import cosmoskv.backup.BackupReader.Page;
import cosmoskv.bulk.BulkWriter;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.job.Cursor;
import cosmoskv.job.Job;
import cosmoskv.job.Rewriter;
import cosmoskv.migration.Layouts;
import cosmoskv.migration.Planner;
import cosmoskv.schema.SchemaJson;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.spi.Op;
import cosmoskv.spi.Range;
import cosmoskv.spi.TableLayout;
import cosmoskv.values.RowErrors;
import cosmoskv.values.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Fills a database from a backup.
 *
 * <p>It first closes the database to applications, by naming the file's checksum in the engine's
 * row. If the database was set up before, it then waits out their leases and makes sure again that
 * it is empty. Next it stores the schemas, above any revision that their tables have had, so that a
 * process with an earlier schema cannot read the new rows. Last come the rows, of which it inserts
 * those that are not there, and the database opens.
 */
public final class Restore {
  /** Follows the checksum in the engine's row until the backup's schemas are stored. */
  private static final String CLOSING = " closing";

  private final Job job;
  private final Path file;
  private final String checksum;
  private Catalog catalog = Catalog.EMPTY;

  private Restore(Job job, Path file, String checksum) {
    this.job = job;
    this.file = file;
    this.checksum = checksum;
  }

  public static BackupSummary run(Job job, Path file) {
    try {
      return new Restore(job, file, BackupFile.verify(file)).restore();
    } catch (IOException e) {
      throw BackupFile.failure("read", file, e);
    }
  }

  private BackupSummary restore() throws IOException {
    try (var in = new BackupReader(file)) {
      Header header = in.header();
      read();
      if (catalog.restoring() == null) {
        requireEmpty();
      }
      List<StoredSchema> schemas = rebased(header);
      BackupSummary summary = validate();
      job.prepare(schemas.stream().flatMap(schema -> schema.tables().stream()).toList());
      read();
      while (!checksum.equals(catalog.restoring())) {
        close(header);
        read();
      }
      load(in);
      return summary;
    }
  }

  private void read() {
    catalog = job.anyCatalog();
    String other = catalog.restoring();
    if (other != null && !other.startsWith(checksum)) {
      throw refusal(
          "it holds part of another backup. Finish that restore, or start from a new database");
    }
  }

  /** Makes the next move towards a closed database that has the backup's schemas. */
  private void close(Header header) {
    if (catalog.engine() == null) {
      job.store(catalog.store(rebased(header), checksum));
    } else if (catalog.restoring() == null) {
      requireEmpty();
      job.store(catalog.store(List.of(), checksum + CLOSING));
    } else {
      job.waitOutLeases();
      List<StoredSchema> schemas;
      try {
        requireEmpty();
        schemas = rebased(header);
      } catch (DatabaseException e) {
        if (e.reason() == Reason.SCHEMA_CHANGED) {
          // Another restore of the same file is ahead.
          return;
        } else if (e.reason() == Reason.MIGRATION_REFUSED || e.reason() == Reason.INVALID_SCHEMA) {
          job.store(catalog.store(List.of()));
        }
        throw e;
      }
      for (String partition : job.partitions()) {
        catalog.tablesAndReceipts().forEach(table -> job.purge(partition, table));
      }
      job.store(catalog.store(schemas, checksum));
    }
  }

  private void requireEmpty() {
    if (catalog.engine() == null) {
      return;
    }
    List<TableLayout> tables = new ArrayList<>(catalog.tablesAndReceipts());
    catalog.schemas().values().forEach(schema -> tables.addAll(schema.work().erase()));
    for (String partition : job.partitions()) {
      DatabaseAdapter adapter = job.adapter(partition);
      for (TableLayout table : tables) {
        if (!job.step(call -> adapter.query(call, table, Range.all(1))).isEmpty()) {
          throw refusal("it holds rows, in " + RowErrors.place(table.name(), partition));
        }
      }
    }
  }

  /** The backup's schemas, as they are stored here. Others that the database has stay. */
  private List<StoredSchema> rebased(Header header) {
    Map<String, StoredSchema> others = new LinkedHashMap<>(catalog.schemas());
    header.schemas().forEach(schema -> others.remove(schema.schema().id()));
    List<StoredSchema> schemas = new ArrayList<>();
    for (StoredSchema schema : header.schemas()) {
      String id = schema.schema().id();
      List<TableLayout> tables = new ArrayList<>();
      for (TableLayout table : schema.tables()) {
        Planner.requireFree(others.values(), id, table.name());
        int revision = Planner.firstRevision(catalog.schemas().values(), table.name());
        tables.add(Layouts.startingAt(revision, table));
      }
      StoredSchema old = catalog.schemas().get(id);
      long generation = old == null ? 1 : old.generation() + 1;
      Map<String, Integer> graves = old == null ? Map.of() : old.graves();
      schemas.add(
          new StoredSchema(
              schema.schema(), tables, schema.kept(), generation, schema.work(), graves));
    }
    return schemas;
  }

  /** Reads the file through, so that a row that cannot be written is found before any is. */
  private BackupSummary validate() throws IOException {
    long partitions = 0;
    long rows = 0;
    String partition = null;
    try (var in = new BackupReader(file)) {
      for (Page page; (page = in.next()) != null; ) {
        partitions += page.partition().equals(partition) ? 0 : 1;
        partition = page.partition();
        DatabaseAdapter adapter = job.adapter(partition);
        long line = page.line() - page.rows().size();
        for (StoredRow row : page.rows()) {
          line++;
          try {
            Values.requireStorable(page.table(), row);
            BulkWriter.fit(adapter, new Op.Insert(page.table(), row)).require();
          } catch (DatabaseException e) {
            throw BackupFile.damaged(file, "line " + line + ": " + e.getMessage());
          }
        }
        rows += page.rows().size();
        job.report(Stage.VERIFYING, partition, page.table().name(), page.rows().size());
      }
      return in.header().summary(partitions, rows);
    }
  }

  private void load(BackupReader in) throws IOException {
    StoredRow closed = requireNonNull(catalog.engine());
    Map<String, TableLayout> tables =
        Maps.uniqueIndex(catalog.tablesAndReceipts(), TableLayout::name);
    // The stamp tells this restore from an earlier one of the same file.
    var cursor = new Cursor(job, "restore", closed.version().stamp(), Range.MAX_LIMIT);
    long done = cursor.position().path("line").asLong();
    Catalog fence = catalog;
    boolean lostReplies = false;
    for (Page page; (page = in.next()) != null; ) {
      long line = page.line();
      if (line > done) {
        if (!job.root().schemaLease().isZero() && isOpen()) {
          return;
        }
        try {
          lostReplies |= insert(page, requireNonNull(tables.get(page.table().name())), fence);
        } catch (DatabaseException e) {
          if (e.reason() == Reason.SCHEMA_CHANGED && isOpen()) {
            return;
          }
          throw e;
        }
        cursor.advance(page.rows().size(), SchemaJson.object().put("line", line));
      }
      job.report(Stage.RESTORING, page.partition(), page.table().name(), page.rows().size());
    }
    if (!checksum.equals(BackupFile.verify(file))) {
      throw BackupFile.damaged(file, "it was replaced during the restore");
    }
    if (lostReplies) {
      // An insert that lands late must not bring back a row that an application has deleted.
      job.waitOutLeases();
    }
    while (!isOpen()) {
      job.store(catalog.store(List.of()));
    }
    cursor.remove();
  }

  /** Whether this restore, or another of the same file, has finished. */
  private boolean isOpen() {
    catalog = job.anyCatalog();
    return !Objects.equals(catalog.restoring(), checksum);
  }

  /** Inserts the live rows that are not there yet, and says whether a reply was lost. */
  private boolean insert(Page page, TableLayout table, Catalog fence) {
    long now = job.environment().millis();
    // Format 1 let a row's expiry get out of step with the instant that dates it.
    Stream<StoredRow> dated =
        page.rows().stream()
            .map(
                row ->
                    page.table().format1()
                        ? table.row(row, row.version(), table.expiryOf(row))
                        : row);
    List<StoredRow> live = dated.filter(row -> row.expiresAt() > now).toList();
    Map<Key, Op> inserts = new HashMap<>();
    live.forEach(
        row ->
            inserts.put(
                row.key(), new Op.Insert(table, row, new Op.Kept(row.version(), row.expiresAt()))));
    Rewriter.Rule rule = (key, row) -> Optional.ofNullable(row == null ? inserts.get(key) : null);
    var rewriter = new Rewriter(job, page.partition(), table, fence, rule);
    List<Rewriter.Rejection> rejections = rewriter.run(live, false);
    if (!rejections.isEmpty()) {
      throw BackupFile.damaged(file, rejections.get(0).message());
    }
    return rewriter.lostReplies();
  }

  private DatabaseException refusal(String fault) {
    return new DatabaseException(
        Reason.MIGRATION_REFUSED, "Cannot restore into " + job.root().id() + ": " + fault);
  }
}
