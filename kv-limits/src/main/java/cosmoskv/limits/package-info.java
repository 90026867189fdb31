/** The figures of a service. Memory and SQLite apply them too, so local tests predict it. */
@NullMarked
package cosmoskv.limits;

import org.jspecify.annotations.NullMarked;
