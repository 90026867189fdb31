package cosmoskv.suites.totals;

import static com.google.common.collect.Comparators.max;
import static com.google.common.collect.Comparators.min;
import static cosmoskv.suites.totals.Shop.NOW;
import static cosmoskv.suites.totals.Shop.SALES;
import static cosmoskv.suites.totals.Shop.STATES;
import static cosmoskv.suites.totals.Shop.assertFails;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.Batching;
import cosmoskv.Database;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.Row;
import cosmoskv.insights.Adder;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Fill;
import cosmoskv.insights.Selection;
import cosmoskv.insights.Tally;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.memory.Memory;
import cosmoskv.schema.Schema;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** No call overwrites or ignores an earlier one: they combine, or the later one is refused. */
class ChainedCallsTest {
  private static final List<String> DIMENSIONS = List.of("a", "b");
  private static final Instant MIDDLE = Instant.parse("2010-11-07T02:30:00Z");

  private record Event(Instant at, List<String> values, long amount) {}

  /** A selection, the events that its words choose, and its tightest times. */
  private record Choice(
      Selection selection, List<Event> events, String words, Instant from, Instant to) {
    Choice and(Selection narrower, Predicate<Event> test, String more) {
      return new Choice(narrower, events.stream().filter(test).toList(), words + more, from, to);
    }

    /**
     * Finds the buckets of a stretch of time by trying its ends, and each minute near the change.
     */
    Choice between(Total total, Instant start, Instant end, Selection narrower, String more) {
      Instant low = min(start, end);
      Instant high = max(start, end);
      TreeSet<LocalDateTime> buckets =
          Stream.concat(
                  Stream.of(low, high),
                  IntStream.range(-90, 90).mapToObj(n -> MIDDLE.plusSeconds(60L * n)))
              .filter(time -> !time.isBefore(low) && !time.isAfter(high))
              .map(time -> bucketOf(total, time))
              .collect(toCollection(TreeSet::new));
      boolean any = !start.isAfter(end) || buckets.size() == 1;
      Predicate<Event> test =
          event ->
              any
                  && !bucketOf(total, event.at()).isBefore(buckets.first())
                  && !bucketOf(total, event.at()).isAfter(buckets.last());
      return new Choice(selection, events, words, start, end).and(narrower, test, more);
    }
  }

  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @CsvSource({
    ", Z, 1",
    "MINUTE, Z, 600",
    "HOUR, Z, 100000",
    "DAY, America/St_Johns, 300000",
    "DAY, America/St_Johns, 4000",
    "WEEK, America/St_Johns, 3000000",
    "MONTH, Asia/Kathmandu, 10000000"
  })
  void randomConditions_chooseWhatAFilteredListHas(Bucket span, ZoneId zone, long seconds) {
    Total.Builder builder = Total.builder("t").by("a", "b").counter("n");
    Total total = (span == null ? builder : builder.per(span, zone)).build();
    try (Database db = Memory.open(Totals.schema(1, total))) {
      List<Event> events = new ArrayList<>();
      for (int i = 0; i < 60; i++) {
        var event =
            new Event(time(seconds), List.of(value(), value()), random.nextLong(1, 1 << 30));
        String[] values = event.values().toArray(String[]::new);
        events.add(event);
        db.useTransaction(
            tx ->
                (span == null ? total.in(tx, values) : total.in(tx, event.at(), values))
                    .add("n", event.amount()));
      }

      int empty = 0;
      for (int i = 0; i < 150; i++) {
        var choice = new Choice(Selection.of(total), events, total.toString(), Instant.EPOCH, NOW);
        for (int calls = random.nextInt(6); calls > 0; calls--) {
          choice = narrowed(total, choice, seconds);
        }
        assertChosen(Totals.of(db), total, choice);
        empty += choice.events().isEmpty() ? 1 : 0;
      }
      assertThat(empty).isBetween(10, 110);
    }
  }

  private Instant time(long seconds) {
    return MIDDLE.plusSeconds(random.nextInt(8) == 0 ? 0 : random.nextLong(-seconds, seconds));
  }

  private String value() {
    return List.of("x", "xy", "").get(random.nextInt(3));
  }

  private Choice narrowed(Total total, Choice choice, long seconds) {
    Selection selection = choice.selection();
    int kind = total.bucket().isEmpty() ? 0 : random.nextInt(6);
    if (kind < 2) {
      int position = random.nextInt(2);
      String value = value();
      return choice.and(
          selection.where(DIMENSIONS.get(position), value),
          event -> event.values().get(position).equals(value),
          ".where(" + DIMENSIONS.get(position) + ", " + value + ")");
    }
    Instant time = time(seconds);
    LocalDate date = LocalDate.ofInstant(time, total.zone());
    return switch (kind) {
      case 2 ->
          choice.between(
              total,
              max(choice.from(), time),
              choice.to(),
              selection.from(time),
              ".from(" + time + ")");
      case 3 ->
          choice.between(
              total,
              choice.from(),
              min(choice.to(), time),
              selection.to(time),
              ".to(" + time + ")");
      case 4 ->
          choice.and(
              selection.from(date),
              event -> !bucketOf(total, event.at()).isBefore(floor(total, date.atStartOfDay())),
              ".from(" + date + ")");
      default ->
          choice.and(
              selection.to(date),
              event -> !bucketOf(total, event.at()).isAfter(date.atTime(LocalTime.MAX)),
              ".to(" + date + ")");
    };
  }

  private static LocalDateTime bucketOf(Total total, Instant time) {
    return total.bucket().isEmpty()
        ? LocalDateTime.MIN
        : floor(total, LocalDateTime.ofInstant(time, total.zone()));
  }

  private static LocalDateTime floor(Total total, LocalDateTime local) {
    return switch (total.bucket().orElseThrow()) {
      case MINUTE -> local.truncatedTo(ChronoUnit.MINUTES);
      case HOUR -> local.truncatedTo(ChronoUnit.HOURS);
      case DAY -> local.toLocalDate().atStartOfDay();
      case WEEK -> local.toLocalDate().with(DayOfWeek.MONDAY).atStartOfDay();
      case MONTH -> local.toLocalDate().withDayOfMonth(1).atStartOfDay();
    };
  }

  private static void assertChosen(Totals totals, Total total, Choice choice) {
    Map<List<Object>, Long> each = new HashMap<>();
    Map<String, Long> byB = new HashMap<>();
    for (Event event : choice.events()) {
      each.merge(List.of(bucketOf(total, event.at()), event.values()), event.amount(), Long::sum);
      byB.merge(event.values().get(1), event.amount(), Long::sum);
    }
    Selection selection = choice.selection();

    assertThat(totals.range(selection))
        .as(choice.words())
        .map(tally -> Map.entry(placeOf(total, tally), tally.get("n")))
        .containsExactlyInAnyOrderElementsOf(each.entrySet());
    assertThat(totals.streamBy(selection, "b"))
        .as(choice.words())
        .map(tally -> Map.entry(tally.dimension("b"), tally.get("n")))
        .containsExactlyInAnyOrderElementsOf(byB.entrySet());
    assertThat(totals.merged(selection).get("n"))
        .as(choice.words())
        .isEqualTo(choice.events().stream().mapToLong(Event::amount).sum());
    assertThat(totals.topByBucket(selection, 3, "n", "a", "b"))
        .as(choice.words())
        .map(tally -> tally.get("n"))
        .isEqualTo(each.values().stream().sorted(Comparator.reverseOrder()).limit(3).toList());
  }

  private static List<Object> placeOf(Total total, Tally tally) {
    return List.of(
        bucketOf(total, tally.bucket().orElse(MIDDLE)), List.copyOf(tally.dimensions().values()));
  }

  @ParameterizedTest
  @EnumSource
  void additions_addUp_andNoneIsTakenAfterTheBody(Batching.Mode mode) {
    Shop.Client client = new Shop().client(Shop.batching(mode));

    Adder open =
        client
            .db()
            .transaction(
                tx -> {
                  SALES.in(tx, NOW, "de", "web").add("cents", 1).add("cents", 20);
                  SALES.in(tx, NOW, "de", "web").add("cents", 300);
                  SALES
                      .in(tx, NOW, "de", "web")
                      .addDistinct("buyers", "a")
                      .addDistinct("buyers", "b");
                  return STATES
                      .in(tx, "open")
                      .add("orders", 5)
                      .moveTo("orders", "paid")
                      .moveTo("orders", "paid")
                      .moveTo("orders", "open");
                });

    assertFails(Reason.CLOSED, "transaction", () -> open.add("orders", 1));
    assertThat(client.sales().values())
        .isEqualTo(Map.of("orders", 0L, "cents", 321L, "buyers", 2L));
    assertThat(client.totals().range(Selection.of(STATES)))
        .map(tally -> tally.dimension("state") + " " + tally.get("orders"))
        .containsExactly("open 3", "paid 2");
  }

  @Test
  void randomFills_addEveryRule_toTheMeasuresThatEveryOnlyNames() {
    List<String> all = List.of("x", "y", "z");
    Total total = Total.builder("t").counter("x").counter("y").counter("z").build();
    int refusals = 0;
    for (int i = 0; i < 30; i++) {
      Fill fill = Fill.of(total);
      List<String> chosen = all;
      long sum = 0;
      for (int calls = random.nextInt(1, 5); calls > 0; calls--) {
        long amount = random.nextLong(1, 1_000);
        sum += amount;
        fill = fill.from("orders", (row, into) -> all.forEach(name -> into.in().add(name, amount)));
        String[] names =
            random.ints(random.nextInt(1, 5), 0, 3).mapToObj(all::get).toArray(String[]::new);
        if (chosen.containsAll(List.of(names))) {
          fill = fill.only(names);
          chosen = List.of(names);
        } else {
          Fill before = fill;
          assertFails(Reason.INVALID_VALUE, "an earlier only(...) left", () -> before.only(names));
          refusals++;
        }
      }
      try (Database db = Memory.open(Shop.ORDERS, Totals.schema(1, total))) {
        db.insert("orders", Row.of("id", "o1"));
        Totals.of(db).fill(fill);
        for (String name : all) {
          assertThat(Totals.of(db).get(total).get(name)).isEqualTo(chosen.contains(name) ? sum : 0);
        }
      }
    }
    assertThat(refusals).isPositive();
  }

  @Test
  void twoTotalsOfOneName_andTwoSchemasOfTotals_areRefused() {
    Total other = Total.builder("states").counter("n").build();
    Schema[] two = {Totals.schema(1, SALES), Totals.schema(1, STATES)};
    var shop = new Shop();

    assertFails(Reason.INVALID_SCHEMA, "given twice", () -> Totals.schema(1, STATES, other));
    assertFails(Reason.INVALID_SCHEMA, "'totals'", () -> Shop.empty().migrate(two));
    assertFails(
        Reason.INVALID_SCHEMA,
        "'totals'",
        () -> shop.client(Batching.off(), shop.environment, two));
  }
}
