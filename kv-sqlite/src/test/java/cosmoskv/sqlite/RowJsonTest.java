package cosmoskv.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowJsonTest {
  private static final String PLAIN =
      "{\"id\":\"a b\",\"\":\"\",\"n\":-9007199254740991,\"zero\":0,\"yes\":true,\"no\":false}";

  private static void assertReadAsJacksonDoes(byte[] json) {
    assertThat(RowJson.read(json, 0))
        .as(new String(json, UTF_8))
        .containsExactlyEntriesOf(RowJson.parse(json, 0));
  }

  @Test
  void plainRowIsReadWithoutAParserAndWrittenAsItWas() {
    byte[] json = ("skipped" + PLAIN).getBytes(UTF_8);

    assertThat(PlainJson.read(json, 7)).hasSize(6).isEqualTo(RowJson.parse(json, 7));
    assertThat(RowJson.write(RowJson.read(json, 7))).isEqualTo(PLAIN);
  }

  @Test
  void everyCharacterComesBack() {
    Map<String, Object> row = new LinkedHashMap<>(Map.of("pair", "\ud83d\ude00"));
    for (char c = 0; c < 0x300; c++) {
      row.put("name" + c, "<" + c + ">");
      Map<String, Object> alone = Map.of("text", "<" + c + ">");
      assertThat(RowJson.read(RowJson.write(alone).getBytes(UTF_8), 0)).isEqualTo(alone);
    }

    assertThat(RowJson.read(RowJson.write(row).getBytes(UTF_8), 0)).isEqualTo(row);
  }

  @Test
  void anyChangedByteOrCutIsReadAsJacksonReadsIt() {
    byte[] sound = PLAIN.getBytes(UTF_8);
    for (int at = 0; at < sound.length; at++) {
      assertReadAsJacksonDoes(Arrays.copyOf(sound, at));
      for (int b = 0; b < 256; b++) {
        byte[] changed = sound.clone();
        changed[at] = (byte) b;
        assertReadAsJacksonDoes(changed);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{\"a\":1,}",
        "{\"a\":1,\"a\":2}",
        "{\"a\":null}",
        "{\"a\":-0}",
        "{\"a\":9223372036854775807}",
        "{\"a\":9223372036854775808}",
        "{ \"a\": 1 } "
      })
  void unusualJsonIsReadAsJacksonReadsIt(String json) {
    assertReadAsJacksonDoes(json.getBytes(UTF_8));
  }
}
