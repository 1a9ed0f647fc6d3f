package org.zhpetest.suites.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * What the kernel lost while memory came and went, as shares of that memory. Other programs change
 * the same figure, so there are two measures, and a verdict needs both.
 *
 * @param overall from the first round to the last, which a burst or a drift elsewhere moves too
 * @param typical in the median round, less the drift in an idle time as long, which they do not
 */
record MemoryLoss(double overall, double typical) {
  /** A smaller share is lost in what other programs do to the figure. */
  private static final double LEAK = 0.05;

  /**
   * Repeats {@code round} until {@code bytes} have come and gone. A round gives its bytes, or
   * nothing if it could not get them. That ends the measurement, which is empty if no round ran.
   */
  static Optional<MemoryLoss> measure(
      long bytes, Supplier<OptionalLong> round, LongSupplier available) {
    List<Double> shares = new ArrayList<>();
    long first = available.getAsLong();
    long before = first;
    long churned = 0;
    while (churned < bytes) {
      long start = System.nanoTime();
      OptionalLong taken = round.get();
      if (taken.isEmpty()) {
        break;
      }
      long after = available.getAsLong();
      // Idle for as long as the round took.
      long end = 2 * System.nanoTime() - start;
      while (System.nanoTime() - end < 0) {
        Thread.onSpinWait();
      }
      long later = available.getAsLong();
      shares.add((double) ((before - after) - (after - later)) / taken.getAsLong());
      churned += taken.getAsLong();
      before = later;
    }
    if (shares.isEmpty()) {
      return Optional.empty();
    }
    shares.sort(null);
    return Optional.of(
        new MemoryLoss((double) (first - before) / churned, shares.get(shares.size() / 2)));
  }

  boolean isLeak() {
    return overall >= LEAK && typical >= LEAK;
  }

  boolean isNone() {
    return overall < LEAK && typical < LEAK;
  }
}
