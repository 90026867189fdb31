/** The implementation of {@link cosmoskv.Database}. Not API. */
@NullMarked
package cosmoskv.database;

import org.jspecify.annotations.NullMarked;
