package cosmoskv.entity;

import cosmoskv.Key;
import cosmoskv.mapping.RecordType;
import cosmoskv.mapping.Unfit;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The components of a key, or of the equal or the sorted part of an access pattern.
 *
 * @param selector how callers give their values
 * @param positions where they stand in the entity's record
 * @param fields the components
 */
record Tuple(Selector selector, List<Integer> positions, List<Field> fields) {
  boolean isEmpty() {
    return fields.isEmpty();
  }

  List<String> columns() {
    return fields.stream().map(Field::column).toList();
  }

  Tuple requireKey() {
    for (Field field : fields) {
      Unfit.require(
          !field.isOptional() && !field.isMulti(),
          "'" + field.name() + "' is in the key, so it cannot be an Optional, a list or a set");
    }
    return this;
  }

  /** The column values for what a caller gave: a bare value or a key record. */
  Key of(@Nullable Object given) {
    RecordType keyRecord = selector.keyRecord();
    Unfit.require(
        keyRecord != null || fields.size() <= 1,
        "a condition on several components takes a record of them, so give that to sortedBy");
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = order(i, keyRecord == null || given == null ? given : keyRecord.get(given, i));
    }
    return Key.of(values);
  }

  /** The column values for the first components, each given by itself. */
  Key leading(List<Object> given) {
    Unfit.require(
        given.size() <= fields.size(),
        "there are only " + fields.size() + " components to begin with");
    return Key.of(IntStream.range(0, given.size()).mapToObj(i -> order(i, given.get(i))).toArray());
  }

  /** The column values within an entity. */
  Key within(RecordType record, Object entity) {
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = order(i, record.get(entity, positions.get(i)));
    }
    return Key.of(values);
  }

  private Object order(int position, @Nullable Object given) {
    Field field = fields.get(position);
    Object value = given instanceof Optional<?> optional ? optional.orElse(null) : given;
    if (value == null || !field.element().isInstance(value)) {
      throw new Unfit(
          "'" + field.name() + "' needs a value of type " + field.element().getSimpleName());
    }
    return field.order(value);
  }
}
