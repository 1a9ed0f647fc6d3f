package org.zhpetest.bench;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Measures a plan at a site.
 *
 * @param runs how often
 * @param watchdog how long a run may make no progress
 */
public record Benchmark(
    BenchPlan plan, BenchSite site, int runs, Duration watchdog, Consumer<String> notes) {
  public Report run(Optional<Baseline> baseline) {
    int count = plan.workloads().size();
    String what = count + (count == 1 ? " workload" : " workloads");
    notes.accept("Measuring " + what + " on " + site.name() + ": " + site.description());
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Series series = new Series(this, plan.workloads());
    Conditions found = series.conditions();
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
    return baseline.map(earlier -> earlier.judge(measured, this::measureAgain)).orElse(measured);
  }

  private List<Row> measureAgain(List<Workload> suspects) {
    notes.accept(
        "Measuring again what looks slower: " + suspects.size() + " of " + plan.workloads().size());
    return new Series(this, suspects).rows();
  }
}
