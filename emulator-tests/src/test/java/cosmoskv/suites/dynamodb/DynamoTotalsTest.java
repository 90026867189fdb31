package cosmoskv.suites.dynamodb;

import static cosmoskv.suites.admin.Lab.failure;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.DatabaseOptions;
import cosmoskv.Row;
import cosmoskv.Transaction;
import cosmoskv.admin.Admin;
import cosmoskv.insights.Adder;
import cosmoskv.insights.Fill;
import cosmoskv.insights.Selection;
import cosmoskv.insights.SetAside;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.kv.KvAdapters;
import cosmoskv.limits.DynamoDbLimits;
import cosmoskv.schema.Column;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.DatabaseAdapter;
import cosmoskv.sqlite.Sqlite;
import cosmoskv.testkit.ManualEnvironment;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Totals within DynamoDB's limits, which SQLite applies here. */
class DynamoTotalsTest {
  private static final Total HITS = Total.builder("hits").by("path").counter("n").build();
  private static final Schema TOTALS = Totals.schema(1, HITS);
  private static final Schema PAGES =
      Schema.of(
          "pages",
          1,
          Table.builder("pages")
              .columns(Column.integer("id"), Column.string("path"))
              .key("id")
              .build());

  /** With the total's name, it takes a key's 1,024 characters. */
  private static final String LONGEST = "x".repeat(988);

  private final DatabaseOptions options =
      DatabaseOptions.defaults().withEnvironment(new ManualEnvironment(1));
  private final Random random = new Random(1);

  @TempDir Path folder;

  private DatabaseAdapter adapter() {
    return KvAdapters.createKvAdapter(
        Sqlite.store(folder.resolve("small.db"), DynamoDbLimits.LIMITS), options.environment());
  }

  private Database open(Batching batching, Schema... schemas) {
    try (Admin admin = Admin.on(adapter(), options)) {
      admin.migrate(schemas);
    }
    return Database.open(adapter(), options.withBatching(batching), schemas);
  }

  private static void hit(Database db, String path) {
    db.useTransaction(tx -> HITS.in(tx, path).add("n", 1));
  }

  private String noise() {
    byte[] bytes = new byte[600];
    random.nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  static Stream<Batching> modes() {
    return Stream.of(Batching.log(), Batching.memory(), Batching.off());
  }

  @ParameterizedTest
  @MethodSource("modes")
  void aTotalWhoseKeyIsTooLong_failsItsTransaction_andHoldsUpNoOther(Batching batching) {
    try (Database db = open(batching, TOTALS)) {
      hit(db, LONGEST);

      for (String path : List.of(LONGEST + "x", "日".repeat(120))) {
        assertThat(failure(Reason.TOO_LARGE, () -> hit(db, path)))
            .hasMessageContaining("dimension values");
      }

      assertThat(Totals.of(db).merged(Selection.of(HITS)).get("n")).isEqualTo(1);
    }
  }

  @Test
  void suchATotalInTheLogOfABackup_isSetAside() {
    Path source = folder.resolve("large.db");
    Path backup = folder.resolve("backup");
    Sqlite.migrate(source, TOTALS);
    try (Database db = Sqlite.open(source, options.withBatching(Batching.log()), TOTALS);
        Admin from = Sqlite.admin(source);
        Admin to = Admin.on(adapter(), options)) {
      List.of("/", LONGEST + "x", "/").forEach(path -> hit(db, path));
      from.backup(backup);
      to.restore(backup);
    }

    try (Database db = open(Batching.log(), TOTALS)) {
      assertThat(Totals.of(db).get(HITS, "/").get("n")).isEqualTo(2);
      assertThat(Totals.of(db).setAside())
          .map(SetAside::reason)
          .singleElement()
          .asString()
          .contains("dimension values");
    }
  }

  @Test
  void aFillOfSuchATotal_isRefused_andAddsNothing() {
    try (Database db = open(Batching.log(), TOTALS, PAGES)) {
      db.insert("pages", Row.of("id", 1, "path", "/"));
      db.insert("pages", Row.of("id", 2, "path", LONGEST + "x"));
      Fill fill =
          Fill.of(HITS).from("pages", (row, into) -> into.in(row.getString("path")).add("n", 1));

      failure(Reason.TOO_LARGE, () -> Totals.of(db).fill(fill));

      assertThat(Totals.of(db).merged(Selection.of(HITS)).get("n")).isZero();
    }
  }

  @Test
  void memoryMode_flushesInItemsThatFit() {
    try (Database db = open(Batching.memory(), TOTALS)) {
      for (int i = 0; i < 700; i++) {
        hit(db, noise());
      }

      assertThat(Totals.of(db).merged(Selection.of(HITS)).get("n")).isEqualTo(700);
    }
  }

  @Test
  void aTransaction_addsNoMoreThanALogItemHolds() {
    try (Database db = open(Batching.memory(), TOTALS)) {
      Consumer<Transaction> many =
          tx -> IntStream.range(0, 200).forEach(n -> HITS.in(tx, noise()).add("n", 1));

      assertThat(failure(Reason.TOO_LARGE, () -> db.useTransaction(many)))
          .hasMessageContaining("280000 bytes");
    }
  }

  @Tag("long")
  @Test
  void theLargestSketches_areFilled_andFitTheirItem() {
    Total.Builder builder = Total.builder("big").by("path");
    IntStream.range(0, 8).forEach(n -> builder.distinct("d" + n, 0.004));
    Total big = builder.build();
    try (Database db = open(Batching.log(), Totals.schema(1, big), PAGES)) {
      db.insert("pages", Row.of("id", 3, "path", "a"));
      db.insert("pages", Row.of("id", 8, "path", "b"));
      Fill fill =
          Fill.of(big)
              .from(
                  "pages",
                  (row, into) -> {
                    Adder adder = into.in(row.getString("path"));
                    for (int n = 0; n < row.getLong("id") * 100_000; n++) {
                      adder.addDistinct("d" + n / 100_000, row.getString("path") + n);
                    }
                  });

      Totals.of(db).fill(fill);

      assertThat(Totals.of(db).get(big, "b").get("d7")).isBetween(98_000L, 102_000L);
    }
  }
}
