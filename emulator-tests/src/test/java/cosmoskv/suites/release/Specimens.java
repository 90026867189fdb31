package cosmoskv.suites.release;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The application's entities that hold every type a component can have, and their values. */
final class Specimens {
  enum Size {
    SMALL,
    LARGE
  }

  record Serial(UUID value) {}

  record Address(String street, Optional<Integer> floor, Instant since) {}

  sealed interface Payment {}

  record Card(String digits, YearMonth until) implements Payment {}

  record Cash() implements Payment {}

  /** It is its own key, so that a read by key depends on the key encoding of each type. */
  @SuppressWarnings("ArrayRecordComponent")
  record Scalars(
      String text,
      char letter,
      boolean flag,
      byte tiny,
      short small,
      int medium,
      long large,
      float single,
      double real,
      BigDecimal decimal,
      BigInteger huge,
      Instant instant,
      LocalDate date,
      LocalTime time,
      LocalDateTime dateTime,
      YearMonth month,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      Duration duration,
      Size size,
      UUID uuid,
      URI uri,
      Currency currency,
      ZoneId zone,
      byte[] bytes,
      Serial serial) {}

  @SuppressWarnings("ArrayRecordComponent")
  record Composites(
      long id,
      Integer boxed,
      Optional<String> maybe,
      List<Long> list,
      Set<Size> set,
      List<BigDecimal> prices,
      List<Address> addresses,
      Set<Address> visited,
      int[] array,
      Map<String, List<Double>> byName,
      Map<LocalDate, Size> byDate,
      Address address,
      List<Payment> payments,
      Payment payment,
      Scalars nested,
      Period period) {}

  static final Group<Scalars, Void, BigDecimal> BY_DECIMAL =
      Group.all("byDecimal", Scalars.class).sortedBy(Scalars::decimal).inlined();
  static final Entity<Scalars, Scalars> SCALARS =
      Entity.of("scalars", Scalars.class, Scalars.class).with(BY_DECIMAL);
  static final Entity<Composites, Long> COMPOSITES =
      Entity.of("composites", Composites.class, Composites::id, periods());

  static final Scalars LOW =
      new Scalars(
          "",
          '\0',
          false,
          Byte.MIN_VALUE,
          Short.MIN_VALUE,
          Integer.MIN_VALUE,
          Long.MIN_VALUE,
          -0.1f,
          -0.0,
          new BigDecimal("-43769.30"),
          BigInteger.TEN.pow(30).negate(),
          Instant.parse("1969-12-31T23:59:59.000000001Z"),
          LocalDate.of(-44, 3, 15),
          LocalTime.MIDNIGHT,
          LocalDateTime.parse("1900-01-01T00:00"),
          YearMonth.of(1, 1),
          OffsetDateTime.parse("1999-12-31T23:00-08:00"),
          ZonedDateTime.parse("2000-01-01T00:00Z[UTC]"),
          Duration.ofMillis(-1500),
          Size.SMALL,
          new UUID(0, 0),
          URI.create("a"),
          Currency.getInstance("JPY"),
          ZoneId.of("-03:30"),
          new byte[0],
          new Serial(new UUID(0, 1)));
  static final Scalars HIGH =
      new Scalars(
          "a \"é\" #$~\\\n東京😀",
          'é',
          true,
          Byte.MAX_VALUE,
          Short.MAX_VALUE,
          Integer.MAX_VALUE,
          (1L << 53) + 1,
          Float.MAX_VALUE,
          3.224598188088982e76,
          new BigDecimal("1.50E+40"),
          BigInteger.TWO.pow(100),
          Instant.parse("2030-06-01T12:00:00.123456789Z"),
          LocalDate.of(12_345, 12, 31),
          LocalTime.MAX,
          LocalDateTime.parse("2024-02-29T01:02:03.004"),
          YearMonth.of(2031, 12),
          OffsetDateTime.parse("2024-01-01T00:00:00.5+05:30"),
          ZonedDateTime.parse("2020-10-25T02:30+01:00[Europe/Paris]"),
          Duration.ofDays(400).plusNanos(1),
          Size.LARGE,
          new UUID(-1, 7),
          URI.create("urn:club:a%20b?c#d"),
          Currency.getInstance("EUR"),
          ZoneId.of("Asia/Tokyo"),
          new byte[] {0, 127, -128, -1},
          new Serial(new UUID(7, -1)));

  private static final Address HOME = new Address("Rue d'été 1", Optional.of(3), Instant.EPOCH);
  private static final Address WORK =
      new Address("Quay 2", Optional.empty(), Instant.ofEpochSecond(1, 1));

  static final Composites FULL =
      new Composites(
          1,
          7,
          Optional.of("yes"),
          List.of(2L, Long.MAX_VALUE, 2L),
          Set.of(Size.SMALL, Size.LARGE),
          List.of(new BigDecimal("1.0"), new BigDecimal("1.00")),
          List.of(WORK, HOME),
          Set.of(HOME),
          new int[] {3, -1},
          Map.of("a", List.of(0.1, -0.0), "", List.of()),
          Map.of(LocalDate.of(2030, 1, 2), Size.LARGE),
          HOME,
          List.of(new Cash(), new Card("1111", YearMonth.of(2032, 1))),
          new Card("4242", YearMonth.of(2031, 5)),
          HIGH,
          Period.of(1, 2, 3));
  static final Composites EMPTY =
      new Composites(
          -1,
          null,
          Optional.empty(),
          List.of(),
          Set.of(),
          List.of(),
          List.of(),
          Set.of(),
          new int[0],
          Map.of(),
          Map.of(),
          null,
          List.of(),
          new Cash(),
          null,
          null);

  private Specimens() {}

  /** {@link Period} stands for the types that only a Jackson module can store. */
  private static SimpleModule periods() {
    return new SimpleModule("periods")
        .addSerializer(Period.class, ToStringSerializer.instance)
        .addDeserializer(
            Period.class,
            new JsonDeserializer<Period>() {
              @Override
              public Period deserialize(JsonParser parser, DeserializationContext context)
                  throws IOException {
                return Period.parse(parser.getText());
              }
            });
  }
}
