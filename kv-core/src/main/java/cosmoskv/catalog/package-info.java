/** The stored schemas: their settings rows, and each process's copy. Not API. */
@NullMarked
package cosmoskv.catalog;

import org.jspecify.annotations.NullMarked;
