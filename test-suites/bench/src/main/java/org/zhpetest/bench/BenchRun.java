package org.zhpetest.bench;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Shortage;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.bench.RunEvent.Unmeasured;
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
import org.zhpetest.harness.peer.PeerName;
import org.zhpetest.harness.peer.PeerRoute;
import org.zhpetest.harness.puppet.Puppet;
import org.zhpetest.harness.report.Failures;
import org.zhpetest.harness.report.Keyboard;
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
  private final @Nullable PeerRoute route;
  private long lastBeat = System.nanoTime();
  private int timeouts;
  private boolean simulated;

  private BenchRun(BenchPlan plan, Consumer<RunEvent> listener) {
    this.plan = plan;
    this.listener = listener;
    PeerName peer = plan.far().peer();
    route = peer == null ? null : new PeerRoute(peer, plan.far().access(), plan.timing().timeout());
  }

  /** The last event is always {@link RunEvent.Ended} or {@link RunEvent.Aborted}. */
  static void run(BenchPlan plan, Consumer<RunEvent> listener) {
    try {
      new BenchRun(plan, listener).measureAll();
      listener.accept(new RunEvent.Ended());
    } catch (BadInputException | NoTargetException | PeerException | Puppet.Gone e) {
      listener.accept(
          new RunEvent.Aborted(e instanceof BadInputException, String.valueOf(e.getMessage())));
    } catch (Exception | Error e) {
      listener.accept(new RunEvent.Aborted(false, Failures.describe(e)));
    }
  }

  private void measureAll() throws Exception {
    Target target = plan.resolve();
    if (!(target instanceof GuestTarget vm)) {
      try (route) {
        // A slow login must not look like a request that is stuck in the driver.
        PeerName peer = plan.far().peer();
        if (peer != null && peer.transport() == PeerName.Transport.SSH) {
          checkPeer();
        }
        measureOn(target);
      }
      return;
    }
    Duration limit = TestScope.callTimeout(plan.timing().timeout());
    // The first start builds the companion module and boots the kernel.
    listener.accept(new RunEvent.Heartbeat(FIRST_BOOT_SECONDS));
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
      nodes.takeFaults().forEach(fault -> listener.accept(Unmeasured.failed(fault)));
    }
  }

  private void measureOn(Target target) throws Exception {
    Outage outage = new Outage(target);
    try (Machine machine = target.start(plan.seed())) {
      Load load =
          plan.needsAdapter()
              ? new AdapterLoad(plan)
              : new DriverLoad(plan, target, machine, route);
      Conditions conditions = load.conditions();
      simulated = conditions.simulated();
      listener.accept(conditions);
      load.checkAccess();
      try (Affinity affinity = new Affinity(plan.cpus())) {
        measureWorkloads(target, machine, load);
      }
    } catch (RuntimeException | Error e) {
      Shortage.lookFor(e);
      outage.check();
      throw e;
    }
  }

  private void measureWorkloads(Target target, Machine machine, Load load) throws Exception {
    KernelState state = new KernelState(machine.taint());
    for (Workload workload : plan.workloads()) {
      listener.accept(new RunEvent.Began(workload));
      KernelGuard kernel = new KernelGuard(machine, state);
      Outage outage = new Outage(target);
      RunEvent outcome = attempt(load, workload);
      List<Finding> faults = kernel.findings();
      boolean failed = outcome instanceof Unmeasured missing && missing.state() == Verdict.FAILED;
      // No outage excuses a fault of a real kernel.
      if (faults.isEmpty() ? failed : !target.hasRealKernel()) {
        outage.check();
      }
      if (failed && faults.isEmpty()) {
        checkPeer();
      }
      listener.accept(outcome);
      reportFaultsOfGuests(target);
      if (Cause.verdictOn(Finding.causesOf(faults)) == Verdict.BROKEN) {
        throw new NoTargetException(Finding.textOf(faults));
      } else if (!faults.isEmpty()) {
        listener.accept(Unmeasured.failed(Finding.textOf(faults) + "\n" + kernel.excerpt()));
      }
      if (target.whyCrashed().isPresent()) {
        return;
      }
    }
  }

  /** Commands to a peer that has gone fail, which is no verdict on the driver. */
  private void checkPeer() {
    if (route != null) {
      listener.accept(new RunEvent.Heartbeat(route.longestCheck().toSeconds()));
      route.check();
    }
  }

  private RunEvent attempt(Load load, Workload workload) throws Exception {
    if (timeouts >= MOST_TIMEOUTS) {
      return new Unmeasured(Verdict.NOT_RUN, MOST_TIMEOUTS + " workloads have already timed out");
    }
    String dump = "";
    try (LoadGenerator generator = new LoadGenerator(plan, workload, this::beat)) {
      try {
        load.setUp(generator, workload);
        generator.pin(plan.cpus());
        return measure(generator, workload);
      } catch (AssertionError | ErrnoException | ProtocolException e) {
        Shortage.lookFor(e);
        dump = generator.dump().map(text -> "\n" + text).orElse("");
        String failure = workload.id() + " failed: " + e.getMessage() + dump;
        pauseIf(plan.interaction().postMortem(), failure + "\nThe device is still open", generator);
        throw e;
      }
    } catch (UnmetNeed e) {
      return new Unmeasured(Verdict.NOT_RUN, String.valueOf(e.getMessage()));
    } catch (AssertionError | ErrnoException | ProtocolException e) {
      timeouts += e instanceof DeadlineExceeded ? 1 : 0;
      return Unmeasured.failed(e.getMessage() + dump);
    }
  }

  private Measurement measure(LoadGenerator generator, Workload workload) {
    Stopwatch stopwatch = new Stopwatch(generator, plan.timing(), workload);
    pauseIf(plan.interaction().keyboard(), workload.id() + " is set up", generator);
    stopwatch.warmUp();
    note(1, () -> workload.id() + ": " + generator.describe());
    Measurement measurement = stopwatch.measure(simulated, burst -> note(2, () -> "  " + burst));
    pauseIf(plan.interaction().keyboard(), workload.id() + " is done", generator);
    return measurement;
  }

  private void note(int verbosity, Supplier<String> text) {
    if (plan.interaction().verbosity() >= verbosity) {
      listener.accept(new RunEvent.Note(text.get()));
    }
  }

  /** Lets the user attach a debugger or a profiler. */
  private void pauseIf(boolean wanted, String why, LoadGenerator generator) {
    if (wanted) {
      listener.accept(
          new RunEvent.Note(why + ": " + generator.describe() + "\nPress Enter to go on."));
      listener.accept(new RunEvent.Heartbeat(FOR_EVER_SECONDS));
      Keyboard.awaitEnter(text -> listener.accept(new RunEvent.Note(text)));
      listener.accept(new RunEvent.Heartbeat(0));
    }
  }

  private void beat() {
    if (System.nanoTime() - lastBeat > BEAT_NANOS) {
      lastBeat = System.nanoTime();
      listener.accept(new RunEvent.Heartbeat(0));
    }
  }
}
