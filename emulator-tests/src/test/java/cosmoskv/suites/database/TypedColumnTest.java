package cosmoskv.suites.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.Key;
import cosmoskv.Page;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.Write;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Schema;
import cosmoskv.schema.Table;
import cosmoskv.spi.KeyValueStore;
import cosmoskv.suites.backend.Backend;
import cosmoskv.testkit.ManualEnvironment;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Decimals, times and case-blind text in the row layer, on every backend. */
class TypedColumnTest {
  private static final Table PRICES =
      Table.builder("prices")
          .columns(
              Column.of("price", ColumnType.DECIMAL),
              Column.of("at", ColumnType.INSTANT).orNull(),
              Column.of("lasts", ColumnType.DURATION).orNull(),
              Column.oneOf("state", "OPEN", "SHIPPED").withDefault("OPEN"),
              Column.string("name").orNull())
          .key("price")
          .retention("at", Duration.ofDays(36_500))
          .indexes(
              Index.on("byTime").sortedBy("at").inlined(),
              Index.uniqueOn("byName", "name").ignoringCase(),
              Index.on("names").sortedBy("name").ignoringCase())
          .build();
  private static final Schema SCHEMA = Schema.of("app", 1, PRICES);

  private final DatabaseOptions options =
      DatabaseOptions.defaults().withEnvironment(new ManualEnvironment(1));

  private static List<String> column(Database db, Query query, String name) {
    List<String> values = new ArrayList<>();
    for (Optional<Query> next = Optional.of(query.limit(1)); next.isPresent(); ) {
      Page page = db.page(next.get());
      page.rows().forEach(row -> values.add(row.getString(name)));
      next = page.next();
    }
    return values;
  }

  @ParameterizedTest
  @EnumSource
  void valuesAreGivenAsPeopleWriteThem_andRankedByValue(Backend backend) {
    try (Database db = backend.open(options, Schema.parse(SCHEMA.toJson()))) {
      db.insert(
          "prices", Row.of("price", "100", "at", "2021-01-03 01:00+01:00", "lasts", "PT1M30S"));
      db.insert(
          "prices",
          Row.of("price", new BigDecimal("20.0"), "at", Instant.parse("2021-01-03T00:00:00.5Z")));
      StoredRow three = db.insert("prices", Row.of("price", 3));

      assertThat(column(db, Query.of("prices").from(20), "price")).containsExactly("20.0", "100");
      assertThat(column(db, Query.of("prices", "byTime").to("2021-01-03T00:00:00Z"), "price"))
          .containsExactly("100");
      assertThat(db.require("prices", Key.of("1E2")).get("lasts", Duration.class)).hasSeconds(90);
      assertThat(db.update("prices", three.key(), Row.of("price", "3.00")).asMap())
          .containsEntry("price", "3.00")
          .containsEntry("state", "OPEN");
      assertThatThrownBy(() -> db.insert("prices", Row.of("price", "20.00")))
          .hasMessageContaining("already exists");
    }
  }

  @ParameterizedTest
  @EnumSource
  void caseBlindIndexes_keepWhatWasTyped(Backend backend) {
    try (Database db = backend.open(options, SCHEMA)) {
      List<String> names = List.of("apple", "Straße", "Zebra", "zoo", "ΟΔΟΣ");
      names.forEach(
          name -> db.insert("prices", Row.of("price", -names.indexOf(name), "name", name)));

      assertThat(column(db, Query.of("prices", "names"), "name")).isEqualTo(names);
      assertThat(column(db, Query.of("prices", "names").beginsWith("Z"), "name"))
          .containsExactly("Zebra", "zoo");
      assertThat(db.lookup("prices", "byName", Key.of("STRASSE")).orElseThrow().get("name"))
          .isEqualTo("Straße");
      assertThatThrownBy(() -> db.insert("prices", Row.of("price", 1, "name", "οδος")))
          .hasMessageContaining("'byName'");
      assertThat(db.update("prices", Key.of(0), Row.of("name", "APPLE")).get("name"))
          .isEqualTo("APPLE");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lasts|1e1000000|expected duration",
        "lasts|1e-1000000000|expected duration",
        "state|Shipped|[OPEN, SHIPPED]",
        "at|2021-01-03|2021-01-03T00:00:00Z",
        "at|2021-02-30T00:00:00.000000000Z|expected instant",
        "price|1,5|expected decimal"
      })
  void textThatItsTypeCannotHold_isRefused(String column, String text, String words) {
    Database db = Memory.open(SCHEMA);

    assertThatThrownBy(() -> db.insert("prices", Row.of("price", 1).with(column, text)))
        .hasMessageContainingAll("column '" + column + "'", words);
  }

  @Test
  void aLiveUniqueIndex_turnsCaseBlind_onceItsDuplicatesAreGone() {
    Function<Index, Table> users =
        index ->
            Table.builder("users")
                .columns(Column.integer("id"), Column.string("email"))
                .key("id")
                .indexes(index)
                .build();
    Index exact = Index.uniqueOn("byEmail", "email");
    KeyValueStore store = Memory.store();
    Database old = Memory.open(store, options, Schema.of("app", 1, users.apply(exact)));
    old.write(
        Write.insert("users", Row.of("id", 1, "email", "É@x")),
        Write.insert("users", Row.of("id", 2, "email", "é@X")));
    Schema blind = Schema.of("app", 2, users.apply(exact.ignoringCase()));
    assertThatThrownBy(() -> Memory.open(store, options, blind))
        .hasMessageContaining("Rows [1] and [2]");
    old.delete("users", Key.of(2));

    assertThat(Memory.open(store, options, blind).lookup("users", "byEmail", Key.of("é@x")))
        .isPresent();

    assertThat(old.lookup("users", "byEmail", Key.of("É@x"))).isPresent();
    assertThatThrownBy(() -> old.insert("users", Row.of("id", 2, "email", "é@X")))
        .hasMessageContaining("'byEmail'");
  }
}
