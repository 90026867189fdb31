package cosmoskv.entity;

import cosmoskv.Key;
import cosmoskv.RowTransaction;
import java.util.List;
import java.util.function.Function;

/**
 * A write or a check of one entity, for {@link EntityDatabase#transact(List)}. It reads nothing
 * until it is run, belongs to no database, and can be run again. Entities and singletons make them.
 *
 * @param <R> what {@link EntityAccess#run} returns for it
 */
public final class EntityOp<R> {
  final String table;
  final Key key;
  final boolean reads;
  final Function<RowTransaction, R> step;
  private final String kind;

  EntityOp(String kind, String table, Key key, boolean reads, Function<RowTransaction, R> step) {
    this.kind = kind;
    this.table = table;
    this.key = key;
    this.reads = reads;
    this.step = step;
  }

  @Override
  public String toString() {
    return kind + " in '" + table + "'";
  }
}
