package cosmoskv.benchmarks;

import static cosmoskv.schema.Column.integer;
import static cosmoskv.schema.Column.string;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.Key;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Measure;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The event workload: its rows and totals, and how one system records them. */
interface Insights {
  int INSTALLS = 1000;

  /** The time between compactions that both systems are set to. */
  Duration WINDOW = Batching.log().window();

  /**
   * Lets time pass. Then reads the install, inserts the event, updates the install and adds to the
   * totals, at once. Then compacts, if the system holds that to be due.
   */
  void record(Duration after, Event event);

  /** Folds in whatever is still logged. */
  void compact();

  /** The stored count of all events. */
  long events();

  /** An event, with three plain indexes and one on its two versions. */
  record Event(
      String id,
      String install,
      String type,
      String platform,
      String channel,
      List<String> versions,
      long at,
      String detail)
      implements Values {
    static final String TABLE = "events";

    static Event of(Data data, int n) {
      int install = data.pick(n, INSTALLS);
      int version = data.pick(n + 1L, 3);
      return new Event(
          data.id("e", n),
          data.id("i", install),
          List.of("checked", "updated", "recovered").get(n % 3),
          install % 2 == 0 ? "ios" : "android",
          install % 5 == 0 ? "beta" : "stable",
          List.of("1." + version, "1." + (version + 1)),
          Data.EPOCH + n,
          data.text(n, 410));
    }

    String version() {
      return versions.get(1);
    }

    @Override
    public String table() {
      return TABLE;
    }

    @Override
    public Object[] pairs() {
      return new Object[] {
        "id",
        id,
        "install",
        install,
        "type",
        type,
        "platform",
        platform,
        "channel",
        channel,
        "versions",
        versions,
        "at",
        at,
        "detail",
        detail
      };
    }
  }

  /** An install's latest state, with one index. */
  record Install(String id, String version, long seenAt, String device) implements Values {
    static final String TABLE = "installs";

    static Install of(Data data, int n) {
      return new Install(data.id("i", n), "1.0", Data.EPOCH - 1, data.text(n, 520));
    }

    @Override
    public String table() {
      return TABLE;
    }

    @Override
    public Object[] pairs() {
      return new Object[] {"id", id, "version", version, "seenAt", seenAt, "device", device};
    }
  }

  /** A total by day with one dimension and one measure, and an event's value of the dimension. */
  record Metric(Total total, Function<Event, String> dimension) {
    static final String MEASURE = "n";

    static final List<Metric> ALL =
        List.of(
            new Metric(start("events").counter(MEASURE).build(), event -> "all"),
            new Metric(start("byType").counter(MEASURE).build(), Event::type),
            new Metric(start("byPlatform").counter(MEASURE).build(), Event::platform),
            new Metric(start("byChannel").counter(MEASURE).build(), Event::channel),
            new Metric(start("byVersion").counter(MEASURE).build(), Event::version),
            new Metric(
                start("fromVersion").counter(MEASURE).build(), event -> event.versions().get(0)),
            new Metric(start("onVersion").gauge(MEASURE).build(), Event::version),
            new Metric(start("active").distinct(MEASURE).build(), event -> "all"),
            new Metric(start("activeByPlatform").distinct(MEASURE).build(), Event::platform));

    private static Total.Builder start(String name) {
      return Total.builder(name).by("value").per(Bucket.DAY);
    }

    boolean isDistinct() {
      return total.measures().get(0).kind() == Measure.Kind.DISTINCT;
    }
  }

  static Schema tables() {
    Table events =
        Table.builder(Event.TABLE)
            .columns(
                string("id"),
                string("install"),
                string("type"),
                string("platform"),
                string("channel"),
                string("versions").list(),
                integer("at"),
                string("detail"))
            .key("id")
            .indexes(
                Schemas.plain("byInstall", "install", "at"),
                Schemas.plain("byType", "type", "at"),
                Schemas.plain("byChannel", "channel", "at"),
                Index.on("byVersion", "versions").sortedBy("at"))
            .build();
    Table installs =
        Table.builder(Install.TABLE)
            .columns(string("id"), string("version"), integer("seenAt"), string("device"))
            .key("id")
            .indexes(Schemas.plain("byVersion", "version", "seenAt"))
            .build();
    return Schema.of("insights", 1, events, installs);
  }

  static Schema totals() {
    return Totals.schema(1, Metric.ALL.stream().map(Metric::total).toArray(Total[]::new));
  }

  /** On Cosmos KV, whose own upkeep follows {@code time}. */
  record Library(Database db, SteppedTime time) implements Insights {
    @Override
    public void record(Duration after, Event event) {
      time.advance(after);
      db.useTransaction(
          tx -> {
            StoredRow install = tx.require(Install.TABLE, Key.of(event.install()));
            tx.insert(Event.TABLE, Row.of(event.pairs()));
            tx.update(
                Install.TABLE,
                install.key(),
                Row.of("version", event.version(), "seenAt", event.at()));
            for (Metric metric : Metric.ALL) {
              var adder =
                  metric
                      .total()
                      .in(tx, Instant.ofEpochMilli(event.at()), metric.dimension().apply(event));
              if (metric.isDistinct()) {
                adder.addDistinct(Metric.MEASURE, event.install());
              } else {
                adder.add(Metric.MEASURE, 1);
              }
            }
          });
    }

    @Override
    public void compact() {
      Totals.of(db).compact();
    }

    @Override
    public long events() {
      return Totals.of(db)
          .get(Metric.ALL.get(0).total(), Instant.ofEpochMilli(Data.EPOCH), "all")
          .get(Metric.MEASURE);
    }
  }
}
