package cosmoskv.suites.simulation;

import com.google.errorprone.annotations.FormatMethod;
import cosmoskv.outbox.Message;
import cosmoskv.outbox.SetAside;
import cosmoskv.spi.Item;
import cosmoskv.spi.ItemKey;
import cosmoskv.spi.ItemOp;
import cosmoskv.testkit.Request;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Judges what the outbox's handlers get, against the order in which the store commits.
 *
 * <p>It learns of a message from a row that the publisher inserts beside it, and of a transactional
 * handler's work from a row that the handler inserts, so neither rests on the outbox's own rows. It
 * keeps the first violation for {@link #verify}, since the library would catch what a handler
 * threw.
 */
final class Ledger {
  static final String PUBLISHED = "published";
  static final String APPLIED = "applied";
  static final String MESSAGES = "outbox.notes";

  /** A message, whose number no other attempt at publishing has. */
  record Note(long n) {}

  private record Line(String consumer, String partition, String key) {}

  private record Address(String consumer, long n) {}

  private record Place(String partition, ItemKey key) {}

  /** One committed message for one consumer. */
  private static final class Copy {
    final Address address;
    final Line line;
    String id;
    boolean done;
    boolean aside;
    boolean wasAside;
    boolean discarded;
    boolean removed;
    int rewrites;
    long tries;

    Copy(Address address, Line line) {
      this.address = address;
      this.line = line;
    }

    @Override
    public String toString() {
      return "message %d of %s".formatted(address.n(), line);
    }
  }

  private final List<String> consumers;
  private final int tries;
  private final Map<Address, Copy> copies = new LinkedHashMap<>();
  private final Map<Line, List<Copy>> lines = new HashMap<>();
  private final Map<Place, Copy> rows = new HashMap<>();
  private String violation;

  Ledger(List<String> consumers, int tries) {
    this.consumers = consumers;
    this.tries = tries;
  }

  static boolean isIn(String table, ItemOp op) {
    return op.key().pk().equals(table + "#");
  }

  /** The ULID in a row of the outbox. */
  static String idOf(Map<String, Object> row) {
    return ((String) row.get("@key")).split(" ", -1)[1];
  }

  static long triesOf(Map<String, Object> row) {
    return row.get("@tries") instanceof Long tries ? tries : 0;
  }

  void committed(Request request) {
    inserted(PUBLISHED, request).forEach(row -> published(request.partition(), row));
    inserted(APPLIED, request).forEach(this::applied);
    List<ItemOp> ops = request.ops().stream().filter(op -> isIn(MESSAGES, op)).toList();
    ops.forEach(op -> changed(new Place(request.partition(), op.key()), op, ops.size() == 1));
  }

  /** By number, which is the order in which one transaction published them. */
  private static List<Map<String, Object>> inserted(String table, Request request) {
    return request.ops().stream()
        .filter(op -> isIn(table, op) && op.item() != null)
        .map(op -> op.item().row())
        .sorted(Comparator.comparing(row -> (Long) row.get("n")))
        .toList();
  }

  private void published(String partition, Map<String, Object> row) {
    for (String consumer : consumers) {
      var line = new Line(consumer, partition, (String) row.get("name"));
      var copy = new Copy(new Address(consumer, (Long) row.get("n")), line);
      copies.put(copy.address, copy);
      lines.computeIfAbsent(line, any -> new ArrayList<>()).add(copy);
    }
  }

  private void applied(Map<String, Object> row) {
    Copy copy = copies.get(new Address((String) row.get("name"), (Long) row.get("n")));
    if (copy != null) {
      require(!copy.done, "applied the writes for %s twice", copy);
      copy.done = true;
    }
  }

  private void changed(Place place, ItemOp op, boolean alone) {
    if (op instanceof ItemOp.Create) {
      Map<String, Object> row = op.item().row();
      String consumer = ((String) row.get("@key")).split(" ", -1)[0];
      Copy copy = copies.get(new Address(consumer, (Long) row.get("n")));
      if (copy != null) {
        copy.id = idOf(row);
        rows.put(place, copy);
      }
    }
    Copy copy = rows.get(place);
    if (copy != null && op instanceof ItemOp.Delete) {
      require(copy.done || (copy.aside && copy.discarded), "removed %s undelivered", copy);
      copy.removed = true;
    } else if (copy != null && op instanceof ItemOp.Replace) {
      copy.rewrites++;
      long before = copy.tries;
      copy.tries = triesOf(op.item().row());
      require(
          alone || copy.tries <= before || op.item().row().get("@claim") == null,
          "charged %s a try for a claim that it shares",
          copy);
      copy.aside = op.item().queue().startsWith(Item.QUEUED + "s");
      copy.wasAside |= copy.aside;
      // Each try leaves a claim or a failure in the row.
      require(!copy.aside || copy.rewrites >= tries, "set %s aside with tries left", copy);
    }
  }

  /** A handler has been called. Only a message that was set aside may lose its place. */
  void handed(String consumer, Message<Note> message) {
    Copy copy = copies.get(new Address(consumer, message.value().n()));
    require(copy != null, "delivered message %d, which has not committed", message.value().n());
    if (copy == null) {
      return;
    }
    require(
        copy.line.equals(new Line(consumer, message.partition(), message.key()))
            && message.id().equals(copy.id),
        "delivered %s as %s",
        copy,
        message);
    List<Copy> line = lines.get(copy.line);
    for (Copy earlier : line.subList(0, copy.wasAside ? 0 : line.indexOf(copy))) {
      require(earlier.done || earlier.wasAside, "delivered %s before %s", copy, earlier);
    }
  }

  /** A plain handler is about to return. */
  void handled(String consumer, Message<Note> message) {
    Copy copy = copies.get(new Address(consumer, message.value().n()));
    if (copy != null) {
      copy.done = true;
    }
  }

  void discarding(SetAside message) {
    for (Copy copy : copies.values()) {
      copy.discarded |=
          message.id().equals(copy.id) && message.consumer().equals(copy.line.consumer());
    }
  }

  /** For after a drain that nothing has hindered. */
  void requireDrained(String consumer) {
    for (Copy copy : copies.values()) {
      if (copy.line.consumer().equals(consumer)) {
        require(copy.removed || copy.aside, "left %s pending", copy);
      }
    }
  }

  /** Throws the first violation, given how many rows the store has left at the end. */
  void verify(long rowsLeft) {
    copies.values().forEach(copy -> require(copy.done || copy.discarded, "lost %s", copy));
    require(rowsLeft == 0, "has %d rows left", rowsLeft);
    if (violation != null) {
      throw new AssertionError(violation);
    }
  }

  @FormatMethod
  private void require(boolean kept, String otherwise, Object... details) {
    if (!kept && violation == null) {
      violation = "The outbox " + otherwise.formatted(details);
    }
  }
}
