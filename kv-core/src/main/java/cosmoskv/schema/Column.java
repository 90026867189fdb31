package cosmoskv.schema;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.schema.Index.Casing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column. Start from a factory, such as {@code Column.string("email").orNull()}.
 *
 * @param name any text
 * @param type what it holds
 * @param nullable whether it may be null
 * @param multi whether it holds a list of its type
 * @param counter whether it can be incremented
 * @param maxLength the most code points in a string or in JSON text; 0 for no limit
 * @param constants the values of an {@link ColumnType#ENUM}
 * @param fallback what an insert that leaves the column out stores, or null. Unless the column is
 *     nullable, rows from before it was added have this value too.
 */
public record Column(
    String name,
    ColumnType type,
    boolean nullable,
    boolean multi,
    boolean counter,
    int maxLength,
    List<String> constants,
    @Nullable Object fallback) {
  /** The largest value of a counter, 2<sup>53</sup> − 1. The smallest is its negative. */
  public static final long MAX_COUNTER = (1L << 53) - 1;

  /** Sorts the constants. */
  public Column {
    constants = constants.stream().distinct().sorted().toList();
  }

  /** A column without constants or a default. */
  public Column(
      String name,
      ColumnType type,
      boolean nullable,
      boolean multi,
      boolean counter,
      int maxLength) {
    this(name, type, nullable, multi, counter, maxLength, List.of(), null);
  }

  /** A column that holds one value, never null. */
  public static Column of(String name, ColumnType type) {
    return new Column(name, type, false, false, false, 0);
  }

  /** A column of text. */
  public static Column string(String name) {
    return of(name, ColumnType.STRING);
  }

  /** A column of 64-bit integers. */
  public static Column integer(String name) {
    return of(name, ColumnType.INTEGER);
  }

  /** A column of doubles. */
  public static Column number(String name) {
    return of(name, ColumnType.NUMBER);
  }

  /** A column of booleans. */
  public static Column bool(String name) {
    return of(name, ColumnType.BOOLEAN);
  }

  /** A column of JSON values. */
  public static Column json(String name) {
    return of(name, ColumnType.JSON);
  }

  /** An integer column that can be incremented, within ±{@link #MAX_COUNTER}. */
  public static Column counter(String name) {
    return new Column(name, ColumnType.INTEGER, false, false, true, 0);
  }

  /** A column that holds one of these names. */
  public static Column oneOf(String name, String... constants) {
    return new Column(name, ColumnType.ENUM, false, false, false, 0, List.of(constants), null);
  }

  /** This column with a default, so that it can be added to a table that has rows. */
  public Column withDefault(Object value) {
    try {
      return new Column(
          name,
          type,
          nullable,
          multi,
          counter,
          maxLength,
          constants,
          accept(Row.of(name, value).get(name)));
    } catch (DatabaseException e) {
      String fault = "The default of column '" + name + "': " + e.getMessage();
      throw new DatabaseException(Reason.INVALID_SCHEMA, fault).inColumn(name);
    }
  }

  /** This column, nullable. */
  public Column orNull() {
    return new Column(name, type, true, multi, counter, maxLength, constants, fallback);
  }

  /** This column, holding a list. */
  public Column list() {
    return new Column(name, type, nullable, true, counter, maxLength, constants, fallback);
  }

  /** This column, with at most {@code codePoints} in each value. */
  public Column limitedTo(int codePoints) {
    return new Column(name, type, nullable, multi, counter, codePoints, constants, fallback);
  }

  /** What a row that stores this value, or none, reads as. For adapters. */
  public @Nullable Object orFallback(@Nullable Object stored) {
    return stored == null && !nullable ? fallback : stored;
  }

  /**
   * A value in the form in which it is stored. Every writer's values pass through here.
   *
   * @throws DatabaseException {@link Reason#INVALID_VALUE} with the fault, which quotes no value
   */
  @CanIgnoreReturnValue
  public @Nullable Object accept(@Nullable Object value) {
    return ColumnValues.accept(this, value);
  }

  /**
   * What a key or an index holds for one stored value; null if its type cannot hold it. For
   * adapters.
   */
  public @Nullable Object rank(Object value, Casing casing) {
    TextForm<?> form = TextForm.of(type);
    if (!(value instanceof String text)) {
      return value;
    } else if (casing != Casing.EXACT && type == ColumnType.STRING) {
      return new Key.Ranked(text, CaseFolding.fold(text, casing));
    }
    return form == null ? text : form.rank(text);
  }

  /**
   * What a key holds for a value or a {@link Key.Prefix} that a caller gave; for a list, for one
   * element.
   */
  @CanIgnoreReturnValue
  public Object keyValue(Object given, Casing casing) {
    return ColumnValues.keyValue(this, given, casing);
  }

  static DatabaseException fault(String fault) {
    return new DatabaseException(Reason.INVALID_VALUE, fault);
  }

  /** Whether both hold the same kind of value, whatever their limits. */
  boolean holdsSameAs(Column other) {
    return type == other.type && multi == other.multi && counter == other.counter;
  }
}
