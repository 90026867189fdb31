package cosmoskv.cli;

import cosmoskv.cli.Literals.Unfit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits an array as PostgreSQL writes it, such as <code>{x,"a \"b\""}</code>. */
final class PostgresArrays {
  /** An array that does not start at 1 has its bounds before it. */
  private static final Pattern START = Pattern.compile("(\\[-?\\d+:-?\\d+]=)?\\{\\s*+");

  private static final Pattern ELEMENT =
      Pattern.compile("(?s)\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*+|([^\"\\\\{},]++))([,}])");

  /** A backslash, and the character that it protects. */
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)");

  private PostgresArrays() {}

  static boolean isOne(String text) {
    return START.matcher(text).lookingAt();
  }

  /** Hears each element's text, and gives its value. */
  interface Reader {
    Object read(String element) throws Unfit;
  }

  static List<Object> read(String text, Reader reader) throws Unfit {
    List<Object> values = new ArrayList<>();
    Matcher parts = START.matcher(text);
    int at = parts.lookingAt() ? parts.end() : 0;
    if (text.substring(at).equals("}")) {
      return values;
    }
    parts.usePattern(ELEMENT);
    while (parts.region(at, text.length()).lookingAt()) {
      String quoted = parts.group(1);
      if (quoted == null && parts.group(2).strip().equalsIgnoreCase("NULL")) {
        throw new Unfit("the array has a NULL, which a list cannot hold");
      }
      values.add(
          reader.read(
              quoted == null ? parts.group(2).strip() : ESCAPE.matcher(quoted).replaceAll("$1")));
      at = parts.end();
      if (parts.group(3).equals("}")) {
        if (at == text.length()) {
          return values;
        }
        break;
      }
    }
    throw new Unfit("expected an array of one dimension, such as {a,\"b c\"}, or a list in JSON");
  }
}
