package org.zhpetest.bench;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.zhpetest.api.os.Deadline;

/**
 * Measures a plan at a site.
 *
 * @param runs how often
 * @param recheck for how long disturbed workloads, or a baseline's suspects, are measured on. The
 *     suspects always get five more runs.
 * @param watchdog how long a run may make no progress
 */
public record Benchmark(
    BenchPlan plan,
    BenchSite site,
    int runs,
    Duration recheck,
    Duration watchdog,
    Consumer<String> notes) {
  private static final int MORE_RUNS = 5;

  public Report run(Optional<Baseline> baseline) {
    int count = plan.workloads().size();
    String what = count + (count == 1 ? " workload" : " workloads");
    notes.accept("Measuring " + what + " on " + site.name() + ": " + site.description());
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Series series = new Series(this);
    Conditions found = series.conditions();
    if (baseline.isEmpty()) {
      makeUpForDisturbedRuns(series);
    }
    Report measured =
        new Report(
            Report.FORMAT,
            Report.KIND,
            site.name(),
            site.description(),
            found.simulated(),
            start.toString(),
            found.conditions(),
            found.subject(),
            series.rows(),
            null);
    return baseline.map(earlier -> earlier.judge(measured, measuringOn(series))).orElse(measured);
  }

  /** These results may become a baseline, which can judge nothing without enough like runs. */
  private void makeUpForDisturbedRuns(Series series) {
    Deadline end = Deadline.after(recheck);
    for (int total = runs; !recheck.isZero() && !series.hasFailed(); total++) {
      CoreDistance usual = CoreDistance.ofAll(series.rows());
      List<Workload> disturbed = usual.shortOfRuns(series.rows(), runs);
      if (disturbed.isEmpty()) {
        return;
      } else if (total == Baseline.MAX_RUNS || end.remainingNanos() == 0) {
        notes.accept(
            "The machine did not calm down. As a baseline, this may leave "
                + disturbed.size()
                + " of "
                + plan.workloads().size()
                + " workloads unjudged.");
        return;
      }
      measureAgain(series, "what the machine has disturbed", disturbed, 1);
      // Or a long disturbance would outvote the good runs.
      disturbed.forEach(
          each -> series.dropLastRunIf(each, run -> usual.isFarther(run.roundTripNanos())));
    }
  }

  private void measureAgain(Series series, String what, List<Workload> some, int more) {
    notes.accept("Measuring again " + what + ": " + some.size() + " of " + plan.workloads().size());
    series.measure(some, more);
  }

  private Function<List<Workload>, List<Row>> measuringOn(Series series) {
    Deadline end = Deadline.after(recheck);
    AtomicInteger total = new AtomicInteger(runs);
    return suspects -> {
      int more = Math.min(MORE_RUNS, Baseline.MAX_RUNS - total.get());
      if (more == 0 || (total.getAndAdd(more) > runs && end.remainingNanos() == 0)) {
        return List.of();
      }
      measureAgain(series, "what may be slower", suspects, more);
      return suspects.stream().map(series::row).toList();
    };
  }
}
