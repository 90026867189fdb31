/**
 * The contract for layers, such as totals. Applications have no use for it, and it may change with
 * any release. A layer keeps ordinary tables, joins commits through a {@link
 * cosmoskv.layer.LayerHost}, and joins migrations by providing a {@link
 * cosmoskv.schema.DefinitionKind}.
 */
@NullMarked
package cosmoskv.layer;

import org.jspecify.annotations.NullMarked;
