/** The implementation of {@link cosmoskv.admin.Admin}. Not API. */
@NullMarked
package cosmoskv.operations;

import org.jspecify.annotations.NullMarked;
