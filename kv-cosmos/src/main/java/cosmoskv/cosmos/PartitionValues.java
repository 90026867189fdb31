package cosmoskv.cosmos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import cosmoskv.spi.DatabaseAdapter;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A partition's name as the value of {@code /partition}. The value travels in a header, so it is
 * ASCII. Hash version 1 looks at a value's first 100 bytes alone, so a longer one begins with a
 * digest of the name.
 */
final class PartitionValues {
  private static final int HASHED_BYTES = 100;
  private static final Escaper ESCAPER = new PercentEscaper("-_.", false);
  private static final Pattern VALUE =
      Pattern.compile("(?:p|h[0-9a-f]{32}):((?:[\\w.-]|%[0-9A-F]{2})*+)");

  /** The value of the default partition. */
  static final String DEFAULT = of(DatabaseAdapter.DEFAULT_PARTITION);

  private PartitionValues() {}

  static String of(String name) {
    String escaped = ESCAPER.escape(name);
    String plain = "p:" + escaped;
    return plain.length() <= HASHED_BYTES ? plain : "h" + Documents.digest(escaped) + ":" + escaped;
  }

  /** The name that gives this value, if any does. */
  static Optional<String> nameOf(String value) {
    Matcher matcher = VALUE.matcher(value);
    return matcher.matches()
        ? Optional.of(URLDecoder.decode(matcher.group(1), UTF_8)).filter(n -> of(n).equals(value))
        : Optional.empty();
  }
}
