package cosmoskv.suites.release.format2;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.SetAside;
import cosmoskv.suites.release.format2.Hotel.Notice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The messages of a sample, which must come in order and before any that are published now. */
record HotelMessages(Hotel hotel, Database db) {
  void assertDelivered() {
    Outbox outbox = Outbox.of(db);
    List<SetAside> setAside = outbox.setAside().toList();
    assertThat(setAside).hasSize(1);
    SetAside failed = setAside.get(0);
    assertThat(List.of(failed.topic(), failed.consumer(), failed.partition(), failed.key()))
        .containsExactly("notices", "mail", "", "b");
    assertThat(failed.tries()).isEqualTo(1);
    assertThat(failed.error()).contains("IllegalStateException", "No route for notice 11");

    assertThat(outbox.retry(failed)).isTrue();
    db.useTransaction(tx -> hotel.notices.publish(tx, "a", new Notice(6, "fr")));

    assertThat(drain("mail")).isEqualTo(expected("1 en, try 2"));
    assertThat(drain("audit")).isEqualTo(expected("1 en"));
    assertThat(drain("mail")).isEmpty();
    assertThat(outbox.setAside()).isEmpty();
  }

  private static Map<String, List<String>> expected(String first) {
    return Map.of(
        "/a",
        List.of(first, "2 en", "3 en", "4 en", "5 de", "6 fr"),
        "/b",
        List.of("11 en", "12 en"),
        Hotel.TENANT + "/a",
        List.of("21 en", "22 ja"));
  }

  /** What a consumer gets, by partition and key. */
  private Map<String, List<String>> drain(String consumer) {
    Map<String, List<String>> got = new HashMap<>();
    Outbox.of(db)
        .drain(
            hotel.notices,
            consumer,
            message -> {
              Notice notice = message.value();
              String again = message.attempt() == 1 ? "" : ", try " + message.attempt();
              got.computeIfAbsent(message.partition() + "/" + message.key(), k -> new ArrayList<>())
                  .add(notice.number() + " " + notice.language() + again);
            });
    return got;
  }
}
