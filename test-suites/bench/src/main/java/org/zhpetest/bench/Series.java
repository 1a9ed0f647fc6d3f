package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.BadInputException;

/** Repeated runs of one plan, and what they came to. */
public final class Series {
  /** A new JVM's first use of the native libraries is slow, and no fault of the driver's. */
  private static final Duration START_UP = Duration.ofSeconds(30);

  private final BenchPlan plan;
  private final Launcher launcher;
  private final Duration watchdog;
  private final Consumer<String> notes;
  private final Map<Workload, List<Measurement>> measurements = new LinkedHashMap<>();
  private final Map<Workload, RunEvent.Unmeasured> unmeasured = new LinkedHashMap<>();
  private @Nullable Conditions setting;

  public Series(BenchPlan plan, Launcher launcher, Duration watchdog, Consumer<String> notes) {
    this.plan = plan;
    this.launcher = launcher;
    this.watchdog = watchdog;
    this.notes = notes;
  }

  /** Stops after a run in which something failed, since no figure can make up for that. */
  public Series run(int runs) {
    for (int run = 1; run <= runs && !hasFailed(); run++) {
      List<Workload> left =
          plan.workloads().stream().filter(each -> !unmeasured.containsKey(each)).toList();
      if (!left.isEmpty()) {
        notes.accept("Run " + run + " of " + runs);
        runOnce(left);
      }
    }
    return this;
  }

  public Conditions setting() {
    if (setting == null) {
      throw new NoTargetException(
          "the run ended before it found its target"
              + unmeasured.values().stream().map(each -> ": " + each.why()).collect(joining()));
    }
    return setting;
  }

  public List<Row> rows() {
    return plan.workloads().stream().map(this::row).toList();
  }

  private Row row(Workload workload) {
    RunEvent.Unmeasured trouble = unmeasured.get(workload);
    List<Measurement> runs = measurements.get(workload);
    if (trouble != null) {
      return Row.without(workload, trouble.state(), trouble.why());
    }
    return runs == null
        ? Row.without(workload, Row.State.NOT_RUN, "the run ended before it")
        : Row.of(workload, runs);
  }

  private boolean hasFailed() {
    return unmeasured.values().stream().anyMatch(each -> each.state() == Row.State.FAILED);
  }

  private void runOnce(List<Workload> workloads) {
    BlockingQueue<RunEvent> events = new LinkedBlockingQueue<>();
    launcher.start(plan.only(workloads), events::add);
    Workload current = workloads.get(0);
    Duration patience = watchdog.plus(START_UP);
    boolean reachedDriver = false;
    while (true) {
      RunEvent event = next(events, patience);
      if (event == null && !reachedDriver) {
        throw new NoTargetException(
            "the JVM of a run did not start within " + Text.seconds(patience));
      } else if (event == null) {
        fail(
            current,
            "The run hung: no sign of life for "
                + Text.seconds(patience)
                + ". Is a request stuck in the driver?");
        return;
      }
      reachedDriver |= event instanceof RunEvent.Found;
      patience =
          watchdog
              .plus(reachedDriver ? Duration.ZERO : START_UP)
              .plusSeconds(event instanceof RunEvent.Beat beat ? beat.silentSeconds() : 0);
      if (event instanceof RunEvent.Ended) {
        return;
      } else if (event instanceof RunEvent.Refused refused) {
        if (hasFailed()) {
          notes.accept("The run then ended: " + refused.why());
          return;
        }
        throw refused.badInput()
            ? new BadInputException(refused.why())
            : new NoTargetException(refused.why());
      } else if (event instanceof RunEvent.Note note) {
        notes.accept(note.text());
      } else if (event instanceof RunEvent.Found found) {
        setting = found.setting();
      } else if (event instanceof RunEvent.Began began) {
        current = began.workload();
      } else if (event instanceof RunEvent.Measured measured) {
        measurements
            .computeIfAbsent(current, each -> new ArrayList<>())
            .add(measured.measurement());
      } else if (event instanceof RunEvent.Unmeasured trouble) {
        note(current, trouble);
      }
    }
  }

  private void fail(Workload workload, String why) {
    note(workload, new RunEvent.Unmeasured(Row.State.FAILED, why));
  }

  private void note(Workload workload, RunEvent.Unmeasured trouble) {
    unmeasured.merge(
        workload,
        trouble,
        (first, second) ->
            new RunEvent.Unmeasured(
                first.state() == Row.State.FAILED ? first.state() : second.state(),
                first.why() + "\n" + second.why()));
  }

  private static @Nullable RunEvent next(BlockingQueue<RunEvent> events, Duration patience) {
    try {
      return events.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for a run", e);
    }
  }
}
