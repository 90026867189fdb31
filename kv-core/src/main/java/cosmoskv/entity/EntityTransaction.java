package cosmoskv.entity;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.RowTransaction;
import cosmoskv.Transaction;

/** The part of {@link Transaction} that takes entities. */
public interface EntityTransaction extends EntityAccess, RowTransaction {
  @Override
  @CanIgnoreReturnValue
  default <R> R run(EntityOp<R> op) {
    return op.step.apply(this);
  }

  /** Adds an entity, without reading. A taken key or unique value fails the transaction. */
  default <T> void insert(Entity<T, ?> entity, T value) {
    insert(entity.name(), entity.codec.encode(value));
  }
}
