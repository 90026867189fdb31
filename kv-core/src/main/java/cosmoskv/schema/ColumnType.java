package cosmoskv.schema;

import java.util.Locale;

/** What a column holds. */
public enum ColumnType {
  /** Any Unicode text, as a {@code String}. */
  STRING,
  /** A 64-bit integer, as a {@code Long}. */
  INTEGER,
  /** A finite {@code Double}. */
  NUMBER,
  /** A {@code Boolean}. */
  BOOLEAN,
  /** Any JSON value, as a {@link cosmoskv.Json}. No key or index can use it. */
  JSON,
  /**
   * An exact decimal of up to 10,000 digits, with its scale. This and all below are held as text.
   */
  DECIMAL,
  /** An integer of up to 10,000 digits. */
  BIG_INTEGER,
  /** A moment, to the nanosecond. */
  INSTANT,
  /** A day. */
  DATE,
  /** A time of day. */
  TIME,
  /** A day and a time, without a zone. */
  DATE_TIME,
  /** A moment and its offset from UTC. */
  OFFSET_DATE_TIME,
  /** A moment and its time zone. */
  ZONED_DATE_TIME,
  /** A month of a year. */
  YEAR_MONTH,
  /** A length of time, in seconds. */
  DURATION,
  /** A UUID. */
  UUID,
  /** Bytes, in base32hex. */
  BYTES,
  /** One of the column's {@link Column#constants()}. */
  ENUM;

  /** The name in a schema file. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
