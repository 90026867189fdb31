package cosmoskv.admin;

import com.google.common.collect.ImmutableSet;
import cosmoskv.schema.SchemaChange;
import java.util.Set;

/**
 * What a migration may do beyond the safe defaults.
 *
 * @param losses the changes that may lose data, each by its {@link SchemaChange#loss()}
 * @param finish whether to give up the previous version now, rather than at the next migration
 */
public record MigrationOptions(Set<String> losses, boolean finish) {
  /** Copies the set. */
  public MigrationOptions {
    losses = ImmutableSet.copyOf(losses);
  }

  /** No loss of data, and the previous version's code keeps working. */
  public static MigrationOptions defaults() {
    return new MigrationOptions(Set.of(), false);
  }

  /**
   * Also allows these losses: {@code orders} for a dropped table, {@code orders.note} for a dropped
   * column, {@code orders:byNumber} for a dropped unique index, {@code orders:retention} for a new
   * or shorter retention. A name that the migration does not need has no effect.
   */
  public MigrationOptions allowingLoss(String... names) {
    return new MigrationOptions(
        ImmutableSet.<String>builder().addAll(losses).add(names).build(), finish);
  }

  /**
   * Also removes the indexes, columns and tables that are kept for the previous version's code,
   * upgrades every row of an entity, and rolls back an unfinished migration to a later version.
   */
  public MigrationOptions finishing() {
    return new MigrationOptions(losses, true);
  }
}
