package org.zhpetest.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.RunEvent.Unmeasured;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.harness.results.Verdict;

/** Repeated runs of some workloads, and what they came to. */
final class Series {
  private final Benchmark benchmark;
  private final Map<Workload, List<Measurement>> measurements = new LinkedHashMap<>();
  private final Map<Workload, Unmeasured> unmeasured = new LinkedHashMap<>();
  private @Nullable Conditions conditions;

  Series(Benchmark benchmark) {
    this.benchmark = benchmark;
    List<Workload> workloads = benchmark.plan().workloads();
    workloads.forEach(each -> measurements.put(each, new ArrayList<>()));
    measure(workloads, benchmark.runs());
  }

  /** Adds runs, and stops after one in which something failed: no figure can make up for that. */
  void measure(List<Workload> workloads, int runs) {
    List<Workload> left = new ArrayList<>(workloads);
    for (int run = 1; run <= runs && !left.isEmpty() && !hasFailed(); run++) {
      benchmark.notes().accept("Run " + run + " of " + runs);
      runOnce(benchmark.plan().only(List.copyOf(left)));
      left.removeIf(unmeasured::containsKey);
    }
  }

  void dropLastRunIf(Workload workload, Predicate<Measurement> unwanted) {
    List<Measurement> runs = requireNonNull(measurements.get(workload));
    if (!hasFailed() && unwanted.test(runs.get(runs.size() - 1))) {
      runs.remove(runs.size() - 1);
    }
  }

  Conditions conditions() {
    if (conditions == null) {
      throw new NoTargetException(
          "the run ended before it found its target"
              + unmeasured.values().stream().map(each -> ": " + each.why()).collect(joining()));
    }
    return conditions;
  }

  List<Row> rows() {
    return measurements.keySet().stream().map(this::row).toList();
  }

  Row row(Workload workload) {
    List<Measurement> runs = requireNonNull(measurements.get(workload));
    Unmeasured missing = unmeasured.get(workload);
    if (missing != null) {
      return Row.without(workload, missing.state(), missing.why());
    }
    return runs.isEmpty()
        ? Row.without(workload, Verdict.NOT_RUN, "the run ended before it")
        : Row.of(workload, runs);
  }

  boolean hasFailed() {
    return unmeasured.values().stream().anyMatch(each -> each.state() == Verdict.FAILED);
  }

  private void runOnce(BenchPlan plan) {
    BlockingQueue<RunEvent> events = new LinkedBlockingQueue<>();
    try (ForkedRun fork = benchmark.site().start(plan, events::add).orElse(null)) {
      follow(events, plan.workloads().get(0));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for a run", e);
    }
  }

  /** Takes a run's events until it ends or hangs. */
  private void follow(BlockingQueue<RunEvent> events, Workload current)
      throws InterruptedException {
    boolean reachedDriver = false;
    long silentSeconds = 0;
    while (true) {
      Duration startUp = reachedDriver ? Duration.ZERO : benchmark.site().startUp();
      Duration timeout = benchmark.watchdog().plus(startUp).plusSeconds(silentSeconds);
      RunEvent event = events.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      silentSeconds = event instanceof RunEvent.Heartbeat beat ? beat.silentSeconds() : 0;
      if (event == null && !reachedDriver) {
        throw new NoTargetException(
            "the JVM of a run did not start within " + Text.seconds(timeout));
      } else if (event == null) {
        String hung = "The run hung: no sign of life for " + Text.seconds(timeout);
        Unmeasured failure = Unmeasured.failed(hung + ". Is a request stuck in the driver?");
        unmeasured.merge(current, failure, Unmeasured::and);
        return;
      } else if (event instanceof RunEvent.Ended) {
        return;
      } else if (event instanceof RunEvent.Aborted aborted && hasFailed()) {
        benchmark.notes().accept("The run then ended: " + aborted.why());
        return;
      } else if (event instanceof RunEvent.Aborted aborted) {
        throw aborted.badInput()
            ? new BadInputException(aborted.why())
            : new NoTargetException(aborted.why());
      } else if (event instanceof RunEvent.Note note) {
        benchmark.notes().accept(note.text());
      } else if (event instanceof Conditions found) {
        conditions = found;
        reachedDriver = true;
      } else if (event instanceof RunEvent.Began began) {
        current = began.workload();
      } else if (event instanceof Measurement measurement) {
        requireNonNull(measurements.get(current)).add(measurement);
      } else if (event instanceof Unmeasured missing) {
        unmeasured.merge(current, missing, Unmeasured::and);
      }
    }
  }
}
