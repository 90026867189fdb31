package cosmoskv.admin;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Operation;
import cosmoskv.Subscription;
import cosmoskv.schema.Schema;
import cosmoskv.spi.DatabaseAdapter;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/**
 * Sets a database up and looks after it, in all its partitions, while applications use it.
 *
 * <p>Calls stream their rows and have no deadline as a whole; each request, with its retries, has
 * {@link DatabaseOptions#timeout()}. A call that fails or is killed can be made again. Thread-safe.
 */
public abstract class Admin implements AutoCloseable {
  /** How {@link #on} finds the implementation, which this package does not import. Not API. */
  public interface Factory {
    /** See {@link Admin#on}. */
    Admin on(DatabaseAdapter adapter, DatabaseOptions options);
  }

  /** For the library's own implementation. */
  protected Admin() {}

  /** An admin on any adapter, which it closes in the end. */
  public static Admin on(DatabaseAdapter adapter, DatabaseOptions options) {
    var factories = ServiceLoader.load(Factory.class, Factory.class.getClassLoader());
    return factories.iterator().next().on(adapter, options);
  }

  /** This admin, also reporting to {@code listener}, which may throw to stop a call. */
  public abstract Admin withProgress(Consumer<Progress> listener);

  /** Tells the listener what each step of a call cost, on the caller's thread. */
  @CanIgnoreReturnValue
  public abstract Subscription onOperation(Consumer<Operation> listener);

  /**
   * This admin, pausing between requests so that each call spends at most this many request units a
   * second on average. Only Cosmos DB charges any.
   */
  public abstract Admin withBudget(double requestUnitsPerSecond);

  /** Migrates with {@link MigrationOptions#defaults()}. */
  public void migrate(Schema... schemas) {
    migrate(MigrationOptions.defaults(), schemas);
  }

  /**
   * Creates what is missing and brings the stored schemas to these versions. Safe twice, at once,
   * and after a crash. A version older than the stored one, whose code can still run, changes
   * nothing.
   *
   * @throws DatabaseException {@link Reason#MIGRATION_REFUSED} before anything is changed, for a
   *     change that cannot be made or loses data unasked. {@link Reason#UNIQUE_VIOLATION} or {@code
   *     MIGRATION_REFUSED}, naming the rows, if a new index cannot hold them; the old version then
   *     stays in force.
   */
  public abstract void migrate(MigrationOptions options, Schema... schemas);

  /** Plans with {@link MigrationOptions#defaults()}. */
  public MigrationPlan plan(Schema... schemas) {
    return plan(MigrationOptions.defaults(), schemas);
  }

  /**
   * What {@link #migrate} would do, or its refusal. It changes and creates nothing, but reads the
   * tables that would be rewritten. It does not look for duplicates.
   */
  public abstract MigrationPlan plan(MigrationOptions options, Schema... schemas);

  /**
   * Compares every index with its table's rows, and every value with its type. Concurrent writes
   * raise no false alarm.
   */
  public abstract CheckReport check();

  /** Checks, and mends what it can from the rows, under guards that spare concurrent writes. */
  @CanIgnoreReturnValue
  public CheckReport repair() {
    return repair(new Schema[0]);
  }

  /**
   * Repairs, and also upgrades rows that an old release wrote too late, with these schemas' steps.
   */
  @CanIgnoreReturnValue
  public abstract CheckReport repair(Schema... schemas);

  /**
   * Writes the whole database to a file, which is replaced only when the new one is complete. It
   * holds each partition as that stood at one moment during the call, while applications write.
   *
   * @throws DatabaseException {@link Reason#BUSY} if no such moment can be had
   */
  @CanIgnoreReturnValue
  public abstract BackupSummary backup(Path file);

  /**
   * Like {@link #backup}, for one partition. The default one is {@code ""}.
   *
   * @throws DatabaseException {@link Reason#NOT_FOUND} if it holds no rows
   */
  @CanIgnoreReturnValue
  public abstract BackupSummary backupPartition(Path file, String partition);

  /**
   * Like {@link #backup}, but keeps the partitions that an interrupted backup to this file has
   * finished, if the schemas are still the same. The result then dates from when that one began.
   */
  @CanIgnoreReturnValue
  public abstract BackupSummary resumeBackup(Path file);

  /**
   * Fills an empty database from a backup of any backend, or goes on with an interrupted restore of
   * the same file. Applications get {@link Reason#MIGRATION_REQUIRED} until it is done.
   *
   * @throws DatabaseException before anything is written: {@link Reason#CANNOT_DECODE} for a
   *     damaged file, {@link Reason#MIGRATION_REFUSED} for a database that holds rows
   */
  @CanIgnoreReturnValue
  public abstract BackupSummary restore(Path file);

  /**
   * Puts one partition of a backup into a live database, or goes on with an interrupted restore of
   * it. Until that is done, applications get {@link Reason#MIGRATION_REQUIRED} there, and only
   * there.
   *
   * @param saved the partition's name in the file
   * @param partition its name in the database, which may be the same
   * @throws DatabaseException before any row is written: {@link Reason#NOT_FOUND} if the file lacks
   *     the partition, {@link Reason#MIGRATION_REFUSED} if the database's holds rows, or if code on
   *     the backup's schemas could no longer run
   */
  @CanIgnoreReturnValue
  public abstract BackupSummary restorePartition(Path file, String saved, String partition);

  /** Removes what an unfinished {@link #restorePartition} has written, and opens the partition. */
  public abstract void abandonRestore(String partition);

  /** Makes every check of a file that {@link #restore} would. It never connects to the backend. */
  @CanIgnoreReturnValue
  public abstract BackupSummary verifyBackup(Path file);

  /** The schemas, unfinished work, backlogs, and the partitions' sizes. */
  public abstract Status status();

  /** The number of rows that a table has in all partitions. It reads them all. */
  public abstract long count(String table);

  /** Removes every row that has expired, and counts them; 0 where the backend does so itself. */
  @CanIgnoreReturnValue
  public abstract long prune();

  /** Closes the adapter, which the admins from {@code with} methods share. */
  @Override
  public abstract void close();
}
