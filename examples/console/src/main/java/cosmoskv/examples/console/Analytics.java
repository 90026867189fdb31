package cosmoskv.examples.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Key;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Transaction;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Selection;
import cosmoskv.insights.SetAside;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Records requests, once for each {@code seq}, and reports on them from totals.
 *
 * <p>In log mode and without batching, a request's row and its totals commit together. In memory
 * mode a crash can leave rows whose totals were never flushed. Those rows are therefore numbered as
 * they are recorded, and a total counts them. Flushes keep their order, so the rows from that count
 * on are exactly the ones to count again. This needs a run in memory mode to be the only one.
 */
final class Analytics {
  private static final String TABLE = "requests";

  private static final Total TRAFFIC =
      Total.builder("traffic")
          .by("status")
          .per(Bucket.DAY)
          .counter("events")
          .counter("bytes")
          .build();
  private static final Total VISITORS =
      Total.builder("visitors").per(Bucket.DAY).counter("events").distinct("clients").build();
  private static final Total FLUSHED = Total.builder("flushed").counter("rows").build();

  private static final Schema REQUESTS =
      Schema.of(
          "accessLog",
          1,
          Table.builder(TABLE)
              .columns(
                  Column.integer("seq"),
                  Column.integer("at"),
                  Column.string("client"),
                  Column.string("method"),
                  Column.string("path"),
                  Column.integer("status"),
                  Column.integer("bytes").orNull(),
                  Column.integer("held").orNull())
              .key("seq")
              .indexes(Index.on("byHeld").sortedBy("held"))
              .build());

  private final Database db;
  private final Totals totals;
  private final boolean inMemory;
  private long nextHeld;

  /** Counts what an earlier run has left uncounted. */
  Analytics(Database db) {
    this.db = db;
    totals = Totals.of(db);
    inMemory = db.options().batching().orElse(Batching.off()).mode() == Batching.Mode.MEMORY;
    recover();
  }

  static Schema[] schemas() {
    return new Schema[] {REQUESTS, Totals.schema(1, TRAFFIC, VISITORS, FLUSHED)};
  }

  private void recover() {
    nextHeld = totals.get(FLUSHED).get("rows");
    db.stream(Query.of(TABLE, "byHeld").from(nextHeld))
        .forEach(
            request -> {
              db.useTransaction(tx -> count(tx, request));
              nextHeld++;
            });
  }

  /** Records those of the requests that are new, each in a transaction of its own. */
  void record(List<Row> requests) {
    List<Key> keys = requests.stream().map(request -> Key.of(request.getLong("seq"))).toList();
    Set<Key> known = new HashSet<>();
    db.getAll(TABLE, keys).forEach(row -> row.map(StoredRow::key).ifPresent(known::add));
    for (int i = 0; i < keys.size(); i++) {
      if (known.add(keys.get(i))) {
        insert(inMemory ? requests.get(i).with("held", nextHeld) : requests.get(i));
      }
    }
  }

  private void insert(Row request) {
    try {
      db.useTransaction(
          tx -> {
            tx.insert(TABLE, request);
            count(tx, request);
          });
      nextHeld += inMemory ? 1 : 0;
    } catch (DatabaseException e) {
      if (e.reason() != Reason.ALREADY_EXISTS) {
        throw e;
      } else if (inMemory) {
        // The last write of a run that crashed has landed late.
        recover();
      }
    }
  }

  private static void count(Transaction tx, Row request) {
    Instant at = Instant.ofEpochMilli(request.getLong("at"));
    TRAFFIC
        .in(tx, at, Long.toString(request.getLong("status")))
        .add("events", 1)
        .add("bytes", request.get("bytes") instanceof Long bytes ? bytes : 0);
    VISITORS.in(tx, at).add("events", 1).addDistinct("clients", request.getString("client"));
    if (request.get("held") != null) {
      FLUSHED.in(tx).add("rows", 1);
    }
  }

  JsonNode report() {
    Tally traffic = totals.merged(Selection.of(TRAFFIC));
    List<SetAside> aside = totals.setAside();
    if (!aside.isEmpty()) {
      SetAside item = aside.get(0);
      throw new DatabaseException(
          Reason.CONDITION_FAILED,
          "The totals lack log item " + item.id() + ", which was set aside. " + item.reason());
    }
    ObjectNode report =
        new ObjectMapper()
            .createObjectNode()
            .put("events", traffic.get("events"))
            .put("distinctClients", totals.merged(Selection.of(VISITORS)).get("clients"))
            .put("bytes", traffic.get("bytes"));
    ObjectNode byStatus = report.putObject("byStatus");
    for (Tally status : totals.mergedBy(Selection.of(TRAFFIC), "status")) {
      byStatus.put(status.dimension("status"), status.get("events"));
    }
    ObjectNode byDay = report.putObject("byDay");
    for (Tally day : totals.range(Selection.of(VISITORS))) {
      byDay
          .putObject(LocalDate.ofInstant(day.bucket().orElseThrow(), ZoneOffset.UTC).toString())
          .put("events", day.get("events"))
          .put("distinctClients", day.get("clients"));
    }
    return report;
  }
}
