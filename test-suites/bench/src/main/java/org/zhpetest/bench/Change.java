package org.zhpetest.bench;

import static org.zhpetest.bench.Statistics.upperQuartile;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.Row.Sample;

/**
 * How a workload compares with the baseline.
 *
 * <p>Whatever else a machine does can only slow a run down, so each side's speed is that of its
 * better runs: their upper quartile.
 *
 * @param metric {@code rate}, or {@code latency} if that fared worse
 * @param speed now over then, so that less than 1 is slower whatever the metric
 */
record Change(Verdict verdict, @Nullable String metric, Statistics.@Nullable Ratio speed) {
  private static final double RISK = 0.01;

  /** The worst comes first. */
  @EnumNaming(EnumNamingStrategies.CamelCaseStrategy.class)
  enum Verdict {
    SLOWER("SLOWER"),
    DOUBTFUL("looks slower, but too noisy to tell"),
    UNCONFIRMED("slower once, but not again"),
    TOO_FEW_RUNS("too few runs to tell"),
    TOO_NOISY("too noisy to tell"),
    SAME("same"),
    FASTER("faster"),
    ABSENT("not in the baseline");

    final String words;

    Verdict(String words) {
      this.words = words;
    }

    boolean isJudged() {
      return this == SLOWER || this == UNCONFIRMED || this == SAME || this == FASTER;
    }

    /** Whether more runs may yet clear it. */
    boolean isSuspect() {
      return this == SLOWER || this == DOUBTFUL || this == TOO_NOISY;
    }
  }

  /** {@code tolerance} is the loss of speed, such as 0.1, up to which nothing counts as slower. */
  static Change between(
      Row.Figures before, Row.Figures now, CoreDistance usual, int depth, double tolerance) {
    Change ofAlike =
        between(before.only(usual::isAlike), now.only(usual::isAlike), depth, tolerance);
    if (ofAlike.verdict != Verdict.TOO_FEW_RUNS) {
      return ofAlike;
    }
    // Runs on cores that are farther apart must not blame, nor those on nearer ones clear.
    Change ofAll = between(before.runs(), now.runs(), depth, tolerance);
    Verdict fair =
        switch (ofAll.verdict) {
          case SLOWER -> now.only(usual::isFarther).isEmpty() ? ofAll.verdict : Verdict.DOUBTFUL;
          case SAME, FASTER ->
              now.only(usual::isNearer).isEmpty() ? ofAll.verdict : Verdict.TOO_NOISY;
          default -> ofAll.verdict;
        };
    return new Change(fair, ofAll.metric, ofAll.speed);
  }

  private static Change between(
      List<Sample> before, List<Sample> now, int depth, double tolerance) {
    if (now.isEmpty()) {
      return new Change(Verdict.TOO_FEW_RUNS, null, null);
    }
    double machine = machineSpeed(before, now, tolerance);
    Change rate =
        of(
            "rate",
            each(before, Sample::opsPerSecond),
            each(now, Sample::opsPerSecond),
            machine,
            tolerance);
    // In a deeper queue, latency is mostly the wait behind other commands, which the rate shows.
    if (depth != 1) {
      return rate;
    }
    ToDoubleFunction<Sample> speed = sample -> 1.0 / Math.max(1, sample.medianNanos());
    Change latency = of("latency", each(before, speed), each(now, speed), machine, tolerance);
    boolean worse = latency.verdict != Verdict.SAME && latency.verdict.compareTo(rate.verdict) < 0;
    return worse ? latency : rate;
  }

  private static double[] each(List<Sample> runs, ToDoubleFunction<Sample> value) {
    return runs.stream().mapToDouble(value).toArray();
  }

  /** Now over then; 1 if that is unknown, or a gain too small to hide a loss. */
  private static double machineSpeed(List<Sample> before, List<Sample> now, double tolerance) {
    double then = upperQuartile(each(before, Sample::yardstick));
    double speed = then > 0 ? upperQuartile(each(now, Sample::yardstick)) / then : 1;
    return speed < 1 || speed > 1 + tolerance ? speed : 1;
  }

  private static Change of(
      String metric, double[] before, double[] now, double machine, double tolerance) {
    Statistics.Ratio typical = Statistics.ratio(now, before, RISK).orElse(null);
    if (typical == null) {
      return new Change(Verdict.TOO_FEW_RUNS, null, null);
    }
    double allowed = 1 - tolerance;
    double speed = upperQuartile(now) / upperQuartile(before);
    Verdict verdict;
    if (speed < allowed) {
      // A busy host costs a workload more than the yardstick, so its slowing counts twice.
      double excused = machine < 1 ? machine * machine : machine;
      double cleared = allowed * upperQuartile(before);
      // One good run may be luck, but a driver that has two can be as fast as it was.
      boolean never = Arrays.stream(now).filter(run -> run >= cleared).count() < 2;
      boolean certain = never && typical.most() < allowed && speed / excused < allowed;
      verdict = certain ? Verdict.SLOWER : Verdict.DOUBTFUL;
    } else if (typical.estimate() < allowed) {
      // A few good runs do not make up for the many that are slower.
      verdict = Verdict.DOUBTFUL;
    } else if (speed / machine < allowed
        || upperQuartile(now) < allowed * allowed * Arrays.stream(before).max().orElseThrow()) {
      // A faster machine, or a baseline that was mostly disturbed, may hide a loss.
      verdict = Verdict.TOO_NOISY;
    } else {
      verdict = typical.least() > 1 && speed > 1 / allowed ? Verdict.FASTER : Verdict.SAME;
    }
    return new Change(
        verdict,
        metric,
        new Statistics.Ratio(
            Math.min(typical.least(), speed), speed, Math.max(typical.most(), speed)));
  }

  /** This change, for a workload whose first runs had come to {@code first}. */
  Change after(Change first) {
    return first.verdict == Verdict.SLOWER && verdict == Verdict.SAME
        ? new Change(Verdict.UNCONFIRMED, metric, speed)
        : this;
  }

  @Override
  public String toString() {
    if (speed == null) {
      return verdict.words;
    }
    double one = percent(speed.least());
    double other = percent(speed.most());
    String bounds = signed(Math.min(one, other)) + " to " + signed(Math.max(one, other));
    return "%s: %s %s (%s)"
        .formatted(verdict.words, metric, signed(percent(speed.estimate())), bounds);
  }

  private static String signed(double percent) {
    return String.format(Locale.ROOT, "%+.0f%%", percent);
  }

  private double percent(double ratio) {
    return 100 * (("latency".equals(metric) ? 1 / ratio : ratio) - 1);
  }
}
