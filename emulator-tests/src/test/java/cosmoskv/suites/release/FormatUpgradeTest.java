package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import cosmoskv.DatabaseOptions;
import cosmoskv.admin.Admin;
import cosmoskv.admin.Status;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.Call;
import cosmoskv.spi.ItemRange;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The move of the settings from format 1 to format 2. */
class FormatUpgradeTest {
  @TempDir Path folder;

  private static List<String> settings(KeyValueStore store) {
    var range = new ItemRange("_settings#", ItemRange.BY_KEY, "schema.", "schema/", false, 10);
    return store.scan(Call.start(), "", range).items().stream()
        .map(item -> (String) item.row().get("value"))
        .toList();
  }

  private static Admin admin(KeyValueStore store, ManualEnvironment clock) {
    return Admin.on(
        KvAdapters.createKvAdapter(store, clock),
        DatabaseOptions.defaults().withEnvironment(clock));
  }

  @Test
  void aMigrationThatDiesAtAnyRequest_isFinishedByTheNext_andLeavesNoProse() throws IOException {
    ManualEnvironment clock = Samples.clock();
    for (int requests = 0; ; requests++) {
      Path file = new Samples(Files.createDirectory(folder.resolve("" + requests))).copy("club.db");
      try (KeyValueStore store = Sqlite.store(file)) {
        assertThat(settings(store))
            .anyMatch(value -> value.contains("the record has"))
            .anyMatch(value -> value.contains("\"total:"));
        List<Status.SchemaState> before = admin(store, clock).status().schemas();
        Admin dying = admin(FaultyStore.wrap(store, clock).crashAfter(requests), clock);
        Throwable death = catchThrowable(dying::migrate);
        assertThat(admin(store, clock).status().schemas()).isEqualTo(before);

        admin(store, clock).migrate();

        assertThat(settings(store))
            .hasSize(3)
            .allMatch(value -> value.contains("\"format\":2"))
            .noneMatch(value -> value.contains(" ") || value.contains("\"total:"));
        assertThat(admin(store, clock).status().schemas()).isEqualTo(before);
        assertThat(admin(store, clock).plan().steps()).isEmpty();
        if (death == null) {
          assertThat(requests).isGreaterThan(4);
          return;
        }
      }
    }
  }
}
