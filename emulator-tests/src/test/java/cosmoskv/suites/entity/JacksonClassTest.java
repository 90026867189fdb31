package cosmoskv.suites.entity;

import static cosmoskv.suites.entity.Fixtures.fails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.entity.Entity;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaChange;
import cosmoskv.schema.SchemaChange.Impact;
import cosmoskv.schema.SchemaDiff;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Components of classes that Jackson maps lose no field, on a write or between releases. */
@SuppressWarnings("UnusedVariable") // Fields without getters are the point.
class JacksonClassTest {
  private static final SimpleModule MODULE = new SimpleModule("classes");

  public static class Card {
    public String id = "c";
    private String secret;
    @JsonIgnore public int pin;
    public transient String cache;

    @Override
    public boolean equals(Object other) {
      return other instanceof Card card && id.equals(card.id);
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  public static final class GoldCard extends Card {
    private int level = 3;
  }

  /** It has no {@code equals}. */
  public static final class Wallet {
    public List<Card> cards = new ArrayList<>();
    public Map<String, Card> byName = Map.of();
  }

  record Owner(String id, Card card, Wallet wallet) {}

  private static final Entity<Owner, String> OWNERS =
      Entity.of("owners", Owner.class, Owner::id, MODULE);

  private final Releases app = new Releases();

  @Test
  void aFieldThatJacksonSkips_isRefusedByName_atAnyDepth() {
    Database db = app.deploy(OWNERS);
    var secret = new Card();
    secret.secret = "s";
    var pin = new Card();
    pin.pin = 7;
    var listed = new Wallet();
    listed.cards.add(secret);
    var named = new Wallet();
    named.byName = Map.of("a", pin);

    Map.of(
            "Card.secret", new Owner("a", secret, null),
            "Card.pin", new Owner("a", pin, null),
            "Wallet.cards[].secret", new Owner("a", null, listed),
            "Wallet.byName[].pin", new Owner("a", null, named),
            "Card would not", new Owner("a", new GoldCard(), null))
        .forEach(
            (field, owner) ->
                assertThat(fails(Reason.INVALID_VALUE, () -> db.insert(OWNERS, owner)))
                    .hasMessageContaining(field));
    assertThat(db.query(OWNERS).count()).isZero();
  }

  @Test
  void aTransientField_andOneThatHoldsNothing_areNoLoss() {
    Database db = app.deploy(OWNERS);
    var card = new Card();
    card.cache = "warm";

    db.insert(OWNERS, new Owner("a", card, new Wallet()));

    assertThat(db.require(OWNERS, "a").card().cache).isNull();
  }

  public static final class Address {
    public String city;
  }

  public static final class Place {
    public String city;
  }

  public static final class Longer {
    public String city;
    public String zip;
  }

  public static final class Renamed {
    public String town;
  }

  public static final class Retyped {
    public List<String> city;
  }

  record V1(String id, Address home) {}

  record Same(String id, Place home) {}

  record Gains(String id, Longer home) {}

  record Renames(String id, Renamed home) {}

  record Retypes(String id, Retyped home) {}

  @Test
  void aChangeOfFields_isBreaking_andRefused_butANewClassNameIsNot() {
    app.deploy(Entity.of("people", V1.class, V1::id, MODULE));

    assertThat(app.diff(Entity.of("people", Same.class, Same::id, MODULE)).changes()).isEmpty();
    Map.of(
            "zip", Entity.of("people", Gains.class, Gains::id, MODULE),
            "town", Entity.of("people", Renames.class, Renames::id, MODULE),
            "city", Entity.of("people", Retypes.class, Retypes::id, MODULE))
        .forEach(
            (field, people) -> {
              assertThat(app.diff(people).changes())
                  .extracting(SchemaChange::impact)
                  .containsExactly(Impact.BREAKING);
              assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.deploy(people)))
                  .hasMessageContaining(field);
            });
  }

  @Test
  void whereNoFieldsWereRecorded_noChangeIsSafe_andTheMigrationTriesTheRows() {
    var people = Entity.of("people", V1.class, V1::id, MODULE);
    // As the second release stored it.
    Schema unrecorded =
        Schema.parse(
            Schema.of("app", 1, people)
                .toJson()
                .replaceAll("(\"jackson\"),\"names\":\\[.*?]", "$1"));
    app.admin.migrate(unrecorded);
    var home = new Address();
    home.city = "Oslo";
    app.open(app.connect(), Schema.of("app", 1, people)).insert(people, new V1("a", home));
    Schema renames = Schema.of("app", 2, Entity.of("people", Renames.class, Renames::id, MODULE));

    assertThat(SchemaDiff.between(unrecorded, renames).impact()).isEqualTo(Impact.NEEDS_BACKFILL);
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.admin.migrate(renames)))
        .hasMessageContaining("home");

    app.admin.migrate(Schema.of("app", 2, people));
    Schema gains = Schema.of("app", 3, Entity.of("people", Gains.class, Gains::id, MODULE));
    assertThat(fails(Reason.MIGRATION_REFUSED, () -> app.admin.migrate(gains)))
        .hasMessageContaining("zip");
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public static final class LatLon {
    public double lat;
    public double lon;
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public static final class LonLat {
    public double lon;
    public double lat;
  }

  public static final class DayFirst {
    @JsonFormat(pattern = "dd/MM/yyyy")
    public Date on;
  }

  public static final class MonthFirst {
    @JsonFormat(pattern = "MM/dd/yyyy")
    public Date on;
  }

  public static final class Wrapped {
    public Address at;
  }

  public static final class Unwrapped {
    @JsonUnwrapped public Address at;
  }

  @JsonFormat(shape = JsonFormat.Shape.NUMBER)
  enum Upwards {
    LOW,
    HIGH
  }

  @JsonFormat(shape = JsonFormat.Shape.NUMBER)
  enum Downwards {
    HIGH,
    LOW
  }

  public static final class Box<T> {
    public T value;
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonTypeName("x")
  public static final class X {
    public int n;
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonTypeName("y")
  public static final class Y {
    public int n;
  }

  public static final class Plain {
    public Card card;
  }

  public static final class Gilded {
    @JsonDeserialize(as = GoldCard.class)
    public Card card;
  }

  sealed interface Two {
    record Cash() implements Two {}

    record Cheque(int number) implements Two {}
  }

  sealed interface One {
    record Cash() implements One {}
  }

  @Test
  void anotherWayOfWritingTheSameFields_andANewVariant_areBreaking() {
    record A(
        String id,
        LatLon spot,
        DayFirst day,
        Wrapped home,
        One paid,
        Box<Upwards> level,
        X tag,
        Plain card) {}
    record B(
        String id,
        LonLat spot,
        MonthFirst day,
        Unwrapped home,
        Two paid,
        Box<Downwards> level,
        Y tag,
        Gilded card) {}
    var module = new SimpleModule("variants");
    asText(module, One.class);
    asText(module, Two.class);
    app.deploy(Entity.of("people", A.class, A::id, module));

    assertThat(app.diff(Entity.of("people", B.class, B::id, module)).changes())
        .filteredOn(change -> change.impact() == Impact.BREAKING)
        .extracting(SchemaChange::part)
        .containsExactlyInAnyOrder("spot", "day", "home", "paid", "level", "tag", "card");
  }

  private static <T> void asText(SimpleModule module, Class<T> type) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) {
            throw new UnsupportedOperationException("No row is read");
          }
        });
  }

  public static final class Headers {
    public SortedMap<String, String> values = new TreeMap<>();
    @JsonIgnore public String cached;
  }

  abstract static class HeadersMixIn {
    transient String cached;
  }

  @Test
  void aLostComparator_isRefused_andAMixInCanMakeAFieldTransient() {
    record Call(String id, Headers headers) {}
    var module = new SimpleModule("mixed").setMixInAnnotation(Headers.class, HeadersMixIn.class);
    var calls = Entity.of("calls", Call.class, Call::id, module);
    Database db = app.deploy(calls);
    var headers = new Headers();
    headers.cached = "warm";
    headers.values = new TreeMap<>(Comparator.naturalOrder());

    db.insert(calls, new Call("a", headers));
    headers.values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    assertThat(fails(Reason.INVALID_VALUE, () -> db.insert(calls, new Call("b", headers))))
        .hasMessageContaining("Headers.values");
  }

  public static final class Labels {
    public Map<String, String> byName = Map.of();
    public Collection<String> all = List.of();
  }

  @Test
  void aComparatorBehindAView_andASetThatWouldBecomeAList_areRefused() {
    record Tagged(String id, Labels labels) {}
    var tagged = Entity.of("tagged", Tagged.class, Tagged::id, MODULE);
    Database db = app.deploy(tagged);
    var viewed = new Labels();
    viewed.byName = Collections.unmodifiableMap(new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    var distinct = new Labels();
    distinct.all = Set.of("a");

    db.insert(tagged, new Tagged("plain", new Labels()));

    assertThat(fails(Reason.INVALID_VALUE, () -> db.insert(tagged, new Tagged("a", viewed))))
        .hasMessageContaining("Labels.byName would lose its comparator");
    assertThat(fails(Reason.INVALID_VALUE, () -> db.insert(tagged, new Tagged("b", distinct))))
        .hasMessageContaining("Labels.all");
  }

  @Test
  void theStoredHistory_isAsFormat2HasIt() {
    app.deploy(Entity.of("people", V1.class, V1::id, MODULE));

    assertThat(app.items("_settings#"))
        .contains("\"type\":\"jackson\"}", ".city: String")
        .doesNotContain("\"jackson\",\"names\"");
  }
}
