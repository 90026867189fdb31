package cosmoskv.examples.console;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.Write;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Column;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small shop: its products, a week of made-up orders, their totals, and what those cost. */
public final class Demo {

  private static final int BAR = 30;
  private static final Instant MONDAY = Instant.parse("2026-03-02T00:00:00Z");
  private static final int[] ORDERS_BY_DAY = {31, 36, 34, 42, 58, 71, 28};
  private static final List<String> COUNTRIES = List.of("DE", "FR", "JP", "US");

  private static final List<Row> PRODUCTS =
      List.of(
          product("assam", "tea", "Assam, second flush", 890),
          product("sencha", "tea", "Sencha", 1_150),
          product("rooibos", "tea", "Rooibos", 540),
          product("oolong", "tea", "Roasted oolong", 1_620),
          product("pot", "kit", "Clay pot", 3_400),
          product("sieve", "kit", "Steel sieve", 450));

  private static final Schema SHOP =
      Schema.of(
          "shop",
          1,
          Table.builder("products")
              .columns(
                  Column.string("id"),
                  Column.string("category"),
                  Column.string("name"),
                  Column.integer("cents"))
              .key("id")
              .indexes(Index.on("byPrice", "category").sortedBy("cents"))
              .build(),
          Table.builder("orders")
              .columns(Column.integer("id"), Column.string("buyer"), Column.string("product"))
              .key("id")
              .build());

  private static final Total SALES = sums("sales").per(Bucket.DAY).distinct("buyers").build();
  private static final Total BY_COUNTRY = sums("byCountry").by("country").per(Bucket.DAY).build();
  private static final Total BY_PRODUCT = sums("byProduct").by("product").build();
  private static final Total BY_CATEGORY = sums("byCategory").by("category").build();
  private static final Total EVER = sums("ever").distinct("buyers").build();
  private static final Schema TOTALS =
      Totals.schema(1, SALES, BY_COUNTRY, BY_PRODUCT, BY_CATEGORY, EVER);

  private final PrintStream out;

  private Demo(PrintStream out) {
    this.out = out;
  }

  /** Runs on the database that the one argument names: {@code sqlite:FILE} or {@code cosmos}. */
  public static void main(String[] args) {
    try {
      run(args.length == 1 ? args[0] : "", System.getenv(), System.out);
    } catch (DatabaseException e) {
      System.err.println("demo: " + e.getMessage());
      System.exit(1);
    }
  }

  static void run(String database, Map<String, String> variables, PrintStream out) {
    Target target = Target.of(database, "cosmos-kv-demo", variables);
    target.migrate(SHOP, TOTALS);
    var demo = new Demo(out);
    demo.line("Migrated schemas 'shop' and 'totals' on %s", database);
    Map<Batching.Mode, Long> writes = new LinkedHashMap<>();
    for (Batching.Mode mode : List.of(Batching.Mode.OFF, Batching.Mode.LOG, Batching.Mode.MEMORY)) {
      try (Database db = target.open(mode, SHOP, TOTALS)) {
        Database shop = db.partition("demo-" + mode);
        db.dropPartition(shop.partitionName());
        shop.write(PRODUCTS.stream().map(row -> Write.insert("products", row)).toList());
        writes.put(mode, shop.costOf(() -> sell(shop)).itemsWritten());
        if (mode == Batching.Mode.LOG) {
          demo.printProducts(shop);
          demo.printDays(Totals.of(shop));
        }
      }
    }
    demo.printWrites(writes);
  }

  private static Row product(String id, String category, String name, long cents) {
    return Row.of("id", id, "category", category, "name", name, "cents", cents);
  }

  private static Total.Builder sums(String name) {
    return Total.builder(name).counter("orders").counter("cents");
  }

  private static void sell(Database shop) {
    var random = new Random(7);
    int id = 0;
    for (int day = 0; day < ORDERS_BY_DAY.length; day++) {
      Instant at = MONDAY.plus(Duration.ofDays(day));
      for (int i = 0; i < ORDERS_BY_DAY[day]; i++) {
        Row product = PRODUCTS.get(random.nextInt(PRODUCTS.size()));
        int number = random.nextInt(120);
        String buyer = "buyer-" + number;
        Row order = Row.of("id", ++id, "buyer", buyer, "product", product.get("id"));
        shop.useTransaction(
            tx -> {
              tx.insert("orders", order);
              Stream.of(
                      SALES.in(tx, at).addDistinct("buyers", buyer),
                      EVER.in(tx).addDistinct("buyers", buyer),
                      BY_COUNTRY.in(tx, at, COUNTRIES.get(number % COUNTRIES.size())),
                      BY_PRODUCT.in(tx, product.getString("id")),
                      BY_CATEGORY.in(tx, product.getString("category")))
                  .forEach(total -> total.add("orders", 1).add("cents", product.getLong("cents")));
            });
      }
    }
    Totals.of(shop).compact();
  }

  private void printProducts(Database shop) {
    line("%nLoaded %d products. Teas from the cheapest up, through an index:%n", PRODUCTS.size());
    shop.stream(Query.of("products", "byPrice", "tea"))
        .forEach(row -> line("  %-22s %6s", row.getString("name"), money(row.getLong("cents"))));
  }

  private void printDays(Totals totals) {
    List<Tally> days = totals.range(Selection.of(SALES));
    long most = days.stream().mapToLong(day -> day.get("orders")).max().orElse(1);
    line(
        "%nRecorded %d made-up orders, each adding to 5 totals. By day:%n",
        IntStream.of(ORDERS_BY_DAY).sum());
    line("  %-10s %7s %7s %9s", "day", "orders", "buyers", "sales");
    for (Tally day : days) {
      LocalDate date = LocalDate.ofInstant(day.bucket().orElseThrow(), ZoneOffset.UTC);
      line("%s  %s", columns(date.toString(), day), bar(day.get("orders"), most));
    }
    line("%s  (each buyer once)", columns("the week", totals.merged(Selection.of(SALES))));
  }

  private static String columns(String label, Tally tally) {
    return String.format(
        Locale.ROOT,
        "  %-10s %7d %7d %9s",
        label,
        tally.get("orders"),
        tally.get("buyers"),
        money(tally.get("cents")));
  }

  private void printWrites(Map<Batching.Mode, Long> writes) {
    long unbatched = requireNonNull(writes.get(Batching.Mode.OFF));
    line("%nItem writes for the same orders, with compaction and its deletes:%n");
    line("  %-10s %7s %7s", "batching", "writes", "saved");
    writes.forEach(
        (mode, count) ->
            line(
                "  %-10s %7d %6d%%  %s",
                mode.name().toLowerCase(Locale.ROOT),
                count,
                100 * (unbatched - count) / unbatched,
                bar(count, unbatched)));
  }

  private static String money(long cents) {
    return BigDecimal.valueOf(cents, 2).toPlainString();
  }

  private static String bar(long amount, long most) {
    return "#".repeat(Math.toIntExact(BAR * amount / most));
  }

  @FormatMethod
  private void line(String format, Object... values) {
    out.println(String.format(Locale.ROOT, format, values));
  }
}
