package cosmoskv.sqlite;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** An item's values as one flat JSON object. */
final class RowJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int USUAL_LENGTH = 1024;

  private RowJson() {}

  static String write(Map<String, Object> row) {
    var json = new StringBuilder(USUAL_LENGTH).append('{');
    row.forEach(
        (name, value) -> {
          quote(json.length() == 1 ? json : json.append(','), name);
          json.append(':');
          if (value instanceof String text) {
            quote(json, text);
          } else {
            json.append(value);
          }
        });
    return json.append('}').toString();
  }

  private static void quote(StringBuilder json, String text) {
    json.append('"');
    if (needsEscapes(text)) {
      JsonStringEncoder.getInstance().quoteAsString(text, json);
    } else {
      json.append(text);
    }
    json.append('"');
  }

  private static boolean needsEscapes(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        return true;
      }
    }
    return false;
  }

  /** The values in the rest of the bytes; none if they are damaged. */
  static Map<String, Object> read(byte[] utf8, int from) {
    Map<String, Object> plain = PlainJson.read(utf8, from);
    return plain != null ? plain : parse(utf8, from);
  }

  /** The same, for any JSON. */
  static Map<String, Object> parse(byte[] utf8, int from) {
    Map<String, Object> row = new LinkedHashMap<>();
    try (JsonParser in = JSON.createParser(utf8, from, utf8.length - from)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        return Map.of();
      }
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        switch (in.nextToken()) {
          case VALUE_STRING -> row.put(name, in.getText());
          case VALUE_NUMBER_INT -> row.put(name, in.getLongValue());
          case VALUE_TRUE, VALUE_FALSE -> row.put(name, in.getBooleanValue());
          default -> {
            return Map.of();
          }
        }
      }
      return in.nextToken() == null ? row : Map.of();
    } catch (IOException e) {
      return Map.of();
    }
  }
}
