package org.zhpetest.suites.injection;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.zhpetest.harness.FailedStep;
import org.zhpetest.harness.FaultInjection;
import org.zhpetest.harness.FaultInjection.Counted;
import org.zhpetest.harness.Rig;

/** Runs a trial once for each step of its call, until none is left to fail. */
final class StepSweep {
  /** How often a step among the pages is tried before the sweep goes on without a new one. */
  private static final int TRIES = 3;

  private final Rig rig;
  private final FaultInjection injection;
  private final Map<String, Object> usual = new HashMap<>();
  private final List<FailedStep> failed = new ArrayList<>();

  /** Ends the test as not run if the kernel has no fault injection. */
  StepSweep(Rig rig) {
    this.rig = rig;
    injection = new FaultInjection(rig);
  }

  /** Fails the steps that the calling process takes. */
  void run(Steps steps, Consumer<FailingCall> trial) {
    rehearse(trial);
    if (steps.pages()) {
      failPages(trial);
    }
    if (steps.first() <= steps.last()) {
      failObjects(steps, trial);
    }
    summarise();
  }

  /** Fails the driver's allocations in any task, such as the worker that takes its messages. */
  void runOnSites(Steps steps, Consumer<FailingCall> trial) {
    rehearse(trial);
    for (int next = steps.first(); next <= steps.last(); next++) {
      int site = next;
      if (attempt(trial, (process, call, action) -> injection.failSite(site, 1, action))
          .isEmpty()) {
        break;
      }
    }
    summarise();
  }

  /** Shows that the trial passes when nothing fails, and learns what the call then gives. */
  private void rehearse(Consumer<FailingCall> trial) {
    Map<String, Object> first = unfailed(trial);
    usual.putAll(first);
    if (!first.isEmpty()) {
      usual.entrySet().retainAll(unfailed(trial).entrySet());
    }
  }

  private static Map<String, Object> unfailed(Consumer<FailingCall> trial) {
    FailingCall call = new FailingCall(FailingCall.Injector.NONE, Map.of());
    trial.accept(call);
    return call.given();
  }

  /**
   * The first object's case also has the copy of the request or the path. With kmemleak's steps
   * allowed for, an object then has the same number on any kernel.
   */
  private void failObjects(Steps steps, Consumer<FailingCall> trial) {
    int each = injection.stepsPerObject();
    int step = steps.first() == 1 ? 1 : each * (steps.first() - 1) + 2;
    while (step <= each * steps.last() + 1) {
      Optional<FailedStep> hit = attempt(trial, Counted.OBJECTS, step);
      if (hit.isEmpty()) {
        return;
      }
      step += hit.get().kind() == FailedStep.Kind.OBJECT ? each : 1;
    }
  }

  /**
   * A slab cache that needs pages puts a quiet step in, and the count then ends early: on that one,
   * or on one that has been failed before. Only a new stack shows that this number's own was met.
   */
  private void failPages(Consumer<FailingCall> trial) {
    Set<FailedStep> seen = new HashSet<>();
    for (int step = 1, tries = 1; ; tries++) {
      Optional<FailedStep> hit = attempt(trial, Counted.PAGES, step);
      if (hit.isEmpty()) {
        return;
      }
      if ((hit.get().kind() != FailedStep.Kind.QUIET && seen.add(hit.get())) || tries == TRIES) {
        step++;
        tries = 0;
      }
    }
  }

  private Optional<FailedStep> attempt(Consumer<FailingCall> trial, Counted counted, int step) {
    return attempt(
        trial, (process, call, action) -> injection.failStep(process, call, counted, step, action));
  }

  private Optional<FailedStep> attempt(Consumer<FailingCall> trial, FailingCall.Injector injector) {
    if (failed.size() == Steps.ENDLESS) {
      throw new IllegalStateException("the call has more than " + Steps.ENDLESS + " steps");
    }
    FailingCall call = new FailingCall(injector, usual);
    injection.trial(() -> trial.accept(call));
    call.failed().ifPresent(failed::add);
    return call.failed();
  }

  private void summarise() {
    rig.step(failed.isEmpty() ? "the call has no such step" : "failed in turn: " + failed);
  }
}
