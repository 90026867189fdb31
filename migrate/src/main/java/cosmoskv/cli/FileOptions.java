package cosmoskv.cli;

import cosmoskv.cli.RowSource.BadRow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a file is written, where it does not show that itself. */
final class FileOptions {
  enum Kind {
    JSON,
    JSONL,
    CSV,
    TSV
  }

  private static final int START_CHARS = 1024;

  /** Objects, arrays of them, or nothing. A title such as "[Draft]" is none of these. */
  private static final Pattern JSON_START =
      Pattern.compile("(?s)[\\s\\[\\]]*+(\\{\\s*+([\"'}].*|\\w+\\s*:.*)?)?");

  private static final Pattern JSON_NAME = Pattern.compile("(?i).*\\.(json|jsonl|ndjson)(\\.gz)?");

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 10,
      description = "json, jsonl, csv or tsv (default: what the text shows).")
  @Nullable Kind kind;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      order = 11,
      description = "Such as windows-1252, for a file without a byte-order mark (default: UTF-8).")
  @Nullable String encoding;

  boolean isGiven() {
    return kind != null || encoding != null;
  }

  /** The rows in a file. What is skipped above a header is told to {@code notes}. */
  RowSource rows(
      String name, InputStream in, Fields fields, ValueOptions values, Consumer<String> notes)
      throws IOException, BadRow {
    var text = new TextInput(in, charset());
    if (kind == Kind.JSON || kind == Kind.JSONL || (kind == null && isJson(name, text))) {
      if (!text.peek(START_CHARS).isBlank()) {
        values.refuseThoseOfCsv("JSON");
      }
      return new JsonRows(new JsonObjects(fields, values), text);
    } else if (text.peek(1).isEmpty()) {
      text.requireSound();
      return Optional::empty;
    }
    return new CsvRows(fields, text, kind == Kind.TSV ? "\t" : ",;\t|", values, notes);
  }

  private static boolean isJson(String name, TextInput text) {
    String start = text.peek(START_CHARS);
    if (start.length() > 3 && start.substring(0, 2).indexOf(0) >= 0) {
      throw Failure.of(
          name
              + ": the text has NUL characters. If it is UTF-16 without a byte-order mark, say --encoding UTF-16LE or UTF-16BE");
    }
    return JSON_START.matcher(start).matches() || JSON_NAME.matcher(name).matches();
  }

  private @Nullable Charset charset() {
    try {
      return encoding == null ? null : Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw Failure.wrongCall(
          "--encoding takes a name such as windows-1252, Shift_JIS or UTF-16LE, not '"
              + encoding
              + "'");
    }
  }
}
