package cosmoskv.admin;

import cosmoskv.schema.Schema;
import java.time.Instant;
import java.util.List;

/**
 * What a backup file holds.
 *
 * @param began when the backup began; it has every write that was committed by then
 * @param partitions how many partitions have rows in it
 * @param rows how many rows it has, the receipts of idempotency keys included
 */
public record BackupSummary(Instant began, List<Schema> schemas, long partitions, long rows) {}
