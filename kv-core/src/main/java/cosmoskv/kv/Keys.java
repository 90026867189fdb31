package cosmoskv.kv;

import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import cosmoskv.Key;
import cosmoskv.schema.ColumnType;
import cosmoskv.spi.IndexLayout;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.TableLayout;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Values as printable ASCII, which every backend sorts alike.
 *
 * <p>The encoding keeps the order of {@link Key}, and no encoded value is a prefix of another. So
 * the keys that start with some values are exactly those from their encoding up to that encoding
 * followed by {@link #END}.
 */
final class Keys {
  /** Sorts after every encoded value, in which a hex digit always follows a tilde. */
  static final String END = "~~";

  private static final CharMatcher PLAIN = CharMatcher.inRange('%', '}');
  private static final int USUAL_LENGTH = 48;
  private static final HexFormat HEX = HexFormat.of();

  private Keys() {}

  static String encode(Key key) {
    if (key.size() == 1 && key.values().get(0) instanceof String text) {
      return encode(text);
    }
    var out = new StringBuilder(USUAL_LENGTH);
    for (Object value : key.values()) {
      if (value instanceof Key.Ranked ranked) {
        append(out, ranked.order());
      } else if (value instanceof String text) {
        append(out, text);
      } else if (value instanceof Long number) {
        out.append(HEX.toHexDigits(number ^ Long.MIN_VALUE));
      } else if (value instanceof Double number) {
        long bits = Double.doubleToLongBits(number);
        out.append(HEX.toHexDigits(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE));
      } else {
        out.append((Boolean) value ? '1' : '0');
      }
    }
    return out.toString();
  }

  private static String encode(String text) {
    return PLAIN.matchesAllOf(text) ? text + '#' : append(new StringBuilder(), text).toString();
  }

  @CanIgnoreReturnValue
  private static StringBuilder append(StringBuilder out, String text) {
    if (PLAIN.matchesAllOf(text)) {
      return out.append(text).append('#');
    }
    for (byte b : text.getBytes(StandardCharsets.UTF_8)) {
      if (PLAIN.matches((char) b)) {
        out.append((char) b);
      } else {
        HEX.toHexDigits(out.append(b >= 0 && b <= '$' ? '$' : '~'), b);
      }
    }
    return out.append('#');
  }

  /** The {@code pk} of a table's rows. */
  static String pk(TableLayout table) {
    return encode(table.name());
  }

  /** The {@code pk} of an index's entries, or the start of an inline index's. */
  static String pk(TableLayout table, IndexLayout index) {
    StringBuilder out = append(append(new StringBuilder(USUAL_LENGTH), table.name()), index.name());
    return out.append(index.since()).append('#').toString();
  }

  static ItemKey row(TableLayout table, Key key) {
    return new ItemKey(pk(table), encode(key));
  }

  /**
   * The key of the row that belongs in an item, for naming one that is damaged. A type that is
   * ranked by a text gives that text. Null if no row belongs there.
   */
  static @Nullable Key of(TableLayout table, ItemKey item) {
    List<Object> values = new ArrayList<>();
    String rest = item.sk();
    for (String name : table.table().key()) {
      ColumnType type = table.table().column(name).orElseThrow().type();
      Matcher next =
          Pattern.compile(
                  switch (type) {
                    case INTEGER, NUMBER -> "\\p{XDigit}{16}";
                    case BOOLEAN -> "[01]";
                    default -> "(?:[%-}]|[$~]\\p{XDigit}{2})*+#";
                  })
              .matcher(rest);
      if (!next.lookingAt()) {
        return null;
      }
      values.add(decode(type, next.group()));
      rest = rest.substring(next.end());
    }
    return item.pk().equals(pk(table)) && rest.isEmpty() ? new Key(values) : null;
  }

  private static Object decode(ColumnType type, String text) {
    return switch (type) {
      case INTEGER -> HexFormat.fromHexDigitsToLong(text) ^ Long.MIN_VALUE;
      case NUMBER -> {
        long bits = HexFormat.fromHexDigitsToLong(text);
        yield Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
      }
      case BOOLEAN -> text.equals("1");
      default ->
          URLDecoder.decode(
              text.replace("%", "%25").replace("+", "%2b").replace("#", "").replaceAll("[$~]", "%"),
              StandardCharsets.UTF_8);
    };
  }

  /** Whether format 1 may have stored a row with this key under another. */
  static boolean mayBeMisplaced(Key key) {
    return key.values().stream().anyMatch(Key.Ranked.class::isInstance);
  }

  static ItemKey unique(TableLayout table, IndexLayout index, Key values) {
    return new ItemKey(pk(table, index), encode(values));
  }
}
