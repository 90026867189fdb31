package cosmoskv.kv;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index.Casing;
import cosmoskv.spi.Range;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class KeysTest {
  @Test
  void encode_strings_givesTheStoredForm() {
    assertThat(Keys.encode(Key.of("Order", "01H2X"))).isEqualTo("Order#01H2X#");
    assertThat(Keys.encode(Key.of("a b", "é"))).isEqualTo("a$20b#~c3~a9#");
    assertThat(Keys.encode(Key.of("", "#$%}~\0"))).isEqualTo("#$23$24%}~7e$00#");
  }

  @Test
  void encode_numbersAndBooleans_givesTheStoredForm() {
    assertThat(Keys.encode(Key.of(-1, 1.0, true))).isEqualTo("7fffffffffffffffbff00000000000001");
    assertThat(Keys.encode(Key.of(-0.0))).isEqualTo(Keys.encode(Key.of(0.0)));
  }

  @Test
  void encode_text_sortsAsUtf8() {
    assertThat(
            Stream.of("10", "9", "B", "a", "z", "é", "ﬀ", "😀")
                .map(text -> Keys.encode(Key.of(text)))
                .toList())
        .isSorted();
  }

  @Property(seed = "1", tries = 2000)
  void encode_keepsOrderAndEquality(@ForAll("keys") Key a, @ForAll("keys") Key b) {
    assertThat(Integer.signum(Keys.encode(a).compareTo(Keys.encode(b))))
        .isEqualTo(Integer.signum(a.compareTo(b)));
    assertThat(Keys.encode(a)).matches("[!-~]*");
  }

  @Property(seed = "2", tries = 2000)
  void prefix_spansExactlyTheKeysThatStartWithIt(
      @ForAll("keys") Key key, @ForAll("keys") Key other) {
    for (int size = 0; size <= other.size(); size++) {
      var prefix = new Key(other.values().subList(0, size));
      String from = Keys.encode(prefix);
      String encoded = Keys.encode(key);
      assertThat(encoded.compareTo(from) >= 0 && encoded.compareTo(from + Keys.END) < 0)
          .isEqualTo(key.comparePrefix(prefix) == 0);
    }
  }

  @Property(seed = "3", tries = 2000)
  void beginsWith_boundsExactlyTheStringsWithThePrefix(
      @ForAll("texts") String prefix, @ForAll("texts") String text) {
    Query query = Query.of("t").beginsWith(prefix);
    var range =
        new Range(
            null,
            Key.of(),
            ofString(query.lower().get(0)),
            ofString(query.upper().get(0)),
            false,
            1);
    assertThat(range.contains(Key.of(text))).isEqualTo(text.startsWith(prefix));
    assertThat(range.contains(Key.of(prefix + text))).isTrue();
  }

  private static Range.Bound ofString(Range.Bound given) {
    Column column = Column.string("c");
    Object[] values =
        given.prefix().values().stream()
            .map(value -> column.keyValue(value, Casing.EXACT))
            .toArray();
    return new Range.Bound(Key.of(values), given.inclusive());
  }

  /** A few characters on each edge of the encoding, so that ties and prefixes are common. */
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(
            0, 0x20, 0x23, 0x24, 0x25, 0x61, 0x7d, 0x7e, 0x7f, 0xe9, 0xd7ff, 0xe000, 0xffff,
            0x1f600, 0x10ffff)
        .map(point -> Character.toString(point))
        .list()
        .ofMaxSize(2)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<Key> keys() {
    Arbitrary<Long> integers =
        Arbitraries.oneOf(Arbitraries.longs(), Arbitraries.longs().between(-1, 1));
    Arbitrary<Double> numbers =
        Arbitraries.oneOf(
            Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite),
            Arbitraries.of(-0.0, 0.0, -1.5));
    return Combinators.combine(Arbitraries.of(true, false), texts(), integers, numbers, texts())
        .as((a, b, c, d, e) -> Key.of(a, b, c, d, e));
  }
}
