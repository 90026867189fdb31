package cosmoskv.sqlite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual row without setting up a parser: a flat object with no spaces between its tokens,
 * whose text is ASCII and needs no escapes. Anything else, sound or damaged, is left to Jackson.
 */
final class PlainJson {
  /** So many digits cannot overflow a long. */
  private static final int MAX_DIGITS = 18;

  private final byte[] json;
  private int next;

  private PlainJson(byte[] json, int from) {
    this.json = json;
    next = from;
  }

  /** The values in the rest of the bytes, or null if those are not such an object. */
  static @Nullable Map<String, Object> read(byte[] json, int from) {
    return new PlainJson(json, from).object();
  }

  private @Nullable Map<String, Object> object() {
    if (!skips('{')) {
      return null;
    }
    Map<String, Object> row = new LinkedHashMap<>();
    do {
      String name = skips('"') ? restOfText() : null;
      Object value = name != null && skips(':') ? value() : null;
      if (name == null || value == null) {
        return null;
      }
      row.put(name, value);
    } while (skips(','));
    return skips('}') && next == json.length ? row : null;
  }

  private @Nullable Object value() {
    if (skips('"')) {
      return restOfText();
    } else if (skips('t')) {
      return (skips('r') && skips('u') && skips('e')) ? true : null;
    } else if (skips('f')) {
      return (skips('a') && skips('l') && skips('s') && skips('e')) ? false : null;
    }
    return number();
  }

  private @Nullable String restOfText() {
    int start = next;
    for (int end = start; end < json.length; end++) {
      // The bytes of other characters than ASCII's are negative.
      byte b = json[end];
      if (b == '"') {
        next = end + 1;
        return new String(json, start, end - start, ISO_8859_1);
      } else if (b < ' ' || b == '\\') {
        break;
      }
    }
    return null;
  }

  private @Nullable Long number() {
    boolean negative = skips('-');
    int start = next;
    long number = 0;
    for (; next < json.length && json[next] >= '0' && json[next] <= '9'; next++) {
      number = 10 * number + (json[next] - '0');
    }
    int digits = next - start;
    if (digits == 0 || digits > MAX_DIGITS || (digits > 1 && json[start] == '0')) {
      return null;
    }
    return negative ? -number : number;
  }

  private boolean skips(char expected) {
    boolean found = next < json.length && json[next] == expected;
    next += found ? 1 : 0;
    return found;
  }
}
