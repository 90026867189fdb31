package cosmoskv.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Text without its letter case. The tables are our own, because each JDK has another. */
final class CaseFolding {
  private static final Map<Integer, String> FOLDS = new HashMap<>();

  /** Unicode never changes how these are normalized. A later character depends on the JDK. */
  private static final BitSet ASSIGNED = new BitSet();

  static {
    for (int[] line : lines("case-folding.txt")) {
      for (int point = line[0]; point <= line[1]; point += line[2], line[3] += line[2]) {
        FOLDS.put(point, new String(line, 3, line.length - 3));
      }
    }
    for (int[] line : lines("assigned.txt")) {
      for (int i = 0; i < line.length; i += 2) {
        ASSIGNED.set(line[i], line[i + 1] + 1);
      }
    }
  }

  private CaseFolding() {}

  static String fold(String text, Index.Casing casing) {
    if (CharMatcher.ascii().matchesAllOf(text)) {
      return Ascii.toLowerCase(text);
    }
    // Composed in the end, so that a prefix with a bare letter does not match one with an accent.
    return casing == Index.Casing.BLIND
        ? normalize(fold(normalize(text, Normalizer.Form.NFD)), Normalizer.Form.NFC)
        : fold(text);
  }

  private static String fold(String text) {
    var folded = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            point ->
                folded.append(
                    FOLDS.containsKey(point) ? FOLDS.get(point) : Character.toString(point)));
    return folded.toString();
  }

  private static String normalize(String text, Normalizer.Form form) {
    var normal = new StringBuilder(text.length());
    int start = 0;
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      int point = text.codePointAt(at);
      if (!ASSIGNED.get(point)) {
        normal.append(Normalizer.normalize(text.substring(start, at), form)).appendCodePoint(point);
        start = at + Character.charCount(point);
      }
    }
    return normal.append(Normalizer.normalize(text.substring(start), form)).toString();
  }

  /** The hexadecimal numbers in each line that is no comment. */
  private static List<int[]> lines(String resource) {
    try {
      return Resources.readLines(
              requireNonNull(CaseFolding.class.getResource(resource)), StandardCharsets.US_ASCII)
          .stream()
          .filter(line -> !line.startsWith("#"))
          .map(
              line ->
                  Splitter.on(' ')
                      .splitToStream(line)
                      .mapToInt(hex -> Integer.parseInt(hex, 16))
                      .toArray())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
