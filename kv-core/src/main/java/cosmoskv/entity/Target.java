package cosmoskv.entity;

import com.google.common.math.LongMath;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.RowTransaction;
import cosmoskv.StoredRow;
import cosmoskv.schema.Versions;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The writes and checks of the entity under one key, each as a step of a transaction. */
record Target<T>(Codec<T> codec, Key key) {
  private <R> EntityOp<R> op(String kind, BiFunction<RowTransaction, Optional<StoredRow>, R> step) {
    return new EntityOp<>(
        kind, codec.entity(), key, true, tx -> step.apply(tx, tx.get(codec.entity(), key)));
  }

  EntityOp<T> update(UnaryOperator<T> change) {
    return op(
        "update",
        (tx, row) -> change(tx, row.filter(Codec::isLive).orElseThrow(codec::notFound), change));
  }

  EntityOp<T> put(T value) {
    return op(
        "put",
        (tx, row) -> {
          if (row.filter(codec::carriesOver).isPresent()) {
            return change(tx, row.get(), old -> value);
          }

          tx.delete(codec.entity(), key);
          tx.insert(codec.entity(), codec.encode(value));
          return value;
        });
  }

  /** Updates a singleton, which stands for {@code initial} while it has no row. */
  EntityOp<T> updateFrom(Row initial, UnaryOperator<T> change) {
    return op(
        "update",
        (tx, row) -> {
          if (row.isPresent()) {
            return change(tx, row.get(), change);
          }
          Codec.Update<T> update = codec.update(initial, change);
          if (!update.changes().asMap().isEmpty()) {
            tx.insert(codec.entity(), initial.with(update.changes()));
          }
          return update.value();
        });
  }

  @CanIgnoreReturnValue
  private T change(RowTransaction tx, Row row, UnaryOperator<T> change) {
    Codec.Update<T> update = codec.update(row, change);
    if (!update.changes().asMap().isEmpty()) {
      tx.update(codec.entity(), key, update.changes());
    }
    return update.value();
  }

  /** Only a counter of an entity without tombstones is added to unread. */
  EntityOp<Boolean> increment(Field field, long by) {
    String column = field.column();
    if (field.hint().counter() && !codec.leavesTombstones()) {
      return new EntityOp<>(
          "increment",
          codec.entity(),
          key,
          false,
          tx -> {
            tx.increment(codec.entity(), key, column, by);
            return true;
          });
    }
    return op(
        "increment",
        (tx, row) -> {
          StoredRow live = row.filter(Codec::isLive).orElseThrow(codec::notFound);
          Row current = live.with(codec.upgrade(live));
          long sum = LongMath.saturatedAdd(current.getLong(column), by);
          if (sum - by != current.getLong(column)) {
            throw codec.fault(Reason.COUNTER_OVERFLOW, "the sum exceeds 64 bits");
          }
          change(tx, live, old -> codec.decode(current.with(column, sum)));
          return true;
        });
  }

  /** An op on the live entity, which must still have a stamp. */
  <R> EntityOp<R> stamped(String stamp, EntityOp<R> then) {
    return op(
        "check",
        (tx, row) -> {
          if (!row.filter(Codec::isLive)
              .orElseThrow(codec::notFound)
              .version()
              .stamp()
              .equals(stamp)) {
            throw codec.fault(Reason.CONDITION_FAILED, "it has changed since that stamp");
          }
          return then.step.apply(tx);
        });
  }

  EntityOp<Boolean> delete(boolean required) {
    return op(
        "delete",
        (tx, row) -> {
          boolean live = row.filter(Codec::isLive).isPresent();
          if (live) {
            tx.deleteEntity(codec.entity(), key);
          } else if (required) {
            throw codec.notFound();
          }
          return live;
        });
  }

  EntityOp<Boolean> remove() {
    return op("remove", (tx, row) -> tx.delete(codec.entity(), key));
  }

  EntityOp<T> restore() {
    return op(
        "restore",
        (tx, row) -> {
          T value = codec.decode(row.orElseThrow(codec::notFound));
          if (!Codec.isLive(row.get())) {
            tx.update(codec.entity(), key, Row.of(Versions.DELETED, null));
          }
          return value;
        });
  }

  EntityOp<Boolean> check(String fault, Predicate<Optional<StoredRow>> holds) {
    return op(
        "check",
        (tx, row) -> {
          if (!holds.test(row)) {
            throw codec.fault(Reason.CONDITION_FAILED, fault);
          }
          return true;
        });
  }
}
