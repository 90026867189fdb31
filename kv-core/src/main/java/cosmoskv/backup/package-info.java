/** Backup files: writing, reading and restoring them. Not API. */
@NullMarked
package cosmoskv.backup;

import org.jspecify.annotations.NullMarked;
