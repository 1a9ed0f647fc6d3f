package org.zhpetest.bench;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.Row.Sample;

/**
 * How a workload compares with the baseline.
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

    boolean looksSlower() {
      return this == SLOWER || this == DOUBTFUL;
    }
  }

  /** {@code tolerance} is the loss of speed, such as 0.1, up to which nothing counts as slower. */
  static Change between(Row.Figures before, Row.Figures now, int depth, double tolerance) {
    Change rate =
        of("rate", before.each(Sample::opsPerSecond), now.each(Sample::opsPerSecond), tolerance);
    // In a deeper queue, latency is mostly the wait behind other commands, which the rate shows.
    if (depth != 1) {
      return rate;
    }
    ToDoubleFunction<Sample> speed = sample -> 1.0 / Math.max(1, sample.medianNanos());
    Change latency = of("latency", before.each(speed), now.each(speed), tolerance);
    boolean worse = latency.verdict != Verdict.SAME && latency.verdict.compareTo(rate.verdict) < 0;
    return worse ? latency : rate;
  }

  private static Change of(String metric, double[] before, double[] now, double tolerance) {
    return Statistics.ratio(now, before, RISK)
        .map(ratio -> new Change(judge(ratio, tolerance), metric, ratio))
        .orElse(new Change(Verdict.TOO_FEW_RUNS, null, null));
  }

  private static Verdict judge(Statistics.Ratio speed, double tolerance) {
    double allowed = 1 - tolerance;
    if (speed.estimate() < allowed) {
      return speed.most() < 1 ? Verdict.SLOWER : Verdict.DOUBTFUL;
    } else if (speed.least() > 1 && speed.estimate() > 1 / allowed) {
      return Verdict.FASTER;
    }
    return speed.least() < allowed * allowed ? Verdict.TOO_NOISY : Verdict.SAME;
  }

  /** What is left of a change that looked slower, after a second set of runs. */
  Change checkedBy(Change again) {
    if (!again.verdict.isJudged()) {
      return again;
    }
    return again.verdict == Verdict.SLOWER ? this : new Change(Verdict.UNCONFIRMED, metric, speed);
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
