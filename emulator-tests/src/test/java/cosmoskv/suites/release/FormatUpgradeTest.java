package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.admin.Admin;
import cosmoskv.admin.Status;
import cosmoskv.kv.KvAdapters;
import cosmoskv.spi.Call;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemOp;
import cosmoskv.spi.ItemRange;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.FaultyStore;
import cosmoskv.testkit.ManualEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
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

  private static Item change(KeyValueStore store, String pk, String column, Object value) {
    var range = new ItemRange(pk, ItemRange.BY_KEY, "", "~~", false, 20);
    Item item =
        store.scan(Call.start(), "", range).items().stream()
            .filter(each -> each.row().containsKey(column))
            .findFirst()
            .orElseThrow();
    Map<String, Object> row = new HashMap<>(item.row());
    row.put(column, value);
    var changed =
        new Item(
            item.key(), row, item.version(), item.revision(), item.expiresAt(), item.slots(), null);
    store.write(Call.start(), "", List.of(new ItemOp.Put(changed)), null);
    return changed;
  }

  /**
   * The release let any writer change a time and leave the expiry, or store any text as an enum.
   */
  @Test
  void whatTheReleaseLeftOutOfStep_isMended_andWhatItCannotHoldIsReported() throws IOException {
    ManualEnvironment clock = Samples.clock();
    try (KeyValueStore store = Sqlite.store(new Samples(folder).copy("club.db"))) {
      Instant seen = Data.OPENED.plus(Duration.ofDays(30));
      String token =
          (String) change(store, "sessions#", "seen", seen.toString()).row().get("token");
      Object id = change(store, "composites#", "set", "[\"Small\"]").row().get("id");

      change(store, "scalars#", "decimal", "77");

      admin(store, clock).migrate();

      Database db =
          Database.open(
              KvAdapters.createKvAdapter(store, clock),
              DatabaseOptions.defaults().withEnvironment(clock));
      StoredRow moved =
          db.stream(Query.of("scalars"))
              .filter(row -> row.get("decimal").equals("77"))
              .findFirst()
              .orElseThrow();
      assertThat(db.get("scalars", moved.key())).contains(moved);
      Club.Session session = db.require(Club.SESSIONS, token);
      assertThat(db.query(Club.BY_MEMBER, session.member()).equalTo(seen).stream())
          .containsExactly(session);
      assertThat(db.require("sessions", Key.of(token)).expiresAt())
          .isEqualTo(seen.plus(Club.SESSION_LIFE).toEpochMilli());
      assertThat(admin(store, clock).repair().findings())
          .singleElement()
          .asString()
          .startsWith("invalid: row [" + id + "] in column 'set'");
      assertThatThrownBy(() -> db.get(Specimens.COMPOSITES, (Long) id))
          .hasMessageContaining("row [" + id + "]")
          .isInstanceOfSatisfying(
              DatabaseException.class, e -> assertThat(e.key()).contains(Key.of(id)));
    }
  }

  @Test
  void untilTheMigration_itemsKeepWhatTheReleaseReads() throws IOException {
    ManualEnvironment clock = Samples.clock();
    try (KeyValueStore store = Sqlite.store(new Samples(folder).copy("club.db"))) {
      Database db =
          Database.open(
              KvAdapters.createKvAdapter(store, clock),
              DatabaseOptions.defaults().withEnvironment(clock));
      for (String table : List.of("scalars", "composites", "sessions")) {
        var range = new ItemRange(table + "#", ItemRange.BY_KEY, "", "~~", false, 20);
        Supplier<List<Map<String, Object>>> values =
            () -> store.scan(Call.start(), "", range).items().stream().map(Item::row).toList();
        List<Map<String, Object>> written = values.get();

        db.stream(Query.of(table)).toList().forEach(row -> db.update(row, Row.of()));

        assertThat(values.get()).isNotEmpty().isSubsetOf(written);
      }
    }
  }

  @Tag("long")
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
            .noneMatch(
                value ->
                    value.contains(" ") || value.contains(".order") || value.contains("\"total:"));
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
