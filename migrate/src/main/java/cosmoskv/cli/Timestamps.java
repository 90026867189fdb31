package cosmoskv.cli;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import cosmoskv.cli.Literals.Unfit;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads times that are written as numbers, as Jackson and so Spring Data write them by default.
 *
 * @param units what the numbers count, if the user has said so
 * @param zone the zone of times that name none, likewise
 */
record Timestamps(PerColumn<Unit> units, @Nullable ZoneId zone) {
  enum Unit {
    SECONDS,
    MILLIS
  }

  static final Set<ColumnType> MOMENTS =
      EnumSet.of(ColumnType.INSTANT, ColumnType.OFFSET_DATE_TIME, ColumnType.ZONED_DATE_TIME);

  static final Set<ColumnType> LOCAL =
      EnumSet.of(ColumnType.DATE, ColumnType.TIME, ColumnType.DATE_TIME, ColumnType.YEAR_MONTH);

  private static final BigDecimal NANOS_IN_SECOND = new BigDecimal("1e9");

  /** From 1970 to the year 10000. */
  private static final BigDecimal MAX_NANOS = new BigDecimal("253402300800e9");

  /** Seconds up to the year 2286, taken for milliseconds, come to less than this. */
  private static final BigDecimal NEAR_1970 = new BigDecimal("1e16");

  private static final int MAX_PARTS = 7;

  /** The moment that lies this number of units after 1970. */
  Object ofEpoch(Column column, String number) throws Unfit {
    Unit counted = units.of(column);
    if (counted == null) {
      throw new Unfit(
          "the time is a number. If it counts from 1970, say --epoch seconds (as Spring Data writes an Instant) or --epoch millis (a Date)");
    }
    try {
      BigDecimal nanos = Literals.decimal(number).scaleByPowerOfTen(counted == Unit.MILLIS ? 6 : 9);
      // One document can have both units.
      if (counted == Unit.MILLIS
          && !units.own().containsKey(column.name())
          && nanos.signum() != 0
          && nanos.abs().compareTo(NEAR_1970) < 0) {
        throw new Unfit(
            "as milliseconds the time is near 1970, so it may be in seconds. Say which with --epoch COLUMN=seconds or --epoch COLUMN=millis");
      }
      // Milliseconds that are taken for seconds land tens of thousands of years ahead.
      if (nanos.abs().compareTo(MAX_NANOS) < 0 && nanos.stripTrailingZeros().scale() <= 0) {
        BigDecimal[] parts = nanos.divideAndRemainder(NANOS_IN_SECOND);
        Instant time = Instant.ofEpochSecond(parts[0].longValue(), parts[1].longValue());
        return as(column.type(), time.atZone(zone == null ? ZoneOffset.UTC : zone));
      }
    } catch (ArithmeticException e) {
      // The exponent is out of range.
    }
    throw new Unfit(
        "in the unit of --epoch, the number is past the year 9999 or finer than a nanosecond. --epoch COLUMN=UNIT gives one column its own");
  }

  /** A moment as a value of one of the {@link #MOMENTS}. */
  static Object as(ColumnType type, ZonedDateTime time) {
    return switch (type) {
      case INSTANT -> time.toInstant();
      case OFFSET_DATE_TIME -> time.toOffsetDateTime();
      default -> time;
    };
  }

  /** A value of one of the {@link #LOCAL} types from an array such as {@code [2021,1,3]}. */
  static Object ofParts(ColumnType type, JsonParser parser) throws IOException, Unfit {
    int[] part = new int[MAX_PARTS];
    int count = 0;
    while (parser.nextToken() == JsonToken.VALUE_NUMBER_INT && count < MAX_PARTS) {
      part[count++] = parser.getIntValue();
    }
    count = parser.currentToken() == JsonToken.END_ARRAY ? count : 0;
    try {
      if (type == ColumnType.YEAR_MONTH && count == 2) {
        return YearMonth.of(part[0], part[1]);
      } else if (type == ColumnType.DATE && count == 3) {
        return LocalDate.of(part[0], part[1], part[2]);
      } else if (type == ColumnType.TIME && count >= 2 && count <= 4) {
        return LocalTime.of(part[0], part[1], part[2], part[3]);
      } else if (type == ColumnType.DATE_TIME && count >= 5) {
        return LocalDateTime.of(part[0], part[1], part[2], part[3], part[4], part[5], part[6]);
      }
    } catch (DateTimeException e) {
      // As below.
    }
    throw new Unfit("expected " + type + ", but got a list that is not its parts");
  }
}
