package cosmoskv.cli;

import com.google.common.base.CharMatcher;
import com.google.common.io.BaseEncoding;
import cosmoskv.cli.Literals.Unfit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads bytes from text. The three encodings share letters, so one text may be in several. */
final class CellBytes {
  enum Encoding {
    HEX(BaseEncoding.base16()),
    BASE64(BaseEncoding.base64().omitPadding()),
    BASE32HEX(BaseEncoding.base32Hex().omitPadding());

    @SuppressWarnings("ImmutableEnumChecker") // Guava's encodings are immutable.
    private final BaseEncoding coder;

    Encoding(BaseEncoding coder) {
      this.coder = coder;
    }

    /** The bytes that are written so, or null. */
    private byte @Nullable [] decode(String given) {
      String text =
          switch (this) {
            case HEX -> given.replaceFirst("^(\\\\x|0[xX])", "").toUpperCase(Locale.ROOT);
            // It is also wrapped in lines, and has other signs for URLs.
            case BASE64 ->
                unpadded(LINE_ENDS.removeFrom(given)).replace('-', '+').replace('_', '/');
            case BASE32HEX -> unpadded(given).toUpperCase(Locale.ROOT);
          };
      if (!coder.canDecode(text)) {
        return null;
      }
      // The decoder drops spare bits at the end, which no encoder sets.
      byte[] bytes = coder.decode(text);
      return coder.encode(bytes).equals(text) ? bytes : null;
    }
  }

  private static final CharMatcher LINE_ENDS = CharMatcher.anyOf("\r\n");

  private CellBytes() {}

  /**
   * Without the user's word it takes PostgreSQL's {@code \x00ff}, and an export's Base32hex where
   * that is no other encoding too.
   */
  static byte[] read(String text, @Nullable Encoding stated) throws Unfit {
    if (stated != null) {
      byte[] bytes = stated.decode(text);
      if (bytes == null) {
        throw new Unfit(
            "expected bytes in %s. --bytes COLUMN=hex|base64|base32hex gives a column its own encoding"
                .formatted(stated.name().toLowerCase(Locale.ROOT)));
      }
      return bytes;
    }
    boolean asExported = text.equals(text.toUpperCase(Locale.ROOT)) && !isAmbiguous(text);
    byte[] bytes =
        text.startsWith("\\x")
            ? Encoding.HEX.decode(text)
            : asExported ? Encoding.BASE32HEX.decode(text) : null;
    if (bytes == null) {
      throw new Unfit(
          "the text does not show how its bytes are written. Say --bytes hex|base64|base32hex; for a file that export wrote, base32hex");
    }
    return bytes;
  }

  /** Whether a stored value, or an element of it, could be taken for hexadecimal or Base64. */
  static boolean isAmbiguous(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().anyMatch(CellBytes::isAmbiguous);
    }
    return value instanceof String text
        && !text.isEmpty()
        && (Encoding.HEX.decode(text) != null
            || (Encoding.BASE64.decode(text) != null && !lacksTooMuchOfBase64(text)));
  }

  /** Base32hex has half of Base64's signs. No long and varied Base64 keeps to that half. */
  private static boolean lacksTooMuchOfBase64(String text) {
    return text.length() >= 32 && text.chars().distinct().count() >= 14;
  }

  private static String unpadded(String text) {
    return CharMatcher.is('=').trimTrailingFrom(text);
  }
}
