package cosmoskv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.BaseEncoding;
import cosmoskv.cli.CellBytes.Encoding;
import cosmoskv.cli.CellDates.Order;
import cosmoskv.cli.CellNumbers.Mark;
import cosmoskv.cli.Literals.Unfit;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A random value comes back with its option. Without, it comes back or the option is named. */
class CellReadingsTest {
  private static final int CASES = 3000;

  private final Random random = new Random(1);

  private interface Reading {
    Object get() throws Unfit;
  }

  private static void isRightOrNames(String option, String text, Object value, Reading reading) {
    try {
      assertThat(reading.get()).as(text).isEqualTo(value);
    } catch (Unfit e) {
      assertThat(e).as(text).hasMessageContaining(option);
    }
  }

  @Test
  void bytes() throws Unfit {
    for (int i = 0; i < CASES; i++) {
      byte[] bytes = new byte[1 + random.nextInt(48)];
      // Small bytes give the Base64 that has capitals alone.
      for (int at = 0, bound = random.nextBoolean() ? 2 : 256; at < bytes.length; at++) {
        bytes[at] = (byte) random.nextInt(bound);
      }
      for (Encoding encoding : Encoding.values()) {
        String text =
            switch (encoding) {
              case HEX -> HexFormat.of().withUpperCase().formatHex(bytes);
              case BASE64 -> Base64.getEncoder().withoutPadding().encodeToString(bytes);
              case BASE32HEX -> BaseEncoding.base32Hex().omitPadding().encode(bytes);
            };
        assertThat(CellBytes.read(text, encoding)).as(text).isEqualTo(bytes);
        isRightOrNames("--bytes", text, bytes, () -> CellBytes.read(text, null));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"en-US, POINT", "de-DE, COMMA", "fr-FR, COMMA", "de-CH, POINT"})
  void numbers(String country, Mark mark) throws Unfit {
    for (int i = 0; i < CASES; i++) {
      var value = BigDecimal.valueOf(random.nextInt() >> random.nextInt(32), random.nextInt(5));
      String format = (random.nextBoolean() ? "%,." : "%.") + value.scale() + "f";
      String text = String.format(Locale.forLanguageTag(country), format, value);
      String plain = value.toPlainString();

      assertThat(new CellNumbers(mark).plain(text, null)).as(text).isEqualTo(plain);
      isRightOrNames("--decimal", text, plain, () -> new CellNumbers(null).plain(text, null));
    }
  }

  @ParameterizedTest
  @CsvSource({"M/d/yy, MDY", "dd/MM/yy, DMY", "dd.MM.yy, DMY", "yy-MM-dd, YMD", "d-MMM-yy, DMY"})
  void daysWithShortYears(String pattern, Order order) throws Unfit {
    for (int i = 0; i < CASES; i++) {
      int first = 1850 + random.nextInt(200);
      LocalDate day = LocalDate.of(first, 1, 1).plusDays(random.nextInt(36_524));
      String text = day.format(DateTimeFormatter.ofPattern(pattern, Locale.US));

      assertThat(new CellDates(order, first).read(text, false)).as(text).isEqualTo(day);
      isRightOrNames("--dates", text, day, () -> new CellDates(null, first).read(text, false));
      isRightOrNames("--years-from", text, day, () -> new CellDates(order, null).read(text, false));
    }
  }
}
