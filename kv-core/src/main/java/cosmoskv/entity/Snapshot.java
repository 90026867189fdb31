package cosmoskv.entity;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.ObjectMapper;
import cosmoskv.schema.Schema;
import cosmoskv.schema.SchemaDiff;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * A schema's entities with all their versions, as text to keep beside a test. It holds nothing of a
 * backend and no name of an application's class, but for the variants of sealed interfaces.
 */
public record Snapshot(Schema schema) {
  /** The snapshot of a schema. */
  public static Snapshot of(Schema schema) {
    return new Snapshot(schema);
  }

  /** Reads a file with the text of {@link #toString()}. */
  public static Snapshot read(Path file) {
    return new Snapshot(Schema.read(file));
  }

  /** Reads the text of {@link #toString()}. */
  public static Snapshot parse(String text) {
    return new Snapshot(Schema.parse(text));
  }

  /** What has changed since this snapshot, as a migration would judge it. */
  public SchemaDiff diff(Schema current) {
    return SchemaDiff.between(schema, current);
  }

  /** The schema's JSON, with one value to a line, the same on every platform. */
  @Override
  public String toString() {
    var lines = new DefaultIndenter("  ", "\n");
    var printer = new DefaultPrettyPrinter().withArrayIndenter(lines).withObjectIndenter(lines);
    var mapper = new ObjectMapper();
    try {
      return mapper.writer(printer).writeValueAsString(mapper.readTree(schema.toJson())) + "\n";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
