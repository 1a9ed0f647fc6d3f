package org.zhpetest.runner.internal.bench;

import static java.time.temporal.ChronoUnit.SECONDS;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.AdapterSite;
import org.zhpetest.bench.BenchPlan;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.input.Times;
import org.zhpetest.core.process.CpuMask;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.options.NodeAddress;
import org.zhpetest.harness.peer.PeerAccess;
import org.zhpetest.harness.peer.PeerName;
import org.zhpetest.runner.internal.options.OptionFlags;
import picocli.CommandLine;

/** The options that say how to measure, and against what far side. */
final class PlanOptions extends OptionFlags {

  private final Option<Boolean> bringUp =
      own.toggle("bringup", "Import the peer as FAM, with no messages between the drivers.")
          .alias("-B");
  private final Option<Path> key = own.add(PeerAccess.KEY);
  private final Option<String> launcher = own.add(PeerAccess.LAUNCHER);
  private final Option<Long> commands =
      own.value(
              "commands",
              "N",
              "Time N commands on each queue, instead of going by --duration.",
              (flag, text) -> Numbers.parse(flag, text, 1, 1L << 40))
          .alias("-c")
          .orElse(0L);
  private final Option<Duration> duration =
      own.timeout("duration", "How long each run times each workload.").byDefault("0.1");
  private final Option<Duration> warmUp =
      own.value(
              "warmup",
              "TIME",
              "Untimed work before that, up to ten times as long while Java is still compiling.",
              (flag, text) -> Times.parse(flag, text, SECONDS, Duration.ZERO, Duration.ofDays(2)))
          .byDefault("0.05");
  private final Option<List<Integer>> cpus =
      WorkloadOptions.list(
              own, "cpu", "N[-LAST]", "Pin the threads to these CPUs, one each.", PlanOptions::cpus)
          .orElse(List.of());
  private final Option<Long> seed =
      own.value("seed", "N", "Decides the data.", Numbers::bits).byDefault("1");
  private final Option<Duration> timeout =
      own.timeout("timeout", "How long a completion may take. Default: 10, and 30 with a guest.");
  private final Option<Boolean> keyboard =
      own.toggle(
              "keyboard",
              "Wait for Enter before and after each workload, for a debugger or a profiler.")
          .alias("-k");
  private final Option<Boolean> postMortem =
      own.toggle("post_mortem", "Wait for Enter after a failure, with the device still open.")
          .alias("-P", "--post-mortem");

  @CommandLine.Option(
      names = "--peer",
      paramLabel = "PEER",
      arity = "0..1",
      fallbackValue = "",
      description =
          "Send to a node, named as for run --peer; with no PEER, to the"
              + " simulator's next node. Default: loopback, or the --fam.")
  private @Nullable String peer;

  @CommandLine.Option(
      names = {"-v", "--verbosity"},
      description = "Show the process, the queues and their commands; twice, also each burst.")
  private boolean[] verbosity = {};

  boolean waitsForTheUser() {
    return get(keyboard) || get(postMortem);
  }

  /** The names of those that were given, but which only the zhpe driver has. */
  Stream<String> ofDriver() {
    Options some = given().only(List.of(bringUp, key, launcher, keyboard, postMortem));
    return Stream.concat(
        Stream.ofNullable(peer).map(any -> "peer"), some.texts().keySet().stream());
  }

  BenchPlan plan(TargetChoice choice, Target target, List<Workload> workloads) {
    return new BenchPlan(
        target.name(),
        choice.devfile().map(Path::toString).orElse(null),
        choice.simulatorSettings(),
        choice.vmOptions(),
        far(choice, target),
        workloads,
        timing(choice.isVm()),
        cpusFor(workloads),
        get(seed),
        interaction());
  }

  BenchPlan plan(AdapterSite site, List<Workload> workloads) {
    return site.plan(
        workloads, timing(site.isInGuest()), cpusFor(workloads), get(seed), interaction());
  }

  private BenchPlan.Interaction interaction() {
    return new BenchPlan.Interaction(verbosity.length, get(keyboard), get(postMortem));
  }

  private BenchPlan.Timing timing(boolean inGuest) {
    boolean both = given().has(commands) && given().has(duration);
    refuseIf(both, "--commands and --duration exclude each other");
    Duration limit = find(timeout).orElse(Duration.ofSeconds(inGuest ? 30 : 10));
    return new BenchPlan.Timing(
        get(warmUp).toNanos(), get(duration).toNanos(), get(commands), limit.toNanos());
  }

  private List<Integer> cpusFor(List<Workload> workloads) {
    int threads = workloads.stream().mapToInt(Workload::threads).max().orElseThrow();
    int named = get(cpus).size();
    refuseIf(
        named > 0 && named < threads,
        "--cpu must name a CPU for each of " + threads + " threads, but names " + named);
    return get(cpus);
  }

  private BenchPlan.Far far(TargetChoice choice, Target target) {
    List<Target.Fam> fams = choice.famModules();

    int farSides = fams.size() + (peer == null ? 0 : 1);
    refuseIf(farSides > 1, "there is one far side: give one --fam, or --peer");
    refuseIf(get(bringUp) && peer == null, "--bringup needs --peer");
    for (Option<?> option : List.of(key, launcher)) {
      refuseIf(
          given().has(option) && (peer == null || peer.isEmpty()),
          option.flag() + " needs --peer PEER");
    }
    PeerAccess access = PeerAccess.of(given());
    if (peer == null) {
      return new BenchPlan.Far(null, access, false, fams.isEmpty() ? null : fams.get(0), false);
    }
    if (peer.isEmpty()) {
      refuseIf(target.otherNodes() == 0, "--peer needs a HOST, or a simulator with nodes=2");
      return new BenchPlan.Far(null, access, true, null, get(bringUp));
    }
    refuseIf(
        choice.isSimulator() || choice.isVm(),
        "--peer %s names a node on the device's fabric, but the target is %s; for its next node, give --peer alone"
            .formatted(peer, target.name()));
    return new BenchPlan.Far(
        PeerName.parse(peer, NodeAddress.DEFAULT_PORT), access, false, null, get(bringUp));
  }

  private static List<Integer> cpus(String flag, String range) {
    String[] ends = range.split("-", 2);
    int first = (int) Numbers.parse(flag, ends[0], 0, CpuMask.MAX_CPUS - 1);
    int last = (int) Numbers.parse(flag, ends[ends.length - 1], first, CpuMask.MAX_CPUS - 1);
    return IntStream.rangeClosed(first, last).boxed().toList();
  }
}
