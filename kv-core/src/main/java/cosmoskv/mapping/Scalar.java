package cosmoskv.mapping;

import com.google.common.io.BaseEncoding;
import com.google.common.math.LongMath;
import com.google.common.primitives.Primitives;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A Java type that fits one string, integer, number or boolean.
 *
 * @param name what snapshots call the type; never the name of an application's class
 * @param form the same for types that can share a column, such as {@code int} and {@code long}
 * @param type the type of its column
 * @param write from the Java value to the column's
 * @param read the way back
 * @param derived a second column that follows from the value, or null
 * @param constants the names of an enum's constants
 */
public record Scalar(
    String name,
    String form,
    Kind type,
    UnaryOperator<Object> write,
    UnaryOperator<Object> read,
    @Nullable Derived derived,
    List<String> constants) {
  /** What a scalar is stored as. */
  public enum Kind {
    STRING,
    INTEGER,
    NUMBER,
    BOOLEAN
  }

  /** The suffix of a column that sorts by value, where the exact form does not. */
  public static final String ORDER = ".order";

  /** The suffix of an instant's epoch milliseconds, which a retention reads. */
  static final String MILLIS = ".ms";

  /** A little more than 10,000 digits. Parsing a number takes the square of its length. */
  private static final int MAX_BITS = 33_220;

  private static final int MAX_SCALE = 1_000_000_000;

  /**
   * A column that is written whether or not anything uses it yet, since a release must keep up the
   * indexes and the retention that later ones add.
   */
  public record Derived(String suffix, Kind type, UnaryOperator<Object> write) {}

  /** The scalar for a class, or for the one component of a record; null if there is none. */
  static @Nullable Scalar of(Class<?> type, Predicate<Class<?>> foreign) {
    if (!type.isRecord()) {
      return builtIn(type);
    } else if (type.getRecordComponents().length != 1 || foreign.test(type)) {
      return null;
    }
    Scalar inner = builtIn(type.getRecordComponents()[0].getType());
    return inner == null ? null : inner.wrappedIn(new RecordType(type));
  }

  static @Nullable Scalar builtIn(Class<?> type) {
    if (type.isEnum()) {
      return ofEnum(type);
    }
    return switch (Primitives.wrap(type).getName()) {
      case "java.lang.String" -> plain("String", Kind.STRING);
      case "java.lang.Boolean" -> plain("boolean", Kind.BOOLEAN);
      case "java.lang.Long" -> plain("long", Kind.INTEGER);
      case "java.lang.Double" -> plain("double", Kind.NUMBER);
      case "java.lang.Integer" -> narrow("int", Kind.INTEGER, Number::intValue);
      case "java.lang.Short" -> narrow("short", Kind.INTEGER, Number::shortValue);
      case "java.lang.Byte" -> narrow("byte", Kind.INTEGER, Number::byteValue);
      case "java.lang.Float" -> narrow("float", Kind.NUMBER, Number::floatValue);
      case "java.lang.Character" -> text(Character.class, String::valueOf, Scalar::character);
      case "java.util.UUID" -> text(UUID.class, UUID::toString, UUID::fromString);
      case "java.util.Currency" -> text(Currency.class, Currency::toString, Currency::getInstance);
      case "java.net.URI" -> text(URI.class, URI::toString, URI::create);
      case "java.time.ZoneId" -> text(ZoneId.class, ZoneId::getId, ZoneId::of);
      case "java.time.LocalTime" -> text(LocalTime.class, LocalTime::toString, LocalTime::parse);
      case "java.time.LocalDate" ->
          text(LocalDate.class, OrderedText::date, OrderedText::parseDate);
      case "java.time.LocalDateTime" ->
          text(
              LocalDateTime.class,
              time -> OrderedText.date(time.toLocalDate()) + "T" + time.toLocalTime(),
              text ->
                  OrderedText.parseDate(text.substring(0, text.indexOf('T')))
                      .atTime(LocalTime.parse(text.substring(text.indexOf('T') + 1))));
      case "java.time.YearMonth" ->
          text(YearMonth.class, YearMonth::toString, Scalar::yearMonth)
              .orderedBy(month -> OrderedText.date(((YearMonth) month).atDay(1)));
      case "java.time.Instant" ->
          text(Instant.class, OrderedText::instant, OrderedText::parseInstant)
              .with(new Derived(MILLIS, Kind.INTEGER, time -> millis((Instant) time)));
      case "java.time.OffsetDateTime" ->
          text(OffsetDateTime.class, OffsetDateTime::toString, OffsetDateTime::parse)
              .orderedBy(time -> OrderedText.instant(((OffsetDateTime) time).toInstant()));
      case "java.time.ZonedDateTime" ->
          text(ZonedDateTime.class, ZonedDateTime::toString, ZonedDateTime::parse)
              .orderedBy(time -> OrderedText.instant(((ZonedDateTime) time).toInstant()));
      case "java.time.Duration" ->
          text(
                  Duration.class,
                  time -> seconds(time).stripTrailingZeros().toPlainString(),
                  Scalar::duration)
              .orderedBy(time -> OrderedText.decimal(seconds((Duration) time)));
      case "java.math.BigDecimal" ->
          text(BigDecimal.class, Scalar::digits, BigDecimal::new)
              .orderedBy(number -> OrderedText.decimal((BigDecimal) number));
      case "java.math.BigInteger" ->
          text(BigInteger.class, number -> digits(new BigDecimal(number)), BigInteger::new)
              .orderedBy(number -> OrderedText.decimal(new BigDecimal((BigInteger) number)));
      case "[B" -> {
        // Unlike base64, this alphabet sorts as the bytes do.
        BaseEncoding base32 = BaseEncoding.base32Hex().omitPadding();
        yield text(byte[].class, base32::encode, base32::decode);
      }
      default -> null;
    };
  }

  /** Adds what stored values rely on, for the component at {@code path}. */
  public void describe(String path, boolean nullable, Shape.Facts facts) {
    facts.add(path, name, constants, nullable);
  }

  private static Scalar plain(String name, Kind type) {
    return new Scalar(name, type.toString(), type, v -> v, v -> v, null, List.of());
  }

  private static Scalar narrow(String name, Kind type, Function<Number, Number> narrow) {
    UnaryOperator<Object> widen =
        type == Kind.INTEGER ? v -> ((Number) v).longValue() : v -> ((Number) v).doubleValue();
    UnaryOperator<Object> read =
        stored -> {
          Number value = narrow.apply((Number) stored);
          if (!widen.apply(value).equals(stored)) {
            throw new Unfit("the stored number does not fit the type " + name);
          }
          return value;
        };
    return new Scalar(name, type.toString(), type, widen, read, null, List.of());
  }

  private static <V> Scalar text(
      Class<V> type, Function<V, String> write, Function<String, V> read) {
    String name = type.getSimpleName();
    UnaryOperator<Object> out = value -> write.apply(type.cast(value));
    return new Scalar(name, name, Kind.STRING, out, v -> read.apply((String) v), null, List.of());
  }

  private static Scalar ofEnum(Class<?> type) {
    Map<String, Object> byName = new HashMap<>();
    for (Object constant : type.getEnumConstants()) {
      byName.put(((Enum<?>) constant).name(), constant);
    }
    UnaryOperator<Object> read =
        stored -> {
          Object constant = byName.get((String) stored);
          if (constant == null) {
            throw new Unfit(type.getSimpleName() + " lacks the stored constant");
          }
          return constant;
        };
    List<String> names = List.copyOf(byName.keySet());
    return new Scalar("enum", "enum", Kind.STRING, v -> ((Enum<?>) v).name(), read, null, names);
  }

  private Scalar orderedBy(UnaryOperator<Object> order) {
    return with(new Derived(ORDER, Kind.STRING, order));
  }

  private Scalar with(Derived second) {
    return new Scalar(name, form, type, write, read, second, constants);
  }

  private Scalar wrappedIn(RecordType wrapper) {
    UnaryOperator<Object> unwrap =
        value -> {
          Object inner = wrapper.get(value, 0);
          if (inner == null) {
            throw new Unfit(
                wrapper.raw().getSimpleName()
                    + " is stored as its one component, which therefore cannot be null");
          }
          return inner;
        };
    Derived second = derived;
    Derived outer =
        second == null
            ? null
            : new Derived(second.suffix, second.type, v -> second.write.apply(unwrap.apply(v)));
    UnaryOperator<Object> out = value -> write.apply(unwrap.apply(value));
    return new Scalar(name, form, type, out, v -> wrapper.make(read.apply(v)), outer, constants);
  }

  private static Character character(String text) {
    Unfit.require(text.length() == 1, "the stored text is not one char");
    return text.charAt(0);
  }

  /** The parser wants a plus before a long year, which {@code toString} leaves out. */
  private static YearMonth yearMonth(String text) {
    return YearMonth.parse(text.indexOf('-') > 4 ? "+" + text : text);
  }

  /** Rounded up, so that nothing expires early. */
  private static long millis(Instant time) {
    return LongMath.saturatedAdd(
        LongMath.saturatedMultiply(time.getEpochSecond(), 1000),
        (time.getNano() + 999_999) / 1_000_000);
  }

  private static BigDecimal seconds(Duration time) {
    return BigDecimal.valueOf(time.toSeconds()).add(BigDecimal.valueOf(time.toNanosPart(), 9));
  }

  private static Duration duration(String seconds) {
    BigDecimal[] parts = new BigDecimal(seconds).divideAndRemainder(BigDecimal.ONE);
    return Duration.ofSeconds(
        parts[0].longValueExact(), parts[1].movePointRight(9).longValueExact());
  }

  private static String digits(BigDecimal number) {
    Unfit.require(
        number.unscaledValue().bitLength() <= MAX_BITS
            && Math.abs((long) number.scale()) <= MAX_SCALE,
        "a number can have at most 10,000 digits and a scale within a billion");
    return number.toString();
  }
}
