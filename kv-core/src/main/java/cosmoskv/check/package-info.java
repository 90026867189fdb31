/** Compares indexes with rows, and repairs them. Not API. */
@NullMarked
package cosmoskv.check;

import org.jspecify.annotations.NullMarked;
