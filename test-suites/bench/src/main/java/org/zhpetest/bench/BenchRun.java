package org.zhpetest.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Shortage;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Outage;
import org.zhpetest.core.target.Target;
import org.zhpetest.guest.executor.GuestTarget;
import org.zhpetest.harness.TestScope;
import org.zhpetest.harness.guard.KernelGuard;
import org.zhpetest.harness.guard.KernelState;
import org.zhpetest.harness.peer.PeerException;
import org.zhpetest.harness.puppet.Puppet;
import org.zhpetest.harness.report.Failures;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.Finding;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.trace.DeadlineExceeded;
import org.zhpetest.harness.vm.GuestNodes;

/** One run of every workload of a plan, in this JVM. */
final class BenchRun {
  private static final long BEAT_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long FOR_EVER_SECONDS = Duration.ofDays(365).toSeconds();
  private static final long FIRST_BOOT_SECONDS = 600;
  private static final int MOST_TIMEOUTS = 3;

  private final BenchPlan plan;
  private final Consumer<RunEvent> listener;
  private long lastBeat = System.nanoTime();
  private int timeouts;

  private BenchRun(BenchPlan plan, Consumer<RunEvent> listener) {
    this.plan = plan;
    this.listener = listener;
  }

  /** The last event is always {@link RunEvent.Ended} or {@link RunEvent.Refused}. */
  static void run(BenchPlan plan, Consumer<RunEvent> listener) {
    try {
      new BenchRun(plan, listener).measureAll();
      listener.accept(new RunEvent.Ended());
    } catch (BadInputException | NoTargetException | PeerException | Puppet.Gone e) {
      listener.accept(
          new RunEvent.Refused(e instanceof BadInputException, String.valueOf(e.getMessage())));
    } catch (Exception | Error e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      listener.accept(
          new RunEvent.Refused(
              false,
              Failures.sentence(e)
                  .orElse(
                      "stopped by an error of its own, with no verdict on the driver:\n" + trace)));
    }
  }

  private void measureAll() throws Exception {
    Target target = plan.resolve();
    if (!(target instanceof GuestTarget vm)) {
      measureOn(target);
      return;
    }
    Duration limit = TestScope.callTimeout(plan.timing().timeout());
    // The first start builds the companion module and boots the kernel.
    listener.accept(new RunEvent.Beat(FIRST_BOOT_SECONDS));
    try (GuestNodes nodes = new GuestNodes(vm, limit, limit)) {
      if (plan.far().nextNode()) {
        nodes.bootAll();
      }
      try {
        measureOn(nodes);
      } catch (RuntimeException e) {
        if (nodes.whyCrashed().isEmpty()) {
          throw e;
        }
        reportFaultsOfGuests(nodes);
      }
    }
  }

  private void reportFaultsOfGuests(Target target) {
    if (target instanceof GuestNodes nodes) {
      nodes
          .takeFaults()
          .forEach(fault -> listener.accept(new RunEvent.Unmeasured(Row.State.FAILED, fault)));
    }
  }

  private void measureOn(Target target) throws Exception {
    Outage outage = new Outage(target);
    try (Machine machine = target.start(plan.seed())) {
      listener.accept(new RunEvent.Found(Conditions.of(plan, target, machine)));
      checkAccess(target, machine);
      measureAll(target, machine);
    } catch (RuntimeException | Error e) {
      Shortage.lookFor(e);
      outage.check();
      throw e;
    }
  }

  private void measureAll(Target target, Machine machine) throws Exception {
    try (Affinity affinity = new Affinity(plan.cpus())) {
      KernelState state = new KernelState(machine.taint());
      for (Workload workload : plan.workloads()) {
        listener.accept(new RunEvent.Began(workload));
        KernelGuard kernel = new KernelGuard(machine, state);
        Outage outage = new Outage(target);
        RunEvent outcome =
            timeouts < MOST_TIMEOUTS
                ? attempt(target, machine, affinity, workload)
                : new RunEvent.Unmeasured(
                    Row.State.NOT_RUN, MOST_TIMEOUTS + " workloads have already timed out");
        List<Finding> faults = kernel.findings();
        boolean failed =
            outcome instanceof RunEvent.Unmeasured trouble && trouble.state() == Row.State.FAILED;
        // No outage excuses a fault of a real kernel.
        if (faults.isEmpty() ? failed : !target.hasRealKernel()) {
          outage.check();
        }
        listener.accept(outcome);
        reportFaultsOfGuests(target);
        if (Cause.verdictOn(Finding.causesOf(faults)) == Verdict.BROKEN) {
          throw new NoTargetException(Finding.textOf(faults));
        } else if (!faults.isEmpty()) {
          listener.accept(
              new RunEvent.Unmeasured(
                  Row.State.FAILED, Finding.textOf(faults) + "\n" + kernel.excerpt()));
        }
        if (target.whyCrashed().isPresent()) {
          return;
        }
      }
    }
  }

  /** A device that this user cannot open is no verdict on the driver. */
  private static void checkAccess(Target target, Machine machine) {
    try {
      machine.host().open().close();
    } catch (ErrnoException e) {
      throw new NoTargetException("cannot use " + target.description() + ": " + e.getMessage());
    }
  }

  private RunEvent attempt(Target target, Machine machine, Affinity affinity, Workload workload)
      throws Exception {
    String dump = "";
    try (LoadGenerator crew = new LoadGenerator(this::beat)) {
      try {
        crew.setUp(plan, target, machine, workload);
        crew.pin(affinity, plan.cpus());
        return new RunEvent.Measured(measure(crew, workload));
      } catch (AssertionError | ErrnoException | ProtocolException e) {
        Shortage.lookFor(e);
        dump = crew.dump().map(text -> "\n" + text).orElse("");
        if (plan.talk().postMortem()) {
          pause(
              workload.id() + " failed: " + e.getMessage() + dump + "\nThe device is still open",
              crew);
        }
        throw e;
      }
    } catch (UnmetNeed e) {
      return new RunEvent.Unmeasured(Row.State.NOT_RUN, String.valueOf(e.getMessage()));
    } catch (AssertionError | ErrnoException | ProtocolException e) {
      timeouts += e instanceof DeadlineExceeded ? 1 : 0;
      return new RunEvent.Unmeasured(Row.State.FAILED, e.getMessage() + dump);
    }
  }

  private Measurement measure(LoadGenerator crew, Workload workload) throws IOException {
    Stopwatch stopwatch = new Stopwatch(crew, plan.timing(), workload);
    if (plan.talk().keyboard()) {
      pause(workload.id() + " is set up", crew);
    }
    stopwatch.warmUp();
    note(1, () -> workload.id() + ": " + crew.describe());
    Measurement measurement =
        stopwatch.measure(
            burst ->
                note(
                    2,
                    () ->
                        "  "
                            + burst.commands()
                            + " commands in "
                            + burst.nanos()
                            + " ns, "
                            + burst.allocatedBytes()
                            + " bytes allocated"));
    if (plan.talk().keyboard()) {
      pause(workload.id() + " is done", crew);
    }
    return measurement;
  }

  private void note(int verbosity, Supplier<String> text) {
    if (plan.talk().verbosity() >= verbosity) {
      listener.accept(new RunEvent.Note(text.get()));
    }
  }

  /** Lets the user attach a debugger or a profiler. The end of the input does not wait. */
  private void pause(String why, LoadGenerator crew) throws IOException {
    listener.accept(new RunEvent.Note(why + ": " + crew.describe() + "\nPress Enter to go on."));
    listener.accept(new RunEvent.Beat(FOR_EVER_SECONDS));
    int key;
    do {
      key = System.in.read();
    } while (key != '\n' && key >= 0);
    listener.accept(new RunEvent.Beat(0));
  }

  private void beat() {
    if (System.nanoTime() - lastBeat > BEAT_NANOS) {
      lastBeat = System.nanoTime();
      listener.accept(new RunEvent.Beat(0));
    }
  }
}
