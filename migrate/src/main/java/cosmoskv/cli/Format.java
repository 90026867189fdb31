package cosmoskv.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says how results are printed. */
final class Format {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 90,
      description =
          "jsonl (the default); table, which is for people and cuts long values; or, for a table's rows, csv.")
  @Nullable String name;

  boolean isGiven() {
    return name != null;
  }

  /** Prepares the console for the rows of a table, which have the fixed columns that CSV needs. */
  void applyToRows(Console console) {
    if ("csv".equals(name)) {
      console.out().useCsv();
    } else {
      applyTo(console);
    }
  }

  /** Prepares the console for results in this format. */
  void applyTo(Console console) {
    if ("table".equals(name)) {
      console.out().tabulate();
    } else if (name != null && !name.equals("jsonl")) {
      throw Failure.wrongCall(
          "--format takes jsonl or table, not '" + name + "'; export, query and get also take csv");
    }
  }
}
