package cosmoskv.suites.outbox;

import cosmoskv.Database;
import cosmoskv.outbox.Outbox;
import cosmoskv.outbox.Topic;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.suites.admin.Lab;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** The topic that the outbox's tests share. */
final class Orders {
  record Placed(long number, String note) {}

  static final Topic<Placed> PLACED = Topic.of("placed", Placed.class).consumedBy("mail", "stock");
  static final Schema OUTBOX = Outbox.schema(1, PLACED);
  static final Schema APP =
      Schema.of(
          "app",
          1,
          Table.builder("sums")
              .columns(Column.string("id"), Column.counter("n"))
              .key("id")
              .build());

  private Orders() {}

  /** The long run has them all. */
  static List<Lab.Kind> kinds() {
    return Boolean.getBoolean("cosmoskv.long")
        ? List.of(Lab.Kind.values())
        : List.of(Lab.Kind.LEASED);
  }

  /** Publishes the numbers in one transaction. */
  static void publish(Database db, String key, long... numbers) {
    db.useTransaction(
        tx ->
            LongStream.of(numbers)
                .forEach(number -> PLACED.publish(tx, key, new Placed(number, ""))));
  }

  /** The numbers that one drain delivers. */
  static List<Long> drain(Database db, String consumer) {
    List<Long> numbers = new ArrayList<>();
    Outbox.of(db).drain(PLACED, consumer, message -> numbers.add(message.value().number()));
    return numbers;
  }
}
