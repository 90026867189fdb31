package cosmoskv.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import cosmoskv.benchmarks.HeapWatch.Reading;
import cosmoskv.benchmarks.Values.Order;
import cosmoskv.sqlite.Sqlite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The packaged command line, on one SQLite file of orders, in a heap of 64 MB. */
final class CommandLine {
  final Path file;
  private final Run run;
  private final Path reading;

  CommandLine(Run run, String name) {
    this.run = run;
    file = run.scratch().resolve(name + ".db");
    reading = run.scratch().resolve(name + ".reading");
    Sqlite.migrate(file, Schemas.shop());
  }

  Reading importOrders(int count) throws IOException, InterruptedException {
    Path input = run.scratch().resolve("orders.jsonl");
    Iterable<String> lines =
        Iterables.transform(
            Data.rows(count, run.data()::order), order -> Items.row(order).toString());
    Files.write(input, lines);
    return call(0, "import", input.toString());
  }

  /** Runs a command on the orders, which must print this many rows. */
  Reading call(int rows, String command, String... arguments)
      throws IOException, InterruptedException {
    List<String> all =
        new ArrayList<>(
            List.of(reading.toString(), command, "--db", "sqlite:" + file, "--table", Order.TABLE));
    all.addAll(List.of(arguments));
    ProcessBuilder jvm =
        Jvm.of(
            run,
            List.of("-Xmx64m", "-XX:+UseSerialGC"),
            HeapWatch.class,
            all.toArray(String[]::new));
    jvm.environment()
        .put(
            "CLASSPATH",
            run.root().resolve("migrate/target/cosmoskv.jar")
                + File.pathSeparator
                + run.target().resolve("classes"));
    Path output = run.scratch().resolve("output");
    Path errors = run.scratch().resolve("errors");
    int exit = jvm.redirectOutput(output.toFile()).redirectError(errors.toFile()).start().waitFor();
    checkState(exit == 0, "%s failed: %s", command, Files.readString(errors));
    try (Stream<String> lines = Files.lines(output)) {
      checkState(lines.count() == rows, "%s printed other rows", command);
    }
    return HeapWatch.read(reading);
  }
}
