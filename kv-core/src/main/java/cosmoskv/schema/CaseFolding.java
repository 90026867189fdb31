package cosmoskv.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Text without its letter case. The table is our own, because each JDK has another. */
final class CaseFolding {
  private static final Map<Integer, String> FOLDS = load();

  private CaseFolding() {}

  static String fold(String text) {
    var folded = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            point ->
                folded.append(
                    FOLDS.containsKey(point) ? FOLDS.get(point) : Character.toString(point)));
    return folded.toString();
  }

  private static Map<Integer, String> load() {
    Map<Integer, String> folds = new HashMap<>();
    for (String line : lines()) {
      if (!line.startsWith("#")) {
        int[] fields =
            Splitter.on(' ')
                .splitToStream(line)
                .mapToInt(hex -> Integer.parseInt(hex, 16))
                .toArray();
        for (int point = fields[0];
            point <= fields[1];
            point += fields[2], fields[3] += fields[2]) {
          folds.put(point, new String(fields, 3, fields.length - 3));
        }
      }
    }
    return folds;
  }

  private static List<String> lines() {
    try {
      return Resources.readLines(
          requireNonNull(CaseFolding.class.getResource("case-folding.txt")),
          StandardCharsets.US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
