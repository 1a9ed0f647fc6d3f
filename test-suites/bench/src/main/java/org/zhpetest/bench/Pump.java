package org.zhpetest.bench;

import java.time.Duration;
import java.util.Optional;

/** One queue's share of the timed loop. It keeps the queue full of one command. */
interface Pump {
  long LONGEST_LATENCY_NANOS = Duration.ofHours(1).toNanos();

  /** How many commands may run between {@link #prepare} and {@link #verify}. */
  long longestBurst();

  /** Resets whatever the commands of a burst change. */
  void prepare(long commands);

  /** Runs on the submitting thread, just before the clock starts. */
  default void wake(Duration timeout) {}

  /**
   * Takes the completions that are there, fills the queue again, and returns how many it took. It
   * allocates nothing.
   */
  int pump();

  /** Judges the statuses and the data of a burst that has ended. */
  void verify(long commands, Duration timeout);

  /** The state of the queue, if it still waits for a completion. */
  Optional<String> dump();
}
