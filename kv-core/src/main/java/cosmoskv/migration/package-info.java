/** Plans and makes changes to the stored schemas. Not API. */
@NullMarked
package cosmoskv.migration;

import org.jspecify.annotations.NullMarked;
