package org.zhpetest.bench;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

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

    final String spoken;

    Verdict(String spoken) {
      this.spoken = spoken;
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
    Change rate = of("rate", Row.Sample::opsPerSecond, before, now, tolerance);
    // In a deeper queue, latency is mostly the wait behind other commands, which the rate shows.
    if (depth == 1) {
      Change latency =
          of("latency", sample -> 1.0 / Math.max(1, sample.medianNanos()), before, now, tolerance);
      boolean worse =
          latency.verdict != Verdict.SAME && latency.verdict.compareTo(rate.verdict) < 0;
      return worse ? latency : rate;
    }
    return rate;
  }

  private static Change of(
      String metric,
      ToDoubleFunction<Row.Sample> speed,
      Row.Figures before,
      Row.Figures now,
      double tolerance) {
    return Statistics.ratio(
            now.runs().stream().mapToDouble(speed).toArray(),
            before.runs().stream().mapToDouble(speed).toArray(),
            RISK)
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
      return verdict.spoken;
    }
    double one = percent(speed.least());
    double other = percent(speed.most());
    String bounds =
        String.format(
            Locale.ROOT, "%+.0f%% to %+.0f%%", Math.min(one, other), Math.max(one, other));
    return String.format(
        Locale.ROOT,
        "%s: %s %+.0f%% (%s)",
        verdict.spoken,
        metric,
        percent(speed.estimate()),
        bounds);
  }

  private double percent(double ratio) {
    return 100 * (("latency".equals(metric) ? 1 / ratio : ratio) - 1);
  }
}
