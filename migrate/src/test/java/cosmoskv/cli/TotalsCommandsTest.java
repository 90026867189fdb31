package cosmoskv.cli;

import static cosmoskv.cli.Shell.json;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Database;
import cosmoskv.Query;
import cosmoskv.Row;
import cosmoskv.StoredRow;
import cosmoskv.cli.Shell.Backend;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TotalsCommandsTest {
  private static final Total HITS =
      Total.builder("hits").by("page").per(Bucket.HOUR).counter("n").distinct("users").build();
  private static final Schema SCHEMA = Totals.schema(1, HITS);

  @TempDir Path directory;

  /** The first event of a partition is compacted at once, so three log items are left. */
  static void record(Shell shell) {
    shell.run("migrate --schema", shell.write("totals.json", SCHEMA.toJson())).succeeds();
    try (Database database = shell.open(SCHEMA)) {
      hit(database, "2029-12-30T08:10:00Z", "/a", "ann");
      hit(database, "2029-12-30T23:59:00Z", "/b=c", "ann");
      hit(database, "2029-12-31T00:00:00Z", "/a", "bob");
      hit(database.partition("other"), "2029-12-31T00:00:00Z", "/z", "zoe");
      hit(database.partition("other"), "2029-12-31T00:00:01Z", "/z", "zoe");
    }
  }

  private static void hit(Database database, String time, String page, String user) {
    database.useTransaction(
        tx -> HITS.in(tx, Instant.parse(time), page).add("n", 1).addDistinct("users", user));
  }

  @ParameterizedTest
  @MethodSource("cosmoskv.cli.Shell#backends")
  void theLogIsShownCompactedAndRead(Backend backend) {
    try (var shell = new Shell(backend, directory)) {
      record(shell);
      assertThat(shell.run("status").out()).contains("Pending log: 3 items");
      shell.run("compact").succeeds().says("Folded 3 log items into 3 totals");
      assertThat(shell.run("status").out()).contains("Pending log: 0 items");

      assertThat(shell.run("totals --total hits --to 2029-12-30").lines())
          .containsExactly(
              json(
                  "{'bucket':'2029-12-30T08:00:00Z','dimensions':{'page':'/a'},'values':{'n':1,'users':1}}"),
              json(
                  "{'bucket':'2029-12-30T23:00:00Z','dimensions':{'page':'/b=c'},'values':{'n':1,'users':1}}"));
      assertThat(shell.run("totals --total hits --partition other").lines())
          .singleElement()
          .asString()
          .contains("/z");
    }
  }

  @Test
  void totalsAreChosenAndMerged() {
    Shell shell = Shell.sqlite(directory);
    record(shell);
    assertThat(shell.run("totals").lines())
        .containsExactly(
            json(
                "{'total':'hits','per':'hour','dimensions':['page'],'measures':{'n':'counter','users':'distinct'}}"));
    assertThat(shell.run("totals --total hits --merge").lines())
        .containsExactly(json("{'dimensions':{},'values':{'n':3,'users':2}}"));
    assertThat(shell.run("totals --total hits --by page --where page=/a").lines())
        .containsExactly(json("{'dimensions':{'page':'/a'},'values':{'n':2,'users':2}}"));
    assertThat(shell.run("totals --total hits --by-bucket --from 2029-12-31T01:00+01:00").lines())
        .containsExactly(
            json("{'bucket':'2029-12-31T00:00:00Z','dimensions':{},'values':{'n':1,'users':1}}"));
    assertThat(shell.run("totals --total hits --where page=/b=c").lines()).hasSize(1);

    shell.run("totals --total hist").exits(1, "'hist'", "[hits]");
    shell.run("totals --total hits --by paeg").exits(1, "'paeg'");
    shell.run("totals --total hits --where page").exits(2, "DIMENSION=VALUE");
    shell.run("totals --total hits --from 2029-12-31T01:00").exits(2, "offset");
    shell.run("totals --merge").exits(2, "--total");
  }

  @ParameterizedTest
  @MethodSource("cosmoskv.cli.Shell#backends")
  void topRanksWhatIsKeptApart(Backend backend) {
    try (var shell = new Shell(backend, directory)) {
      record(shell);
      assertThat(shell.run("totals --total hits --top 5 --measure n").lines())
          .containsExactly(
              json("{'dimensions':{'page':'/a'},'values':{'n':2,'users':2}}"),
              json("{'dimensions':{'page':'/b=c'},'values':{'n':1,'users':1}}"));
      assertThat(
              shell
                  .run("totals --total hits --top 1 --measure users --by page --to 2029-12-30")
                  .lines())
          .containsExactly(json("{'dimensions':{'page':'/a'},'values':{'n':1,'users':1}}"));
      assertThat(
              shell
                  .run("totals --total hits --top 1 --measure n --by-bucket --where page=/b=c")
                  .lines())
          .containsExactly(
              json("{'bucket':'2029-12-30T23:00:00Z','dimensions':{},'values':{'n':1,'users':1}}"));
    }
  }

  @Test
  void aTopThatMakesNoSenseIsRefused() {
    Shell shell = Shell.sqlite(directory);
    record(shell);
    shell.run("totals --total hits --top 3").exits(2, "--measure", "[n, users]");
    shell.run("totals --total hits --top 3 --measure m").exits(1, "'m'", "[n, users]");
    shell.run("totals --total hits --top 0 --measure n").exits(2, "1 or more");
    shell.run("totals --total hits --top many --measure n").exits(2, "--top");
    shell.run("totals --total hits --top 3 --measure n --merge").exits(2, "nothing for --top");
    shell.run("totals --total hits --measure n").exits(2, "needs --top");
    shell.run("totals --top 3").exits(2, "--total");
  }

  @Test
  void datesAndBucketsAreThoseOfTheTotalsZone() {
    Total days =
        Total.builder("days").per(Bucket.DAY, ZoneId.of("Europe/Berlin")).counter("n").build();
    Schema schema = Totals.schema(1, days);
    Shell shell = Shell.sqlite(directory);
    String mistyped = schema.toJson().replace("Berlin", "Berlim");
    assertThat(shell.run("migrate --schema", shell.write("bad.json", mistyped)).err())
        .contains("Europe/Berlim", "unknown");
    shell.run("migrate --schema", shell.write("totals.json", schema.toJson())).succeeds();
    try (Database database = shell.open(schema)) {
      for (String time : List.of("27T22:59", "27T23:00", "28T21:59", "28T22:00")) {
        Instant at = Instant.parse("2027-03-" + time + ":00Z");
        database.useTransaction(tx -> days.in(tx, at).add("n", 1));
      }
    }

    String shortDay =
        json("{'bucket':'2027-03-28T00:00:00+01:00','dimensions':{},'values':{'n':2}}");
    assertThat(shell.run("totals --total days --from 2027-03-28").lines())
        .containsExactly(
            shortDay,
            json("{'bucket':'2027-03-29T00:00:00+02:00','dimensions':{},'values':{'n':1}}"));
    assertThat(shell.run("totals --total days --from 2027-03-28 --to 2027-03-28").lines())
        .containsExactly(shortDay);
    assertThat(shell.run("totals --total days --top 1").lines()).containsExactly(shortDay);
    assertThat(shell.run("totals").out()).contains(json("'per':'day','zone':'Europe/Berlin'"));
  }

  @Test
  void anItemThatCannotBeAppliedIsPrintedUntilItIsDiscarded() {
    Shell shell = Shell.sqlite(directory);
    record(shell);
    try (Database database = shell.open()) {
      StoredRow item = database.stream(Query.of("totals.log")).findFirst().orElseThrow();
      database.update(item, Row.of("data", "damaged"));
    }

    String first = shell.run("compact").succeeds().says("1 item set aside").out().split(",", 2)[0];
    assertThat(shell.run("status").out()).contains("Set aside: 1 item");
    String again = shell.run("compact --retry", first).succeeds().out().split(",", 2)[0];
    shell.run("compact --discard", first).exits(1, first);
    assertThat(shell.run("compact --discard", again).lines()).isEmpty();
  }

  @Test
  void aDatabaseWithoutTotalsSaysSo() {
    Shell shell = Shell.sqlite(directory);
    shell.migrate(Samples.SCHEMA).succeeds();
    shell.run("totals").exits(1, "has no totals");
    shell.run("compact").exits(1, "has no totals");
  }
}
