package cosmoskv.suites.release;

import cosmoskv.simulator.CosmosSimulator;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives a test its own copy of a file that {@link SampleMaker} wrote. */
record Samples(Path folder) {
  /** A clock at {@link Data#OPENED}, whose seed none of the samples' writers had. */
  static ManualEnvironment clock() {
    var clock = new ManualEnvironment(1000);
    clock.setTime(Data.OPENED);
    return clock;
  }

  static String text(String name) {
    return new String(bytes(name), StandardCharsets.UTF_8);
  }

  private static byte[] bytes(String name) {
    try (InputStream in = Samples.class.getResourceAsStream("format-1/" + name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path copy(String name) throws IOException {
    return Files.write(folder.resolve(name), bytes(name));
  }

  Site sqlite(String name) throws IOException {
    return Site.sqlite(copy(name), clock());
  }

  /** Creates the container as the release defined it, and loads its items, without the library. */
  static Site cosmos(CosmosSimulator simulator) throws IOException {
    Site site = Site.cosmos(simulator, clock());
    var container = RawContainer.create(simulator, text("cosmos-container.json"));
    container.load(text("cosmos-items.jsonl").lines().toList());
    return site;
  }
}
