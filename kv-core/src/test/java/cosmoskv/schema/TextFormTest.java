package cosmoskv.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Key;
import cosmoskv.schema.Index.Casing;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Instant;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class TextFormTest {
  private static Key key(ColumnType type, Object value) {
    return Key.of(Column.of("c", type).keyValue(value, Casing.EXACT));
  }

  @Property(seed = "11")
  void instantsRankByTime_howeverTheyAreWritten(
      @ForAll @LongRange(min = -31_557_014_167_219_200L, max = 31_556_889_864_403_199L)
          long seconds,
      @ForAll int other) {
    Instant a = Instant.ofEpochSecond(seconds);
    Instant b = Instant.ofEpochSecond(other, 1);

    assertThat(
            Integer.signum(
                key(ColumnType.INSTANT, a).compareTo(key(ColumnType.INSTANT, b.toString()))))
        .isEqualTo(Integer.signum(a.compareTo(b)));
    assertThat(key(ColumnType.INSTANT, key(ColumnType.INSTANT, a).values().get(0)))
        .isEqualTo(key(ColumnType.INSTANT, a));
  }

  @Property(seed = "11")
  void decimalsRankByValue(@ForAll BigDecimal a, @ForAll BigDecimal b) {
    assertThat(
            Integer.signum(
                key(ColumnType.DECIMAL, a)
                    .compareTo(key(ColumnType.DECIMAL, b.setScale(7).toString()))))
        .isEqualTo(a.compareTo(b));
  }

  /** Stored keys follow from these, so no JDK, locale or edit may change them. */
  @Test
  void caseFolding_neverChanges() {
    var all = new StringBuilder();
    IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .forEach(all::appendCodePoint);
    String folded = CaseFolding.fold(all.toString(), Casing.BLIND_AS_ENCODED);

    assertThat(folded.hashCode()).isEqualTo(859_270_641);
    assertThat(CaseFolding.fold(folded, Casing.BLIND_AS_ENCODED).equals(folded)).isTrue();
    assertThat(CaseFolding.fold("IıİẞΣςǅﬁK𐐀Ⱟ", Casing.BLIND_AS_ENCODED))
        .isEqualTo("iıi̇ssσσǆfik𐐨Ⱟ");
  }

  @Test
  void caseFolding_ignoresHowAnyCharacterIsEncoded_andNeverChanges() {
    var all = new StringBuilder();
    IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .forEach(all::appendCodePoint);
    assertThat(CaseFolding.fold(all.toString(), Casing.BLIND).hashCode()).isEqualTo(1_271_606_887);

    // Latin, Greek, Cyrillic, the kana and Hangul, which every JDK normalizes alike.
    for (int[] block :
        new int[][] {{0xC0, 0x52F}, {0x1E00, 0x1FFF}, {0x3041, 0x30FF}, {0xAC00, 0xAD00}}) {
      for (int point = block[0]; point <= block[1]; point++) {
        String text = "a" + Character.toString(point) + "\u0323";
        assertThat(CaseFolding.fold(Normalizer.normalize(text, Normalizer.Form.NFD), Casing.BLIND))
            .isEqualTo(CaseFolding.fold(text, Casing.BLIND));
      }
    }
  }

  @Test
  void bytesWithSpareBits_areRefused() {
    Column photo = Column.of("photo", ColumnType.BYTES);

    assertThat(photo.accept("AAA0")).isEqualTo("AAA0");
    assertThatThrownBy(() -> photo.accept("AAAA")).hasMessageContaining("base32hex");
  }
}
