/** The one path by which rows are written, and the calls that it serves. Not API. */
@NullMarked
package cosmoskv.commit;

import org.jspecify.annotations.NullMarked;
