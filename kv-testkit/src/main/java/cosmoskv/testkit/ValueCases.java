package cosmoskv.testkit;

import static cosmoskv.schema.Column.MAX_COUNTER;
import static cosmoskv.testkit.Client.inserting;
import static cosmoskv.testkit.Client.patching;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import cosmoskv.Json;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.schema.Column;
import cosmoskv.schema.ColumnType;
import cosmoskv.schema.Index;
import cosmoskv.schema.Table;
import cosmoskv.spi.TableLayout;
import cosmoskv.spi.WriteResult.Cause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A row reads back as it was written, by key and from an index. */
final class ValueCases extends Topic {
  ValueCases(Subject subject) {
    super(subject);
  }

  /** Each value survives alone and in a list, and a patch of another column leaves it alone. */
  private void assertExact(ColumnType type, Object... values) {
    TableLayout table =
        define(
            table("values")
                .columns(
                    Column.integer("n"),
                    Column.bool("seen"),
                    Column.of("one", type).orNull(),
                    Column.of("many", type).list().orNull())
                .key("n")
                .indexes(plain(Index.on("bySeen", "seen"))));
    List<Row> rows = new ArrayList<>();
    for (Object value : values) {
      rows.add(Row.of("n", rows.size(), "seen", false, "one", value));
    }
    rows.add(Row.of("n", rows.size(), "seen", false, "many", List.of(values)));
    rows.add(Row.of("n", rows.size(), "seen", false, "many", List.of()));
    db.insertAll(table, rows);
    List<StoredRow> read =
        db.getAll(table, rows.stream().map(table.table()::keyOf).toList()).stream()
            .map(Optional::orElseThrow)
            .toList();
    assertThat(read).isEqualTo(rows);

    db.commit(read.stream().map(row -> patching(table, row, "seen", true)).toList());
    assertThat(db.query(table, "bySeen", true))
        .isEqualTo(rows.stream().map(row -> row.with("seen", true)).toList());
  }

  @Case
  void textKeepsEveryCharacter() {
    assertExact(
        ColumnType.STRING,
        "",
        " ",
        "a\0b",
        "\"'\\/\n\t\u007f\u2028\uffff",
        "é",
        "e\u0301",
        "😀",
        "null",
        "12",
        "[]",
        "2024-01-01T00:00:00.123456789+05:30");
  }

  @Case
  void integersKeepAllTheirBits() {
    assertExact(
        ColumnType.INTEGER,
        0L,
        -1L,
        MAX_COUNTER,
        MAX_COUNTER + 2,
        -MAX_COUNTER - 2,
        769308320146468865L,
        Long.MIN_VALUE,
        Long.MAX_VALUE);
  }

  @Case
  void numbersKeepAllTheirBits() {
    assertExact(
        ColumnType.NUMBER,
        0.0,
        -0.0,
        1.0,
        0.1,
        3.224598188088982e76,
        1e22,
        0x1p53,
        Double.MIN_VALUE,
        -Double.MAX_VALUE);
  }

  @Case
  void booleansStayBooleans() {
    assertExact(ColumnType.BOOLEAN, true, false);
  }

  @Case
  void jsonKeepsItsOrderAndDigits() {
    assertExact(
        ColumnType.JSON,
        new Json("43769.30"),
        new Json("{\"z\":1.0,\"a\":[769308320146468865,1e400,-0.0,{}],\"10\":null,\"2\":\"é\"}"),
        new Json("\"text\""),
        new Json("[]"),
        new Json("null"));
  }

  @Case
  void onlyNullLeavesAnIndex() {
    TableLayout table =
        define(
            table("empty")
                .columns(
                    Column.string("id"),
                    Column.string("text").orNull(),
                    Column.integer("n").orNull(),
                    Column.bool("flag").orNull())
                .key("id")
                .indexes(
                    plain(Index.on("text", "text")),
                    plain(Index.on("n", "n")),
                    plain(Index.on("flag", "flag"))));
    db.insertAll(
        table,
        List.of(
            Row.of("id", "", "text", "", "n", 0, "flag", false),
            Row.of("id", "space", "text", " "),
            Row.of("id", "null")));

    assertThat(ids(db.query(table, "text", ""))).containsExactly("");
    assertThat(ids(db.query(table, "text", " "))).containsExactly("space");
    assertThat(ids(db.query(table, "n", 0))).containsExactly("");
    assertThat(ids(db.query(table, "flag", false))).containsExactly("");
  }

  @Case
  void namesThatBackendsReserveAreOrdinaryColumns() {
    List<String> names =
        List.of("_etag", "_ts", "pk", "sk", "partition", "row", "value", "_v", "a.b", "a\"b'");
    Table.Builder builder =
        table("select \"*\" /?#é")
            .columns(Column.string("id"), Column.integer("ttl"), Column.counter("a/b~c"))
            .key("id")
            .indexes(plain(Index.on("order by", "pk").sortedBy("ttl")));
    Row row = Row.of("id", "a/b\\?#", "ttl", 5, "a/b~c", 1);
    for (String name : names) {
      builder.columns(Column.string(name));
      row = row.with(name, "my " + name);
    }
    TableLayout table = define(builder);
    db.insertAll(table, List.of(row));
    db.commit(adding(table, row.getString("id"), "a/b~c", 1));
    passTime(Duration.ofDays(3));

    assertThat(db.query(table, "order by", "my pk"))
        .map(Topic::values)
        .containsExactly(row.with("a/b~c", 2));
  }

  @Case
  void keysThatLookAlikeAreDifferentRows() {
    TableLayout table =
        define(table("pairs").columns(Column.string("p"), Column.string("q")).key("p", "q"));
    List<Row> rows =
        Stream.of(
                "a:b|c",
                "a|b:c",
                "a#b|c",
                "a|b#c",
                "aB_x|",
                "ab_x|",
                "|ab_x",
                "a b|",
                "a$20b|",
                "é|",
                "e\u0301|",
                "?|")
            .map(pair -> pair.split("\\|", -1))
            .map(pair -> Row.of("p", pair[0], "q", pair[1]))
            .toList();
    db.insertAll(table, rows);

    assertThat(db.all(table)).map(Topic::values).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Case
  void integerKeysPastTheDoublesAreDifferentRows() {
    TableLayout table = define(table("big").columns(Column.integer("n")).key("n"));
    db.insert(table, "n", 1L << 53);
    assertThat(db.find(table, (1L << 53) + 1)).isEmpty();

    db.insert(table, "n", (1L << 53) + 1);
    assertThat(db.all(table))
        .map(row -> row.getLong("n"))
        .containsExactly(1L << 53, (1L << 53) + 1);
  }

  @Case
  void bothZeroesAreOneKeyAndKeepTheirSign() {
    TableLayout table = define(table("zero").columns(Column.number("x")).key("x"));
    db.insert(table, "x", -0.0);

    assertThat(db.write(inserting(table, "x", 0.0))).isEqualTo(failed(0, Cause.KEY_TAKEN));
    assertThat(db.get(table, 0.0).get("x")).isEqualTo(-0.0);
  }

  @Case
  void longestKeysThatDifferAtTheEndStayApart() {
    // Each byte may take three characters, in an entry that holds two such values.
    assumeTrue(
        db.adapter().limits().keyLength() > 7 * Table.MAX_KEY_BYTES,
        "The backend declares shorter keys");
    String stem = "é".repeat(Table.MAX_KEY_BYTES / 2 - 1) + "x";
    List<String> ids = List.of(stem + "a", stem + "b", stem + "c");
    db.insertAll(
        users(),
        Lists.reverse(ids).stream()
            .map(id -> Row.of("id", id, "email", id, "team", stem, "age", 1))
            .toList());

    assertThat(ids(db.all(users()))).isEqualTo(ids);
    assertThat(ids(db.query(users(), "byTeam", stem))).isEqualTo(ids);
  }
}
