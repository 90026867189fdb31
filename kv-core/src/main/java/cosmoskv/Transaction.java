package cosmoskv;

import cosmoskv.DatabaseException.Reason;
import cosmoskv.entity.EntityTransaction;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One attempt at a serializable transaction, for the thread that runs its body.
 *
 * <p>Reads see the attempt's own writes, which are sent together when the body returns. A row that
 * the attempt has changed has an empty stamp until then, and guards nothing outside. Every row that
 * was read, found or absent, must be unchanged at the commit. There are no range reads, as a range
 * cannot be guarded against new rows.
 */
public interface Transaction extends EntityTransaction {
  /** The database, in the partition that the transaction runs in. Its calls are not part of it. */
  Database database();

  /**
   * Runs {@code step} when the body has returned, as part of the attempt. It may read and write.
   */
  void beforeCommit(Runnable step);

  /**
   * Runs {@code step} with the changes if this attempt is known to have committed. If it throws,
   * that is logged and the transaction still succeeds.
   */
  void afterCommit(Consumer<List<Change>> step);

  /**
   * Runs {@code step} if the transaction fails with {@link Reason#OUTCOME_UNKNOWN} and this attempt
   * may be one that committed. The step is given a probe, which reads the attempt's rows and says
   * whether they prove the commit. An idempotency key's receipt always does; other rows do until
   * they change again.
   */
  void afterUnknownOutcome(Consumer<BooleanSupplier> step);

  /** State that a layer above keeps for this attempt, made on first use. */
  <T> T attachment(Class<T> type, Supplier<T> first);
}
