package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Json;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.entity.Entity;
import cosmoskv.entity.Group;
import cosmoskv.suites.backend.Backend;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Backend.class)
class EntityValueTest extends EntitySuite {
  enum Size {
    SMALL,
    LARGE {}
  }

  sealed interface Payment {}

  record Card(String last4, Optional<BigDecimal> fee) implements Payment {}

  record Split(List<Payment> parts) implements Payment {}

  enum Free implements Payment {
    GIFT {}
  }

  record Pair<A, B>(A left, B right) {}

  record Sku(String code) {}

  sealed interface Result<V> {}

  record Ok<V>(V value) implements Result<V> {}

  record Failed<V>(String why) implements Result<V> {}

  record Job(String id, List<Result<Instant>> results) {}

  record Scalars(
      long id,
      BigDecimal price,
      double real,
      float single,
      short small,
      char letter,
      Boolean flag,
      String text,
      UUID uuid,
      Size size,
      Sku sku,
      Instant at,
      LocalDate day,
      LocalDateTime local,
      LocalTime time,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      Duration lasts,
      YearMonth month,
      BigInteger big,
      URI link,
      Currency currency,
      ZoneId zone,
      Optional<String> maybe) {}

  record Nested(
      String id,
      Scalars scalars,
      Payment payment,
      Map<Sku, List<Pair<Long, Size>>> map,
      List<Instant> times,
      SortedSet<BigDecimal> prices,
      Optional<List<Optional<String>>> sparse,
      Map<Long, Double> numbers) {}

  @SuppressWarnings("ArrayRecordComponent") // Arrays as components are what it tests.
  record Blob(byte[] id, float[] vector, List<byte[]> chunks) {}

  record Reserved(String id, int ttl, String _etag, long _ts, String pk, String value) {}

  record Price(BigDecimal amount, OffsetDateTime at) {}

  record Code(String text, int unused) {
    @Override
    public String toString() {
      return text;
    }
  }

  /** Asks Jackson to store a class name. */
  static final class Open {
    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    public Object content;
  }

  record Custom(String id, List<Period> periods, Code code, Open open) {}

  private static final Entity<Scalars, Long> SCALARS =
      Entity.of("scalars", Scalars.class, Scalars::id);
  private static final Entity<Nested, String> NESTED =
      Entity.of("nested", Nested.class, Nested::id);
  private static final Entity<Job, String> JOBS = Entity.of("jobs", Job.class, Job::id);
  private static final Entity<Blob, byte[]> BLOBS = Entity.of("blobs", Blob.class, Blob::id);
  private static final Entity<Reserved, String> RESERVED =
      Entity.of("reserved", Reserved.class, Reserved::id);
  private static final Group<Price, Void, OffsetDateTime> BY_TIME =
      Group.all("byTime", Price.class).sortedBy(Price::at);
  private static final Entity<Price, BigDecimal> PRICES =
      Entity.of("prices", Price.class, Price::amount).with(BY_TIME);
  private static final Entity<Custom, String> CUSTOM =
      Entity.of(
          "custom",
          Custom.class,
          Custom::id,
          asText(Period.class, Period::parse),
          asText(Code.class, text -> new Code(text, 0)));

  EntityValueTest(Backend backend) {
    super(backend, SCALARS, NESTED, BLOBS, RESERVED, PRICES, CUSTOM, JOBS);
  }

  @SuppressWarnings("serial")
  private static <V> SimpleModule asText(Class<V> type, Function<String, V> parse) {
    return new SimpleModule(type.getName())
        .addSerializer(type, ToStringSerializer.instance)
        .addDeserializer(
            type,
            new FromStringDeserializer<V>(type) {
              @Override
              protected V _deserialize(String text, DeserializationContext context) {
                return parse.apply(text);
              }
            });
  }

  private static Scalars scalars(long id, double real, String text, Optional<String> maybe) {
    var time = OffsetDateTime.parse("2024-01-01T00:00:00.123456789+05:30");
    return new Scalars(
        id,
        new BigDecimal("43769.30"),
        real,
        0.1f,
        Short.MIN_VALUE,
        'é',
        null,
        text,
        new UUID(-1, 7),
        Size.LARGE,
        new Sku("a-1"),
        time.toInstant(),
        LocalDate.MIN,
        LocalDateTime.MAX,
        LocalTime.NOON,
        time,
        ZonedDateTime.parse("2024-10-27T02:30+02:00[Europe/Berlin]").withLaterOffsetAtOverlap(),
        Duration.ofMillis(-500),
        YearMonth.of(12_345, 6),
        BigInteger.TWO.pow(100),
        URI.create("urn:a:b"),
        Currency.getInstance("EUR"),
        ZoneOffset.UTC,
        maybe);
  }

  private static Nested nested(Scalars scalars, Payment payment) {
    return new Nested(
        "n",
        scalars,
        payment,
        Map.of(new Sku("@type"), Arrays.asList(new Pair<>(Long.MIN_VALUE, Size.LARGE), null)),
        List.of(Instant.MAX, Instant.MIN),
        new TreeSet<>(Set.of(new BigDecimal("1.50"), new BigDecimal("-1E+3"))),
        Optional.of(List.of(Optional.empty(), Optional.of(""))),
        Map.of(769308320146468865L, -0.0));
  }

  @Test
  void everyBuiltInType_comesBackEqual_aloneAndNested() {
    List<Scalars> all =
        List.of(
            scalars(Long.MIN_VALUE, -0.0, "a\0b", Optional.empty()),
            scalars(1L << 53, 3.224598188088982e76, "", Optional.of(" ")),
            scalars((1L << 53) + 1, Double.MIN_VALUE, null, Optional.of("東京😀")));
    var payment =
        new Split(
            List.of(
                Free.GIFT,
                new Split(List.of()),
                new Card("42", Optional.of(new BigDecimal("0.10")))));

    for (Scalars each : all) {
      db.insert(SCALARS, each);
      db.put(NESTED, nested(each, payment));
      assertThat(db.get(NESTED, "n")).contains(nested(each, payment));
    }

    assertThat(db.query(SCALARS).stream()).containsExactlyElementsOf(all);
    assertThat(db.require("scalars", Key.of(1L << 53)).asMap())
        .containsEntry("price", "43769.30")
        .containsEntry("size", "LARGE")
        .containsEntry("sku", "a-1")
        .containsEntry("at", "2023-12-31T18:30:00.123456789Z");
  }

  @Test
  void genericSealedTypes_keepTheirArguments() {
    var job = new Job("j", List.of(new Ok<>(Instant.EPOCH), new Failed<>("late")));
    db.insert(JOBS, job);

    assertThat(db.get(JOBS, "j")).contains(job);
  }

  @Test
  void arraysAndReservedNames_areOrdinary() {
    var blob =
        new Blob(new byte[] {-1, 0}, new float[] {0.1f, -0f}, List.of(new byte[0], new byte[] {1}));
    var reserved = new Reserved("a", 5, "tag", 1, "pk", "value");
    db.transact(BLOBS.insertOp(blob), RESERVED.insertOp(reserved));
    time.advance(Duration.ofHours(1));

    assertThat(db.require(BLOBS, new byte[] {-1, 0})).usingRecursiveComparison().isEqualTo(blob);
    assertThat(db.get(RESERVED, "a")).contains(reserved);
  }

  @Test
  void decimalsAndOffsets_keepTheirForm_andAreKeysByValue() {
    var early = new Price(new BigDecimal("10"), OffsetDateTime.parse("2024-01-01T12:00+05:30"));
    var late = new Price(new BigDecimal("9.50"), OffsetDateTime.parse("2024-01-01T07:00Z"));
    db.transact(PRICES.insertOp(early), PRICES.insertOp(late));

    assertThat(db.get(PRICES, new BigDecimal("9.5"))).contains(late);
    assertThat(db.query(PRICES).stream()).containsExactly(late, early);
    assertThat(db.query(BY_TIME).stream()).containsExactly(early, late);
    fails(Reason.ALREADY_EXISTS, () -> db.insert(PRICES, new Price(new BigDecimal("10.00"), null)));
  }

  @Test
  @SuppressWarnings("NullOptional") // A null in place of an Optional is among the bad inputs.
  void whatCannotBeKept_isRefusedNamingTheComponent() {
    List<Payment> cycle = new ArrayList<>();
    cycle.add(new Split(cycle));
    Scalars nan = scalars(1, Double.NaN, "", Optional.empty());
    var reversed = new TreeSet<BigDecimal>(Comparator.reverseOrder());
    Map<Runnable, String> cases = new LinkedHashMap<>();
    cases.put(() -> db.insert(SCALARS, nan), "real");
    cases.put(() -> db.insert(SCALARS, scalars(1, 0, "\uD800", Optional.empty())), "text");
    cases.put(() -> db.insert(SCALARS, scalars(1, 0, "", null)), "maybe");
    cases.put(() -> db.insert(NESTED, nested(nan, null)), "scalars");
    cases.put(
        () -> db.insert(NESTED, nested(null, new Card("\uD800", Optional.empty()))), "payment");
    cases.put(() -> db.insert(NESTED, nested(null, new Card("", null))), "payment");
    cases.put(() -> db.insert(NESTED, nested(null, new Split(cycle))), "payment");
    cases.put(
        () ->
            db.insert(
                NESTED, new Nested("n", null, null, null, null, reversed, Optional.empty(), null)),
        "prices");
    cases.put(
        () -> db.insert(BLOBS, new Blob(new byte[0], null, Arrays.asList(new byte[][] {null}))),
        "chunks");
    cases.put(() -> db.insert(PRICES, new Price(BigDecimal.TEN.pow(20_000), null)), "amount");
    cases.put(() -> db.insert(CUSTOM, new Custom("c", null, new Code("lossy", 1), null)), "code");

    cases.forEach(
        (write, component) ->
            assertThat(fails(Reason.INVALID_VALUE, write::run).column()).contains(component));
  }

  @Test
  void jacksonModules_handleOtherTypes() {
    var custom = new Custom("c", List.of(Period.of(1, 2, 3)), new Code("x", 0), null);
    db.insert(CUSTOM, custom);

    assertThat(db.get(CUSTOM, "c")).contains(custom);
    assertThat(db.require("custom", Key.of("c")).get("periods"))
        .isEqualTo(new Json("[\"P1Y2M3D\"]"));
  }

  @Test
  void classNames_areNeitherWrittenNorRead() {
    var open = new Open();
    open.content = new ArrayList<String>();
    db.insert(
        "custom",
        Row.of("id", "c", "open", new Json("{\"content\":[\"java.util.ArrayList\",[]]}")));

    fails(Reason.CANNOT_DECODE, () -> db.get(CUSTOM, "c"));
    fails(Reason.INVALID_VALUE, () -> db.insert(CUSTOM, new Custom("d", null, null, open)));
  }

  @Test
  void rowsThatDoNotSuitTheRecord_areRefused_andAreNotQuoted() {
    db.insert(SCALARS, scalars(1, 0, "", Optional.empty()));
    StoredRow good = db.require("scalars", Key.of(1));
    for (Row bad :
        List.of(
            Row.of("size", "secret"),
            Row.of("uuid", "secret"),
            Row.of("small", 1 << 20),
            Row.of("real", null))) {
      DatabaseException e = fails(Reason.INVALID_VALUE, () -> db.put("scalars", good.with(bad)));
      assertThat(e.column()).contains(bad.asMap().keySet().iterator().next());
      assertThat(e).hasMessageNotContaining("secret").hasNoCause();
    }
    for (String bad :
        List.of(
            "{\"java.io.File\":\"x\"}",
            "{\"Card\":{\"newer\":1}}",
            "{\"Card\":{\"last4\":1}}",
            "[]",
            "{}")) {
      fails(
          Reason.INVALID_VALUE,
          () -> db.put("nested", Row.of("id", "n", "payment", new Json(bad))));
    }
  }
}
