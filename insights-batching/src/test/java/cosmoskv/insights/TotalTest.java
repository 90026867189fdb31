package cosmoskv.insights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TotalTest {
  private static Total.Builder total() {
    return Total.builder("t").counter("n");
  }

  static Stream<Arguments> badDefinition_isRefusedByName() {
    return Stream.of(
        Arguments.of("no measure", Total.builder("t")),
        Arguments.of("'a b' must be a letter", total().by("a b")),
        Arguments.of("'n' is given twice", total().by("n")),
        Arguments.of("'n' is given twice", total().gauge("n")),
        Arguments.of("it has none", total().retention(Duration.ofDays(1))),
        Arguments.of("from zero", total().per(Bucket.DAY).retention(Duration.ofDays(-1))),
        Arguments.of("standard error of 'd'", total().distinct("d", 0.001)),
        Arguments.of("standard error of 'd'", total().distinct("d", Double.NaN)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void badDefinition_isRefusedByName(String message, Total.Builder builder) {
    assertThatThrownBy(builder::build)
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll("Total 't'", message);
  }

  static Stream<Arguments> aSecondCallThatDiffers_isRefused() {
    Duration day = Duration.ofDays(1);
    ZoneId oslo = ZoneId.of("Europe/Oslo");
    return Stream.of(
        twice("by(...) is given twice, as [a] and as [b]", () -> total().by("a").by("b")),
        twice("as [a, b] and as [b, a]", () -> total().by("a", "b").by("b", "a")),
        twice("as [a] and as []", () -> total().by("a").by()),
        twice("as day and as hour", () -> total().per(Bucket.DAY).per(Bucket.HOUR)),
        twice(
            "as day[Europe/Oslo] and as day", () -> total().per(Bucket.DAY, oslo).per(Bucket.DAY)),
        twice("as PT24H and as PT48H", () -> total().retention(day).retention(day.plus(day))),
        twice("'d' is given twice", () -> total().distinct("d").distinct("d", 0.1).build()));
  }

  private static Arguments twice(String message, ThrowingCallable calls) {
    return Arguments.of(message, calls);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void aSecondCallThatDiffers_isRefused(String message, ThrowingCallable calls) {
    assertThatThrownBy(calls)
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.reason()).isEqualTo(Reason.INVALID_SCHEMA))
        .hasMessageContainingAll("Total 't'", message);
  }

  /** A call of the builder, and how a total shows that it took effect. */
  private record Call(String part, Consumer<Total.Builder> make, Predicate<Total> holds) {}

  @Test
  void randomCalls_allHoldOfTheTotal_orTheOneThatDisagreesIsRefused() {
    List<Call> calls = new ArrayList<>();
    for (List<String> names : List.of(List.of("a"), List.of("a", "b"), List.of("b", "a"))) {
      calls.add(
          new Call(
              "by",
              it -> it.by(names.toArray(String[]::new)),
              it -> it.dimensions().equals(names)));
    }
    for (Bucket span : List.of(Bucket.DAY, Bucket.WEEK)) {
      for (ZoneId zone : List.of(ZoneOffset.UTC, ZoneId.of("Europe/Oslo"))) {
        calls.add(
            new Call(
                "per",
                it -> it.per(span, zone),
                it -> it.bucket().orElseThrow() == span && it.zone().equals(zone)));
      }
    }
    for (Duration kept : List.of(Duration.ZERO, Duration.ofDays(1))) {
      calls.add(
          new Call(
              "retention",
              it -> it.retention(kept),
              it -> it.retention().orElseThrow().equals(kept)));
    }
    var random = new SplittableRandom(1);
    for (int i = 0; i < 100; i++) {
      Total.Builder builder = total();
      List<Call> taken = new ArrayList<>();
      while (taken.stream().noneMatch(call -> call.part().equals("per")) || random.nextInt(4) > 0) {
        Call call = calls.get(random.nextInt(calls.size()));
        if (taken.stream().anyMatch(it -> it.part().equals(call.part()) && !it.equals(call))) {
          assertThatThrownBy(() -> call.make().accept(builder))
              .hasMessageContaining(call.part() + "(...) is given twice");
        } else {
          call.make().accept(builder);
          taken.add(call);
        }
      }
      Total total = builder.build();
      assertThat(taken).as("%s", total).allMatch(call -> call.holds().test(total));
    }
  }

  @Test
  void aSecondCallThatAgrees_changesNothing() {
    Total.Builder builder = total().by().by("a").per(Bucket.DAY).retention(Duration.ofDays(1));
    Total once = builder.build();

    builder.by("a").per(Bucket.DAY, ZoneId.of("UTC")).retention(Duration.ofHours(24));

    assertThat(builder.build()).isEqualTo(once);
  }

  @ParameterizedTest
  @CsvSource({
    "MINUTE, 2026-03-02T10:15:59.999999999Z, 2026-03-02T10:15:00Z",
    "HOUR, 2026-03-02T10:00:00Z, 2026-03-02T10:00:00Z",
    "DAY, 1969-12-31T23:59:59.9999Z, 1969-12-31T00:00:00Z"
  })
  void bucket_startsAtOrBeforeItsTimes(Bucket bucket, Instant time, Instant start) {
    assertThat(new Timeline(bucket, ZoneOffset.UTC).labelOf(time)).isEqualTo(start.toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({"0.1, 6", "0.01, 13", "0.004, 16"})
  void standardError_choosesTheSmallestSketch(double error, int precision) {
    Total total = total().distinct("d", error).build();

    assertThat(total.precisionOf(total.measure("d"))).isEqualTo(precision);
  }
}
