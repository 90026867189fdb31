package cosmoskv.suites.release;

import cosmoskv.insights.Adder;
import cosmoskv.insights.Bucket;
import cosmoskv.insights.Total;
import cosmoskv.insights.Totals;
import cosmoskv.schema.Schema;
import java.time.Duration;

/**
 * The application's totals. Version 2, which is in force in the samples, drops the total {@code
 * clicks} and the measure {@code bytes}. Version 3 lengthens the retention of {@code visits}.
 */
final class Usage {
  static final Total VISITS = visits(30).build();
  static final Total VISITS_WITH_BYTES = visits(30).counter("bytes").build();
  static final Total LONGER_VISITS = visits(90).build();
  static final Total PLANS = Total.builder("plans").by("plan").gauge("members").build();
  static final Total LOAD = Total.builder("load").per(Bucket.HOUR).counter("calls").build();
  static final Total QUEUE =
      Total.builder("queue").by("name").per(Bucket.MINUTE).gauge("waiting").build();
  static final Total CLICKS = Total.builder("clicks").by("button").counter("count").build();

  static final Schema PREVIOUS = Totals.schema(1, VISITS_WITH_BYTES, PLANS, LOAD, QUEUE, CLICKS);
  static final Schema CURRENT = Totals.schema(2, VISITS, PLANS, LOAD, QUEUE);
  static final Schema NEXT = Totals.schema(3, LONGER_VISITS, PLANS, LOAD, QUEUE);

  private Usage() {}

  private static Total.Builder visits(int days) {
    return Total.builder("visits")
        .by("page", "country")
        .per(Bucket.DAY)
        .retention(Duration.ofDays(days))
        .counter("count")
        .distinct("users")
        .distinct("devices", 0.05);
  }

  /** Adds one visit by each of the users from {@code first} to {@code last}. */
  static Adder visit(Adder visits, int first, int last) {
    for (int user = first; user <= last; user++) {
      visits
          .add("count", 1)
          .addDistinct("users", "user-" + user)
          .addDistinct("devices", "gerät-" + user);
    }
    return visits;
  }
}
