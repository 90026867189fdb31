/** Reads and writes more rows than one request holds. Not API. */
@NullMarked
package cosmoskv.bulk;

import org.jspecify.annotations.NullMarked;
