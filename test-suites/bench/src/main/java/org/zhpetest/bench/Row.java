package org.zhpetest.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.results.Verdict;

/**
 * One workload's result over all runs, as it is stored. Only one that passed has figures.
 *
 * @param baseline how it compares, if there is one
 */
record Row(
    String id,
    Workload workload,
    Verdict status,
    @Nullable String message,
    @Nullable Figures figures,
    @Nullable Change baseline) {
  /**
   * The rates are the median of the runs; the rest is over all of them.
   *
   * @param spread the range of the runs' rates, as a part of their median
   * @param allocatedBytes by the timed loops
   */
  record Figures(
      double opsPerSecond,
      double bytesPerSecond,
      double spread,
      Latency latencyNanos,
      long commands,
      double seconds,
      long allocatedBytes,
      List<Sample> runs) {
    List<Sample> only(Predicate<Sample> wanted) {
      return runs.stream().filter(wanted).toList();
    }
  }

  /** {@code timed} is how many commands the percentiles are of. */
  record Latency(
      long min, long p50, long p90, long p99, long p999, long max, double mean, long timed) {}

  /**
   * One run.
   *
   * @param yardstick the {@link Yardstick}'s speed just after it; 0 in a file that has none
   * @param roundTripNanos between two cores, likewise; 0 on hardware
   */
  record Sample(double opsPerSecond, long medianNanos, double yardstick, long roundTripNanos) {}

  static Row without(Workload workload, Verdict status, String why) {
    return new Row(workload.id(), workload, status, why, null, null);
  }

  static Row of(Workload workload, List<Measurement> runs) {
    Histogram all = Measurement.newHistogram();
    List<Sample> samples = new ArrayList<>();
    for (Measurement run : runs) {
      Histogram latencies = run.latencies();
      all.add(latencies);
      samples.add(
          new Sample(
              run.opsPerSecond(),
              latencies.getValueAtPercentile(50),
              run.yardstick(),
              run.roundTripNanos()));
    }
    double[] rates = runs.stream().mapToDouble(Measurement::opsPerSecond).sorted().toArray();
    double rate = Statistics.median(rates);
    Figures figures =
        new Figures(
            rate,
            rate * workload.bytes(),
            (rates[rates.length - 1] - rates[0]) / rate,
            new Latency(
                all.getMinValue(),
                all.getValueAtPercentile(50),
                all.getValueAtPercentile(90),
                all.getValueAtPercentile(99),
                all.getValueAtPercentile(99.9),
                all.getMaxValue(),
                all.getMean(),
                all.getTotalCount()),
            runs.stream().mapToLong(Measurement::commands).sum(),
            runs.stream().mapToLong(Measurement::nanos).sum() / 1e9,
            runs.stream().mapToLong(Measurement::allocatedBytes).sum(),
            samples);
    return new Row(workload.id(), workload, Verdict.PASSED, null, figures, null);
  }

  /** Whether it was compared with a baseline, and came to such a verdict. */
  boolean changeIs(Predicate<Change.Verdict> which) {
    return baseline != null && which.test(baseline.verdict());
  }

  Row with(Change change) {
    return new Row(id, workload, status, message, figures, change);
  }
}
