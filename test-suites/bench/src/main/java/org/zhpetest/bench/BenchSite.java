package org.zhpetest.bench;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Where the runs of a benchmark take place. */
public abstract class BenchSite implements AutoCloseable {
  /** The report's target. */
  abstract String name();

  abstract String description();

  /** A new JVM's first use of the native libraries is slow, and no fault of the driver's. */
  Duration startUp() {
    return Duration.ofSeconds(30);
  }

  /**
   * Starts a run, whose last event is {@link RunEvent.Ended} or {@link RunEvent.Aborted}.
   *
   * @return its JVM, unless it is this one
   */
  abstract Optional<ForkedRun> start(BenchPlan plan, Consumer<RunEvent> listener);

  @Override
  public void close() {}
}
