package org.zhpetest.bench;

import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.target.HostTarget;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.peer.PeerAccess;
import org.zhpetest.harness.peer.PeerName;

/**
 * Everything that a run needs to know, in a form that can be sent to another JVM.
 *
 * @param settings the simulator's, or for an adapter the conditions that a run cannot see itself
 * @param cpus one for each thread; empty to pin none
 */
public record BenchPlan(
    String target,
    @Nullable String devfile,
    Map<String, String> settings,
    Map<String, String> vmOptions,
    Far far,
    List<Workload> workloads,
    Timing timing,
    List<Integer> cpus,
    long seed,
    Interaction interaction)
    implements Serializable {

  /**
   * Where commands go: to at most one of these, or else to this process's own memory.
   *
   * @param nextNode the simulator's
   */
  public record Far(
      @Nullable PeerName peer,
      PeerAccess access,
      boolean nextNode,
      Target.@Nullable Fam fam,
      boolean bringUp)
      implements Serializable {
    String kind() {
      return fam != null ? "FAM" : peer != null || nextNode ? "a peer" : "loopback";
    }
  }

  /**
   * How long each workload takes in one run.
   *
   * @param commands for each queue; 0 to go by the duration
   */
  public record Timing(long warmUpNanos, long durationNanos, long commands, long timeoutNanos)
      implements Serializable {
    Duration timeout() {
      return Duration.ofNanos(timeoutNanos);
    }
  }

  /** What to tell the user, and when to wait for them. */
  public record Interaction(int verbosity, boolean keyboard, boolean postMortem)
      implements Serializable {}

  boolean needsAdapter() {
    return target.equals(AdapterSite.NAME);
  }

  Target resolve() {
    if (needsAdapter()) {
      return new HostTarget(true);
    }
    Optional<Path> device = Optional.ofNullable(devfile).map(Path::of);
    List<Target.Fam> fams = Stream.ofNullable(far.fam).toList();
    return new TargetChoice(Optional.of(target), device, fams, settings, vmOptions, Duration.ZERO)
        .resolveShared();
  }

  BenchPlan only(List<Workload> some) {
    return new BenchPlan(
        target, devfile, settings, vmOptions, far, some, timing, cpus, seed, interaction);
  }
}
