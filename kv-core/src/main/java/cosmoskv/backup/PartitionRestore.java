package cosmoskv.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.StoredRow;
import cosmoskv.admin.BackupSummary;
import cosmoskv.admin.Progress.Stage;
import cosmoskv.backup.BackupFile.Header;
import cosmoskv.bulk.Eraser;
import cosmoskv.catalog.Catalog;
import cosmoskv.catalog.Notices;
import cosmoskv.catalog.Notices.Closure;
import cosmoskv.catalog.StoredSchema;
import cosmoskv.catalog.StoredSchema.Work;
import cosmoskv.commit.Journal;
import cosmoskv.job.Job;
import cosmoskv.schema.Schema;
import cosmoskv.spi.Call;
import cosmoskv.spi.Op;
import cosmoskv.spi.TableLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fills one empty partition of a live database from a backup.
 *
 * <p>A notice closes the partition to applications, and names the one run that may write it, so a
 * later run takes over from an earlier. Writers hear of that through their lease. Readers hold
 * none, so every table also moves to a new revision: the first restored row that a reader meets
 * makes it read the settings again. No migration moves while a partition is closed.
 *
 * <p>A lease cannot stop a batch that is already on its way. So each also checks the run's permit,
 * a row in the partition, which a later run replaces and the opening removes.
 */
public final class PartitionRestore {
  private final Job job;
  private final String partition;
  private final String run;
  private Catalog catalog;

  private PartitionRestore(Job job, String partition) {
    this.partition = partition;
    run = job.environment().ulid();
    this.job = job.admittedBy((notices, name) -> requireOwn(notices));
    catalog = job.catalog();
  }

  /** Restores the file's partition {@code saved} as {@code partition}. */
  public static BackupSummary run(Job job, Path file, String saved, String partition) {
    return BackupFile.use(
        file,
        (header, checksum) ->
            new PartitionRestore(job, partition).restore(file, header, checksum, saved));
  }

  /** Removes what an unfinished restore has written, and opens the partition. */
  public static void abandon(Job job, String partition) {
    var restore = new PartitionRestore(job, partition);
    Closure closure = restore.closure();
    if (closure == null) {
      throw new DatabaseException(
          Reason.NOT_FOUND, "No restore into partition '" + partition + "' is unfinished");
    }
    // No file matches this source, so nothing can resume on what is partly removed.
    if (restore.claim(closure.source(), "abandoned").begun()) {
      StoredRow permit = restore.takePermit();
      restore.forEachTable(Eraser::all);
      restore.giveBack(permit);
    }
    restore.open();
  }

  private BackupSummary restore(Path file, Header header, String checksum, String saved)
      throws IOException {
    String source = checksum + " " + saved;
    if (catalog.isOutdated()) {
      throw refusal(partition, "the settings are in format 1. Migrate first");
    }
    refit(header).require();
    String schemas = catalog.fingerprint();
    if (closure() == null) {
      requireEmpty();
    }
    var loading =
        new Loading(
            job, file, page -> page.partition().equals(saved) ? refit(header).shape(page) : null);
    BackupSummary summary = loading.rehearse(header);
    if (summary.rows() == 0) {
      String only = header.partition() == null ? "" : "; it is of '" + header.partition() + "'";
      throw new DatabaseException(
          Reason.NOT_FOUND, file + " has no rows of partition '" + saved + "'" + only);
    }
    catalog = job.catalog();
    if (!schemas.equals(catalog.fingerprint())) {
      return restore(file, header, checksum, saved);
    } else if (!claim(source, source).begun()) {
      begin(source);
    }
    StoredRow permit = takePermit();
    loading.forEach(
        page -> {
          try {
            loading.insert(page, page.table(), Catalog.EMPTY, new Op.Check(Journal.TABLE, permit));
          } catch (DatabaseException e) {
            throw e.reason() == Reason.CONDITION_FAILED ? takenOver() : e;
          }
          job.report(Stage.RESTORING, partition, page.table().name(), page.rows().size());
        });
    loading.requireUnchanged(checksum);
    header.schemas().forEach(schema -> catchUp(header, schema));
    giveBack(permit);
    open();
    return summary;
  }

  private Refit refit(Header header) {
    return new Refit(header, catalog, partition, job.environment().millis());
  }

  private void catchUp(Header header, StoredSchema saved) {
    for (Refit.Step step : refit(header).stepsFrom(saved)) {
      catalog = job.catalog();
      Database rows = job.database(partition, refit(header).liveOf(saved));
      step.earlier().layer().orElseThrow().catchUp(rows, step.earlier(), step.now());
    }
  }

  private StoredRow takePermit() {
    Optional<StoredRow> permit = Optional.empty();
    while (permit.isEmpty()) {
      permit =
          job.step(call -> journal(call).takePermit(() -> requireOwn(job.catalog().notices())));
    }
    return permit.get();
  }

  private void giveBack(StoredRow permit) {
    job.step(
        call -> {
          journal(call).remove(permit);
          return true;
        });
  }

  private Journal journal(Call call) {
    return new Journal(job.session(partition, Journal.TABLE, Catalog.EMPTY), call);
  }

  private @Nullable Closure closure() {
    return catalog.notices().closed().get(partition);
  }

  /** Closes the partition, or takes it over from a run on {@code expected}, and outwaits others. */
  private Closure claim(String expected, String source) {
    Map<String, Schema> schemas = inForce();
    for (Closure found; (found = closure()) == null || !found.run().equals(run); ) {
      if (found != null && !found.source().equals(expected)) {
        throw refusal(
            partition, "it holds part of another backup. Finish that restore, or abandon it");
      } else if (!schemas.equals(inForce())
          || catalog.schemas().values().stream().anyMatch(each -> !each.work().equals(Work.NONE))) {
        throw refusal(partition, "a migration is running or unfinished");
      }
      List<StoredSchema> revised =
          found != null
              ? List.of()
              : catalog.schemas().values().stream().map(PartitionRestore::revised).toList();
      store(new Closure(source, run, found != null && found.begun()), revised);
    }
    job.waitOutLeases();
    return requireNonNull(closure());
  }

  private Map<String, Schema> inForce() {
    return Map.copyOf(Maps.transformValues(catalog.schemas(), StoredSchema::schema));
  }

  private static StoredSchema revised(StoredSchema old) {
    List<TableLayout> tables =
        old.tables().stream().map(t -> t.with(t.table(), t.revision() + 1, t.indexes())).toList();
    return old.with(tables, old.work()).as(old.generation() + 1, old.graves());
  }

  /** A row may have arrived under an earlier lease. */
  private void begin(String source) {
    try {
      requireEmpty();
    } catch (DatabaseException e) {
      if (e.reason() == Reason.MIGRATION_REFUSED) {
        open();
      }
      throw e;
    }
    forEachTable(Eraser::purge);
    while (!requireOwn(catalog.notices()).begun()) {
      store(new Closure(source, run, true), List.of());
    }
  }

  private void forEachTable(Consumer<Eraser> work) {
    for (TableLayout table : catalog.tablesAndReceipts()) {
      work.accept(new Eraser(job.session(partition, table, Catalog.EMPTY), table.name()));
    }
  }

  private void open() {
    catalog = job.catalog();
    requireOwn(catalog.notices());
    for (Closure found; (found = closure()) != null && found.run().equals(run); ) {
      store(null, List.of());
    }
  }

  private void store(@Nullable Closure closure, List<StoredSchema> changed) {
    job.store(catalog.with(catalog.notices().closing(partition, closure)).store(changed));
    catalog = job.catalog();
  }

  @CanIgnoreReturnValue
  private Closure requireOwn(Notices notices) {
    Closure closure = notices.closed().get(partition);
    if (closure == null || !closure.run().equals(run)) {
      throw takenOver();
    }
    return closure;
  }

  private DatabaseException takenOver() {
    return new DatabaseException(
        Reason.SCHEMA_CHANGED,
        "The restore into partition '" + partition + "' was taken over or abandoned");
  }

  private void requireEmpty() {
    Optional<TableLayout> filled =
        Loading.firstWithRows(job, partition, catalog.tablesAndReceipts());
    if (filled.isPresent()) {
      throw refusal(
          partition,
          "it holds rows, in table '%s'. Drop it first, or restore under another name"
              .formatted(filled.get().name()));
    }
  }

  static DatabaseException refusal(String partition, String fault) {
    return new DatabaseException(
        Reason.MIGRATION_REFUSED, "Cannot restore into partition '" + partition + "': " + fault);
  }
}
