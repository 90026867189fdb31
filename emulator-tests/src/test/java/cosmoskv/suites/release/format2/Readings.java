package cosmoskv.suites.release.format2;

import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A table of the row API that has a column of each type, and defaults. */
final class Readings {
  enum Sky {
    CLEAR,
    RAIN
  }

  /** A column, and the values of the two rows that have all of them. The low one sorts first. */
  record Typed(Column column, Object low, Object high) {}

  static final List<Typed> TYPED =
      List.of(
          typed("text", ColumnType.STRING, "a\0b #$", "東京 ~ \uD83D\uDE00"),
          typed("whole", ColumnType.INTEGER, Long.MIN_VALUE, (1L << 53) + 1),
          typed("real", ColumnType.NUMBER, -0.0, 1e300),
          typed("flag", ColumnType.BOOLEAN, false, true),
          typed("amount", ColumnType.DECIMAL, new BigDecimal("-19.90"), new BigDecimal("1E+30")),
          typed("big", ColumnType.BIG_INTEGER, BigInteger.valueOf(-7), BigInteger.TWO.pow(100)),
          typed(
              "at",
              ColumnType.INSTANT,
              Instant.parse("1969-12-31T23:59:59.000000001Z"),
              Instant.parse("+12000-01-01T00:00:00Z")),
          typed("day", ColumnType.DATE, LocalDate.of(-44, 3, 15), LocalDate.of(2028, 2, 29)),
          typed("time", ColumnType.TIME, LocalTime.of(9, 30), LocalTime.MAX),
          typed(
              "local",
              ColumnType.DATE_TIME,
              LocalDateTime.parse("2021-01-03T09:30"),
              LocalDateTime.parse("2021-01-03T09:30:00.5")),
          typed(
              "offset",
              ColumnType.OFFSET_DATE_TIME,
              OffsetDateTime.parse("2021-01-03T09:30+05:45"),
              OffsetDateTime.parse("2021-01-03T01:30-08:00")),
          typed(
              "zoned",
              ColumnType.ZONED_DATE_TIME,
              ZonedDateTime.parse("2021-10-31T01:30Z[Africa/Abidjan]"),
              ZonedDateTime.parse("2021-12-24T18:00+01:00[Europe/Paris]")),
          typed("month", ColumnType.YEAR_MONTH, YearMonth.of(1999, 12), YearMonth.of(2000, 1)),
          typed("span", ColumnType.DURATION, Duration.ofMillis(-1500), Duration.ofDays(400)),
          typed("uuid", ColumnType.UUID, new UUID(1, 2), new UUID(-1, -2)),
          typed("bytes", ColumnType.BYTES, new byte[] {0, 1}, new byte[] {-1, 0, 127}),
          new Typed(Column.oneOf("sky", "CLEAR", "RAIN").orNull(), Sky.CLEAR, Sky.RAIN));

  static final BigDecimal LOW_ID = new BigDecimal("-0.5");
  static final BigDecimal BARE_ID = new BigDecimal("2.50");
  static final BigDecimal HIGH_ID = new BigDecimal("10");
  static final Json NOTES = new Json("{\"b\": 1.50, \"a\": [null]}");
  private static final List<LocalDate> DAYS =
      List.of(LocalDate.of(2030, 5, 2), LocalDate.of(2030, 5, 1));

  private Readings() {}

  private static Typed typed(String name, ColumnType type, Object low, Object high) {
    return new Typed(Column.of(name, type).orNull(), low, high);
  }

  /** Version 2 adds a column with a default, and version 3 an index on it. */
  static Table table(int version) {
    String[] names = TYPED.stream().map(typed -> typed.column().name()).toArray(String[]::new);
    Table.Builder table =
        Table.builder("readings")
            .columns(
                Column.of("id", ColumnType.DECIMAL),
                Column.string("unit").withDefault("kWh"),
                Column.json("notes").orNull(),
                Column.of("days", ColumnType.DATE).list().orNull())
            .columns(TYPED.stream().map(Typed::column).toArray(Column[]::new))
            .key("id")
            .indexes(
                Index.uniqueOn("byAll", names),
                Index.on("byDay", "days"),
                Index.on("bySpan", "unit").sortedBy("span").inlined());
    if (version >= 2) {
      table.columns(Column.of("fee", ColumnType.DECIMAL).withDefault("1.50"));
    }
    if (version >= 3) {
      table.indexes(Index.on("byFee", "fee"));
    }
    return table.build();
  }

  static Row low() {
    Map<String, Object> values = new HashMap<>(Map.of("id", LOW_ID, "notes", NOTES, "days", DAYS));
    TYPED.forEach(typed -> values.put(typed.column().name(), typed.low()));
    return Row.from(values);
  }

  static Row high() {
    Map<String, Object> values = new HashMap<>(Map.of("id", HIGH_ID, "fee", "0.25"));
    TYPED.forEach(typed -> values.put(typed.column().name(), typed.high()));
    return Row.from(values);
  }
}
