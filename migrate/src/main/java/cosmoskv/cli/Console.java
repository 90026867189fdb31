package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import cosmoskv.Cost;
import cosmoskv.Row;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Table;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one run prints: results on standard output; progress, cost and errors on standard error. */
final class Console {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);

  /**
   * An account key or a URL's password, which a message may repeat if it was pasted where it does
   * not belong.
   */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?<=AccountKey=)[A-Z0-9+/=]{8,}|[A-Z0-9+/]{86}=="
              // The capitals stand in the messages that show a URL's form.
              + "|(?<=password=)(?!(?-i:PASSWORD\\b))[^\\s']+"
              + "|(?<=:/{1,2})(?!(?-i:USER:PASSWORD@))[^\\s:/']*:[^\\s']*(?=@)");

  private final Host host;
  private final Output out;
  private final PrintStream err;
  private final long start;
  private long lastProgress;
  private Cost cost = Cost.ZERO;

  Console(Host host) {
    this.host = host;
    out = new Output(host.out());
    err = new PrintStream(host.err(), true, UTF_8);
    start = nanos();
    lastProgress = start;
  }

  Host host() {
    return host;
  }

  Output out() {
    return out;
  }

  /** Prints rows as they are fetched, and then the summary, which {@code ifNone} may add to. */
  void printRows(Table table, Stream<? extends Row> rows, Supplier<String> ifNone) {
    out.startRows(table.columns().stream().map(column -> table.labelOf(column.name())).toList());
    List<Column> binary =
        table.columns().stream().filter(column -> column.type() == ColumnType.BYTES).toList();
    boolean ambiguous = false;
    long printed = 0;
    for (Iterator<? extends Row> each = rows.iterator(); each.hasNext(); ) {
      // A row may also hold columns that are kept for the previous version of its schema.
      Row row = each.next();
      Map<String, @Nullable Object> values = new LinkedHashMap<>();
      table
          .columns()
          .forEach(column -> values.put(table.labelOf(column.name()), row.get(column.name())));
      out.object(values);
      ambiguous =
          ambiguous
              || binary.stream().anyMatch(column -> CellBytes.isAmbiguous(row.get(column.name())));
      long soFar = ++printed;
      if (soFar % 1000 == 0) {
        // Both streams may go to one terminal, where progress must not split a row.
        out.flush();
        progress(() -> count(soFar, "row") + " so far");
      }
    }
    finish(
        count(printed, "row")
            + (printed == 0 ? ifNone.get() : "")
            + (ambiguous ? ". Bytes are in Base32hex; import them with --bytes base32hex" : "")
            + (out.escapes() == 0
                ? ""
                : ". An apostrophe keeps a spreadsheet from running %s; import the file with --apostrophes drop"
                    .formatted(count(out.escapes(), "cell"))));
  }

  void note(String message) {
    err.println(masked(message));
  }

  static String masked(String message) {
    return SECRET.matcher(message).replaceAll("***");
  }

  /** Says how far a long job has come, every few seconds at most. */
  void progress(Supplier<String> message) {
    long now = nanos();
    if (now - lastProgress >= PROGRESS_INTERVAL.toNanos()) {
      lastProgress = now;
      note(message.get());
    }
  }

  synchronized void charge(Cost more) {
    cost = cost.plus(more);
  }

  /** Says what was done and what it cost, once the results are known to be written. */
  synchronized void finish(String outcome) {
    out.flush();
    note(
        String.format(
            Locale.ROOT,
            "%s. Cost: %s, %s read, %,d written%s%s, %.1f s.",
            outcome,
            count(cost.requests(), "request"),
            count(cost.itemsRead(), "item"),
            cost.itemsWritten(),
            cost.requestUnits() > 0
                ? String.format(Locale.ROOT, ", %,.1f RU", cost.requestUnits())
                : "",
            cost.retries() > 0 ? String.format(Locale.ROOT, ", %,d retried", cost.retries()) : "",
            (nanos() - start) / 1e9));
  }

  /** Reports the failure that ends the run, after the whole lines that came before it. */
  void fail(String message) {
    try {
      out.flush();
    } catch (Failure | Output.ReaderGone e) {
      // The first failure is the one to report.
    }
    note("cosmoskv: " + message);
  }

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  private long nanos() {
    return host.options().environment().nanos();
  }
}
