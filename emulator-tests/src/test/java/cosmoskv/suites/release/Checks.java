package cosmoskv.suites.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import cosmoskv.DatabaseException;
import cosmoskv.DatabaseException.Reason;
import cosmoskv.admin.CheckReport;
import java.time.Instant;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The assertions that the samples of every format share. */
public final class Checks {
  private Checks() {}

  public static void assertFails(Reason reason, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  public static void assertSound(Site site) {
    site.administer(
        admin -> {
          CheckReport report = admin.check();
          assertThat(report.findings()).isEmpty();
          assertThat(report.sound()).isTrue();
          assertThat(report.rows()).isPositive();
        });
  }

  public static void assertEnds(Site site, Instant end, Supplier<Boolean> present) {
    site.clock().setTime(end.minusMillis(1));
    assertThat(present.get()).as("present just before %s", end).isTrue();
    site.clock().setTime(end);
    assertThat(present.get()).as("present at %s", end).isFalse();
  }
}
