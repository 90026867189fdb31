/** Checks users' values against columns, and words what is refused. Not API. */
@NullMarked
package cosmoskv.values;

import org.jspecify.annotations.NullMarked;
