/** Waiting and trying again within a call's deadline. Not API. */
@NullMarked
package cosmoskv.retry;

import org.jspecify.annotations.NullMarked;
