package cosmoskv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;

import cosmoskv.simulator.CosmosSimulator;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Follows docs/tutorial.md: saves each Java file, runs each command that has a prompt, and compares
 * its output with the page's. The library is not installed yet, so the compiler stands in for
 * Maven, and this class path for the project's libraries.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The tutorial's commands are for Bash")
@Tag("long")
class TutorialTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?:`([^`\n]+)`:\n\n)?```(java|console)\n(.*?)```", Pattern.DOTALL);
  private static final String LIBRARIES = System.getProperty("java.class.path");
  private static final String ALIASES =
      """
      java() { "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$2:$LIBRARIES" "${@:3}"; }
      run() { java -cp target/classes "$@"; }
      cosmoskv() { java -cp "$LIBRARIES" cosmoskv.cli.Main "$@"; }
      """;

  @TempDir Path project;
  @AutoClose private final CosmosSimulator simulator = CosmosSimulator.start();
  private int testsRun;

  @Test
  @Timeout(600)
  void everyCommand_printsWhatThePageShows() throws Exception {
    String page =
        Files.readString(Path.of(System.getProperty("cosmoskv.root"), "docs/tutorial.md"));
    for (MatchResult block : BLOCK.matcher(page).results().toList()) {
      if (block.group(2).equals("java")) {
        Path file = project.resolve(block.group(1));
        Files.createDirectories(file.getParent());
        Files.writeString(file, block.group(3));
        continue;
      }
      for (String step : block.group(3).substring("$ ".length()).split("(?m)^\\$ ", -1)) {
        String[] parts = step.split("\n", 2);
        if (parts[0].startsWith("mvn ")) {
          build();
        } else {
          assertThat(run(parts[0])).as(parts[0]).matches(withWildcards(parts[1]));
        }
      }
    }

    assertThat(testsRun).isPositive();
  }

  private static String withWildcards(String output) {
    return Stream.of(output.split("…", -1)).map(Pattern::quote).collect(joining(".+"));
  }

  private String run(String command) throws IOException, InterruptedException {
    var builder = new ProcessBuilder("bash", "-c", ALIASES + command);
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "PATH",
                System.getenv("PATH"),
                "JAVA",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "LIBRARIES",
                LIBRARIES,
                "COSMOS_CONNECTION_STRING",
                simulator.connectionString(),
                "COSMOS_HTTP_CONNECTION_WITHOUT_TLS_ALLOWED",
                "true",
                "COSMOS_DISABLE_IMDS_ACCESS",
                "true"));
    Process process = builder.directory(project.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s%n%s", command, output).isZero();
    // Progress is reported by the clock.
    return output.replaceAll("(?m)^\\d+ rows? so far: .*\n", "");
  }

  /** Compiles the project, and runs its tests. */
  private void build() throws Exception {
    Path classes = Files.createDirectories(project.resolve("target/classes"));
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", LIBRARIES, "-d", classes.toString()));
    List<Path> sources;
    try (Stream<Path> files = Files.walk(project.resolve("src"))) {
      sources = files.filter(Files::isRegularFile).toList();
    }
    sources.forEach(source -> arguments.add(source.toString()));
    var errors = new ByteArrayOutputStream();
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(exit).as(errors.toString(UTF_8)).isZero();

    Path tests = project.resolve("src/test/java");
    try (var loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      for (Path source : sources) {
        if (source.startsWith(tests)) {
          String name = tests.relativize(source).toString().replace(".java", "");
          runTests(loader.loadClass(name.replace(File.separatorChar, '.')));
        }
      }
    }
  }

  private void runTests(Class<?> type) {
    for (Method test : findAnnotatedMethods(type, Test.class, HierarchyTraversalMode.TOP_DOWN)) {
      ReflectionSupport.invokeMethod(test, ReflectionSupport.newInstance(type));
      testsRun++;
    }
  }
}
