package org.zhpetest.bench;

import java.io.Serializable;
import org.zhpetest.harness.results.Verdict;

/** What a run tells the command that started it: these, its {@link Conditions} and its figures. */
interface RunEvent extends Serializable {
  /** A sign of life, after which there may be silence for so long before the watchdog counts it. */
  record Heartbeat(long silentSeconds) implements RunEvent {}

  record Note(String text) implements RunEvent {}

  /** The events that follow are about this workload. */
  record Began(Workload workload) implements RunEvent {}

  record Unmeasured(Verdict state, String why) implements RunEvent {
    static Unmeasured failed(String why) {
      return new Unmeasured(Verdict.FAILED, why);
    }

    Unmeasured and(Unmeasured later) {
      return new Unmeasured(state == Verdict.FAILED ? state : later.state, why + "\n" + later.why);
    }
  }

  /** The run cannot go on, through no fault of the driver's. */
  record Aborted(boolean badInput, String why) implements RunEvent {}

  record Ended() implements RunEvent {}
}
