package cosmoskv.spring;

import static cosmoskv.spring.App.IN_MEMORY;
import static cosmoskv.spring.App.RUNNER;
import static cosmoskv.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Schema;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;

/** Settings that Spring would accept, and that would put data at risk. */
class SettingsTest {
  @TempDir Path directory;

  /** As an application's own beans are, it is made before those of the auto-configuration. */
  static class Service {
    @Bean
    String service(Database database) {
      return database.toString();
    }
  }

  @Test
  void aMisspeltProperty_isRefusedBeforeAnythingIsMigrated() {
    var runner =
        RUNNER
            .withUserConfiguration(Service.class)
            .withPropertyValues(
                "cosmoskv.sqlite.file=" + directory.resolve("a.db"),
                "cosmoskv.migrate=true",
                "cosmoskv.timout=1s");

    assertThat(refusal(runner)).contains("no such properties: [cosmoskv.timout]");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aMisspeltProperty_isRefusedUnderLazyInitialisation() {
    var runner =
        IN_MEMORY
            .withBean(LazyInitializationBeanFactoryPostProcessor.class)
            .withPropertyValues("cosmoskv.timout=1s");

    assertThat(refusal(runner)).contains("no such properties: [cosmoskv.timout]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "timeout",
        "idempotency-window",
        "health-timeout",
        "totals.window",
        "outbox.handler-timeout"
      })
  void aDuration_needsItsUnit(String name) {
    var runner =
        IN_MEMORY.withPropertyValues(
            "cosmoskv.totals.batching=log", "cosmoskv.outbox.tries=3", "number=7");

    for (String bare : new String[] {"7", "${number}"}) {
      assertThat(refusal(runner.withPropertyValues("cosmoskv." + name + "=" + bare)))
          .contains("need a unit", "[cosmoskv." + name + "]");
    }
    runner
        .withPropertyValues("cosmoskv." + name + "=${number}s")
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void twoSchemaBeansWithOneId_areRefused() {
    Topic<App.Note> read = Topic.of("read", App.Note.class).consumedBy("reader");

    assertThat(refusal(IN_MEMORY.withBean("more", Schema.class, () -> Outbox.schema(2, read))))
        .containsPattern("DatabaseException: .*outbox");
  }

  @Test
  void aPlaceholderWithoutAValue_namesNoFile() {
    var runner =
        RUNNER.withPropertyValues(
            "cosmoskv.sqlite.file=" + directory + "/${shop.name}.db", "cosmoskv.migrate=true");

    assertThat(refusal(runner)).contains("cosmoskv.sqlite.file has a ${placeholder}");
    assertThat(directory).isEmptyDirectory();
    runner.withPropertyValues("shop.name=a").run(context -> assertThat(context).hasNotFailed());
    assertThat(directory.resolve("a.db")).exists();
  }

  @Test
  void aPlaceholderWithoutAValue_mattersOnlyInTheChosenBackend() {
    var runner =
        IN_MEMORY.withPropertyValues(
            "cosmoskv.postgres.url=jdbc:postgresql://127.0.0.1:1/${shop.name}?password=secret");

    runner.run(context -> assertThat(context).hasNotFailed());
    assertThat(refusal(runner.withPropertyValues("cosmoskv.backend=postgres")))
        .contains("cosmoskv.postgres.url has a ${placeholder}")
        .doesNotContain("secret");
  }
}
