package cosmoskv.benchmarks;

import cosmoskv.spi.Environment;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that a workload moves, so that what falls due does not depend on the machine's speed. */
final class SteppedTime implements Environment {
  private final Environment machine = Environment.system();
  private final long start = machine.millis();
  private final AtomicLong elapsed = new AtomicLong();

  void advance(Duration step) {
    elapsed.addAndGet(step.toNanos());
  }

  @Override
  public long millis() {
    return start + Duration.ofNanos(nanos()).toMillis();
  }

  @Override
  public long nanos() {
    return elapsed.get();
  }

  /** Really waits, since a live account throttles in real time. */
  @Override
  public void sleep(Duration duration) throws InterruptedException {
    machine.sleep(duration);
    advance(duration);
  }

  @Override
  public long random() {
    return machine.random();
  }
}
