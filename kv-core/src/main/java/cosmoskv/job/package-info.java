/** What long calls share: a budget, progress, and a saved position. Not API. */
@NullMarked
package cosmoskv.job;

import org.jspecify.annotations.NullMarked;
