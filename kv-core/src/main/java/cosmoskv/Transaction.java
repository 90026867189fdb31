package cosmoskv;

import cosmoskv.entity.EntityTransaction;
import java.util.List;
import java.util.function.Consumer;

/**
 * One attempt at a serializable transaction, for the thread that runs its body.
 *
 * <p>Reads see the attempt's own writes, which are sent together when the body returns. A row that
 * the attempt has changed has an empty stamp until then, and guards nothing outside. Every row that
 * was read, found or absent, must be unchanged at the commit. So must every group of a guarded
 * index that was queried.
 */
public interface Transaction extends EntityTransaction {

  /**
   * Runs {@code step} with the changes to the application's tables if this attempt is known to have
   * committed. If it throws, that is logged and the transaction still succeeds.
   */
  void afterCommit(Consumer<List<Change>> step);
}
