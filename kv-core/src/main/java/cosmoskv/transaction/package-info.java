/** Runs transaction bodies until one attempt commits. Not API. */
@NullMarked
package cosmoskv.transaction;

import org.jspecify.annotations.NullMarked;
