package org.zhpetest.runner.goals;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** How every figure is taken: a warm-up, then the median of repetitions that take turns. */
record Method(int repetitions, Duration length) {
  private static final int WARM_UPS = 15;

  /** Works for about the given time, and returns a figure. */
  interface Trial extends ToDoubleFunction<Duration> {}

  /**
   * Two medians, and the median and quartiles of the ratios of neighbouring repetitions, which a
   * change in the machine's speed disturbs least.
   */
  record Pair(double ours, double theirs, double ratio, double low, double high) {}

  /** For trials that take about a second, however short they are asked to be. */
  Method fewer() {
    return atMost(5);
  }

  Method atMost(int most) {
    return new Method(Math.min(repetitions, most), length);
  }

  Pair compare(Trial ours, Trial theirs) {
    warmUp(ours);
    warmUp(theirs);
    return inTurns(ours, theirs);
  }

  /** With no warm-up. Theirs is the very first. */
  Pair inTurns(Trial ours, Trial theirs) {
    double[] our = new double[repetitions];
    double[] their = new double[repetitions];
    for (int i = 0; i < repetitions; i++) {
      // Each goes first in turn, so that a drift favours neither.
      if (i % 2 == 1) {
        our[i] = ours.applyAsDouble(length);
      }
      their[i] = theirs.applyAsDouble(length);
      if (i % 2 == 0) {
        our[i] = ours.applyAsDouble(length);
      }
    }
    return pair(our, their);
  }

  /** Of repetitions that have taken turns. */
  static Pair pair(double[] our, double[] their) {
    double[] ratios = IntStream.range(0, our.length).mapToDouble(i -> our[i] / their[i]).toArray();
    return new Pair(
        quartile(our, 2),
        quartile(their, 2),
        quartile(ratios, 2),
        quartile(ratios, 1),
        quartile(ratios, 3));
  }

  double median(Trial trial) {
    warmUp(trial);
    return quartile(
        IntStream.range(0, repetitions).mapToDouble(i -> trial.applyAsDouble(length)).toArray(), 2);
  }

  private void warmUp(Trial trial) {
    long end = System.nanoTime() + WARM_UPS * length.toNanos();
    do {
      double unused = trial.applyAsDouble(length.dividedBy(3));
    } while (System.nanoTime() - end < 0);
  }

  private static double quartile(double[] values, int nth) {
    return Arrays.stream(values).sorted().toArray()[values.length * nth / 4];
  }

  /** Nanoseconds for one call. */
  static Trial timePerCall(Runnable work) {
    return length -> {
      long start = System.nanoTime();
      long calls = 0;
      long spent;
      do {
        work.run();
        calls++;
        spent = System.nanoTime() - start;
      } while (spent < length.toNanos());
      return (double) spent / calls;
    };
  }

  static Trial bytesPerSecond(long bytesPerCall, Runnable work) {
    return length -> bytesPerCall * 1e9 / timePerCall(work).applyAsDouble(length);
  }
}
