/** Java types as stored values. It knows nothing else of the library. Not API. */
@NullMarked
package cosmoskv.mapping;

import org.jspecify.annotations.NullMarked;
