package cosmoskv.mapping;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one declared type are written as JSON. The type alone says how to read them.
 */
public interface Shape {
  JsonFactory JSON = new JsonFactory();

  /** Collects what stored values rely on, one place of a record at a time. */
  interface Facts {
    /**
     * The type at a path, with its constants or components, and whether it is a boxed primitive.
     */
    void add(String path, String type, Collection<String> names, boolean nullable);

    default void add(String path, String type) {
      add(path, type, List.of(), false);
    }
  }

  void write(JsonGenerator out, Object value) throws IOException;

  /** Reads the value that starts at the current token, and stops on its last token. */
  Object read(JsonParser in) throws IOException;

  /**
   * Adds what stored values rely on, for the component at {@code path}.
   *
   * @param open the paths of the shapes that this one lies within, which end a recursion
   */
  void describe(String path, Facts facts, Map<Shape, String> open);

  /** What JSON's null stands for. */
  default @Nullable Object absent() {
    return null;
  }

  default void writeNullable(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeNull();
    } else {
      write(out, value);
    }
  }

  default @Nullable Object readNullable(JsonParser in) throws IOException {
    return in.hasToken(JsonToken.VALUE_NULL) ? absent() : read(in);
  }

  default void describeOnce(String path, Facts facts, Map<Shape, String> open) {
    String outer = open.putIfAbsent(this, path);
    if (outer == null) {
      describe(path, facts, open);
      open.remove(this);
    } else {
      facts.add(path, "recursive", List.of(outer), false);
    }
  }

  default String toJson(Object value) {
    var text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(out, value);
    } catch (IOException e) {
      throw new Unfit("the value is nested more than 1,000 deep, or contains itself");
    }
    return text.toString();
  }

  default Object fromJson(String json) {
    try (JsonParser in = JSON.createParser(json)) {
      in.nextToken();
      return read(in);
    } catch (IOException e) {
      throw mismatch();
    }
  }

  static void expect(JsonParser in, JsonToken token) {
    if (!in.hasToken(token)) {
      throw mismatch();
    }
  }

  static Unfit mismatch() {
    return new Unfit("the stored value is not of the declared type");
  }
}
