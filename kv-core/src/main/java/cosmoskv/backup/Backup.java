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
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.catalog.StoredSchema.Work;
import cosmoskv.job.Job;
import cosmoskv.migration.Layouts;
import cosmoskv.migration.Transitions;
import cosmoskv.spi.TableLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Copies every row in key order, which meets each row that exists throughout exactly once.
 *
 * <p>The rows are read at different moments, and two kinds of data would not survive that: {@link
 * LoggedTotals} and {@link UniqueValues} see to them. The file holds each schema as it is in force,
 * without the work of an unfinished migration. If a schema changes meanwhile, the backup starts
 * again.
 */
public final class Backup {
  private static final int STARTS = 5;

  /** The last row that an interrupted backup has saved. */
  private record Position(String partition, String table, Key key) {}

  private final Job job;
  private final Catalog catalog;
  private final Map<String, TableLayout> stored;
  private final Map<String, TableLayout> saved;
  private Header header;

  private Backup(Job job) {
    this.job = job;
    Instant began = Instant.ofEpochMilli(job.environment().millis());
    catalog = job.catalog();
    header =
        new Header(
            began,
            requireNonNull(catalog.engine()).version().stamp(),
            catalog.schemas().values().stream().map(Backup::inForce).toList());
    stored = Maps.uniqueIndex(catalog.tablesAndReceipts(), TableLayout::name);
    saved = Maps.uniqueIndex(header.tables(), TableLayout::name);
  }

  private static StoredSchema inForce(StoredSchema schema) {
    StoredSchema settled = schema.work().target() == null ? schema : Transitions.rollBack(schema);
    List<TableLayout> tables =
        settled.tables().stream().map(table -> Layouts.startingAt(1, table)).toList();
    // A layer's rows are copied as they are, so its work is still to do after a restore.
    // So is that of upgrading an entity's rows, which takes its code.
    Map<String, Integer> upgrade = new TreeMap<>();
    tables.stream()
        .filter(
            table ->
                table.table().versions().oldest() > 1
                    && schema.work().rewrite().containsKey(table.name()))
        .forEach(table -> upgrade.put(table.name(), 0));
    var work = new Work(null, upgrade, List.of(), !upgrade.isEmpty(), schema.work().behind());
    return new StoredSchema(schema.schema(), tables, schema.kept(), 1, work, Map.of());
  }

  public static BackupSummary run(Job job, Path file, boolean resume) {
    try {
      if (Files.exists(file)
          && (Files.isDirectory(file)
              || (Files.size(file) > 0 && !BackupFile.startsAsBackup(file)))) {
        throw new DatabaseException(
            Reason.INVALID_CONFIGURATION, file + " exists and is no backup, so it is not replaced");
      }
      for (int start = 1; ; start++) {
        try {
          return new Backup(job).replace(file, resume);
        } catch (DatabaseException e) {
          if (e.reason() != Reason.SCHEMA_CHANGED || start == STARTS) {
            throw e;
          }
        }
      }
    } catch (IOException e) {
      throw BackupFile.failure("write", file, e);
    } catch (UncheckedIOException e) {
      throw BackupFile.failure("write", file, requireNonNull(e.getCause()));
    }
  }

  private BackupSummary replace(Path file, boolean resume) throws IOException {
    List<Path> leftovers = Scratch.of(file);
    try (var draft = new Scratch(file)) {
      BackupSummary summary;
      try {
        summary = writeTo(draft.path(), resume ? interrupted(leftovers) : null, leftovers);
      } catch (DatabaseException e) {
        draft.keep();
        throw e;
      }
      Files.move(draft.path(), file, StandardCopyOption.ATOMIC_MOVE);
      return summary;
    }
  }

  /** The longest draft of this database and its present schemas. This backup began when it did. */
  private @Nullable Path interrupted(List<Path> drafts) throws IOException {
    Path longest = null;
    for (Path draft : drafts) {
      Header earlier = headerOf(draft);
      if (earlier != null
          && earlier.source().equals(header.source())
          && (longest == null || Files.size(draft) > Files.size(longest))) {
        longest = draft;
        header = earlier;
      }
    }
    return longest;
  }

  private static @Nullable Header headerOf(Path draft) throws IOException {
    try (var in = new BackupReader(draft)) {
      return in.header();
    } catch (DatabaseException | CharacterCodingException e) {
      return null;
    }
  }

  /** Copies a draft up to where it breaks off, but not its last totals, which may be incomplete. */
  private @Nullable Position takeOver(Path draft, BackupWriter out) throws IOException {
    Position last = null;
    BackupWriter.Mark beforeTotals = null;
    try (var in = new BackupReader(draft)) {
      for (Page page; (page = intact(in)) != null; ) {
        List<StoredRow> rows = page.rows();
        if (!LoggedTotals.covers(saved.keySet(), page.table().name())) {
          last =
              new Position(page.partition(), page.table().name(), rows.get(rows.size() - 1).key());
          beforeTotals = null;
        } else if (beforeTotals == null) {
          beforeTotals = out.mark();
        }
        out.write(page.partition(), page.table(), rows);
      }
    }
    if (beforeTotals != null) {
      out.rewind(beforeTotals);
    }
    return last;
  }

  private static @Nullable Page intact(BackupReader in) throws IOException {
    try {
      return in.next();
    } catch (DatabaseException | CharacterCodingException e) {
      return null;
    }
  }

  private BackupSummary writeTo(Path draft, @Nullable Path earlier, List<Path> leftovers)
      throws IOException {
    BackupSummary summary;
    try (var out = new BackupWriter(draft, header)) {
      Position last = earlier == null ? null : takeOver(earlier, out);
      for (Path leftover : leftovers) {
        Files.deleteIfExists(leftover);
      }
      List<String> tables =
          saved.keySet().stream()
              .filter(name -> !LoggedTotals.covers(saved.keySet(), name))
              .toList();
      for (String partition : job.partitions()) {
        if (last == null || partition.compareTo(last.partition()) > 0) {
          tables.forEach(table -> copy(out, partition, table, null));
        } else if (partition.equals(last.partition())) {
          copy(out, partition, last.table(), last.key());
          tables
              .subList(tables.indexOf(last.table()) + 1, tables.size())
              .forEach(table -> copy(out, partition, table, null));
        } else {
          continue;
        }
        LoggedTotals.copy(this, out, partition);
      }
      summary = out.finish();
    }
    summary = UniqueValues.settle(this, draft, summary);
    if (!job.catalog().schemas().equals(catalog.schemas())) {
      throw new DatabaseException(
          Reason.SCHEMA_CHANGED, "Migrations keep changing the schema during the backup");
    }
    return summary;
  }

  Job job() {
    return job;
  }

  Header header() {
    return header;
  }

  /** The tables as they are stored, by name. */
  Map<String, TableLayout> stored() {
    return stored;
  }

  void copy(BackupWriter out, String partition, String name, @Nullable Key after) {
    TableLayout table = stored.get(name);
    if (table != null) {
      job.walk(Stage.BACKING_UP, partition, table, after)
          .forEach(rows -> write(out, partition, rows));
    }
  }

  /** Writes rows that were read from one table. */
  void write(BackupWriter out, String partition, List<StoredRow> rows) {
    TableLayout table = rows.isEmpty() ? null : saved.get(rows.get(0).table());
    if (table != null) {
      out.write(partition, table, rows.stream().map(row -> dated(table, row)).toList());
    }
  }

  /** A row that a migration has yet to give its new expiry gets it here. */
  private StoredRow dated(TableLayout table, StoredRow row) {
    for (StoredSchema schema : catalog.schemas().values()) {
      if (row.revision() < schema.work().rewrite().getOrDefault(table.name(), 0)) {
        return table.row(row, row.version(), table.expiryOf(row));
      }
    }
    return row;
  }
}
