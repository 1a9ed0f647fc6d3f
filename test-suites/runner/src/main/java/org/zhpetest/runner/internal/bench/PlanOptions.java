package org.zhpetest.runner.internal.bench;

import static java.util.Objects.requireNonNullElse;
import static org.zhpetest.bench.Workload.refuseIf;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.BenchPlan;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.input.Times;
import org.zhpetest.core.process.CpuMask;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.options.NodeAddress;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say how to measure, and against what far side. */
final class PlanOptions {
  private static final long MAX_COMMANDS = 1L << 40;

  @Option(names = "-d", paramLabel = "FILE", description = "Short for --devfile.")
  private @Nullable Path devfile;

  @Option(
      names = "--peer",
      paramLabel = "HOST[:PORT]",
      arity = "0..1",
      fallbackValue = "",
      description =
          "Send to a node that runs the peer command, or driver.py -N -r; with no HOST, to the"
              + " simulator's next node. Default: loopback, or the --fam.")
  private @Nullable String peer;

  @Option(
      names = {"-B", "--bringup"},
      description = "Import the peer as FAM, with no messages between the drivers.")
  private boolean bringUp;

  @Option(
      names = {"-c", "--commands"},
      paramLabel = "N",
      description = "Time N commands on each queue, instead of going by --duration.")
  private @Nullable String commands;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long each run times each workload. Default: 0.1.")
  private @Nullable String duration;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      description =
          "Untimed work before that, up to ten times as long while Java is still compiling."
              + " Default: 0.05.")
  private String warmUp = "0.05";

  @Option(
      names = "--cpu",
      paramLabel = "N[-LAST]",
      split = ",",
      description = "Pin the threads to these CPUs, one each.")
  private List<String> cpus = new ArrayList<>();

  @Option(names = "--seed", paramLabel = "N", description = "Decides the data. Default: 1.")
  private String seed = "1";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a completion may take. Default: 10, and 30 on vm.")
  private @Nullable String timeout;

  @Option(
      names = {"-v", "--verbosity"},
      description = "Show the process, the queues and their commands; twice, also each burst.")
  private boolean[] verbosity = {};

  @Option(
      names = {"-k", "--keyboard"},
      description = "Wait for Enter before and after each workload, for a debugger or a profiler.")
  private boolean keyboard;

  @Option(
      names = {"-P", "--post_mortem", "--post-mortem"},
      description = "Wait for Enter after a failure, with the device still open.")
  private boolean postMortem;

  boolean waitsForTheUser() {
    return keyboard || postMortem;
  }

  /**
   * The user's choice, with -d, and with a bridge that adds no delays of its own unless asked. A
   * lab file's FAM is what the node has, and not a wish to measure that.
   */
  TargetChoice complete(TargetChoice given, CommandLine.ParseResult flags) {
    refuseIf(
        devfile != null && flags.hasMatchedOption("--devfile"),
        "-d and --devfile are the same option");
    TargetChoice choice =
        new TargetChoice(
            given.name(),
            Optional.ofNullable(devfile).or(given::devfile),
            flags.hasMatchedOption("--fam") ? given.famModules() : List.of(),
            given.simulatorSettings(),
            given.vmOptions(),
            given.waitTime());
    Map<String, String> settings = new LinkedHashMap<>(choice.simulatorSettings());
    if (choice.isVm() || choice.isSimulator()) {
      settings.putIfAbsent("unkind", "0");
    }
    return choice.withSettings(settings);
  }

  BenchPlan plan(TargetChoice choice, Target target, List<Workload> workloads) {
    return new BenchPlan(
        target.name(),
        choice.devfile().map(Path::toString).orElse(null),
        choice.simulatorSettings(),
        choice.vmOptions(),
        far(choice, target),
        workloads,
        timing(choice),
        cpus(workloads.stream().mapToInt(Workload::threads).max().orElseThrow()),
        Numbers.bits("--seed", seed),
        new BenchPlan.Interaction(verbosity.length, keyboard, postMortem));
  }

  private BenchPlan.Far far(TargetChoice choice, Target target) {
    List<Target.Fam> fams = choice.famModules();
    refuseIf(
        fams.size() + (peer == null ? 0 : 1) > 1,
        "there is one far side: give one --fam, or --peer");
    refuseIf(bringUp && peer == null, "--bringup needs --peer");
    if (peer == null) {
      return new BenchPlan.Far(null, false, fams.isEmpty() ? null : fams.get(0), false);
    }
    if (peer.isEmpty()) {
      refuseIf(target.otherNodes() == 0, "--peer needs a HOST, or a simulator with nodes=2");
      return new BenchPlan.Far(null, true, null, bringUp);
    }
    refuseIf(
        choice.isSimulator() || choice.isVm(),
        "--peer %s names a node on the device's fabric, but the target is %s; for its next node, give --peer alone"
            .formatted(peer, target.name()));
    return new BenchPlan.Far(
        NodeAddress.parse(peer, NodeAddress.DEFAULT_PORT), false, null, bringUp);
  }

  private BenchPlan.Timing timing(TargetChoice choice) {
    refuseIf(commands != null && duration != null, "--commands and --duration exclude each other");
    return new BenchPlan.Timing(
        Times.parse("--warmup", warmUp, ChronoUnit.SECONDS, Duration.ZERO, Duration.ofDays(2))
            .toNanos(),
        seconds("duration", requireNonNullElse(duration, "0.1")).toNanos(),
        commands == null ? 0 : Numbers.parse("--commands", commands, 1, MAX_COMMANDS),
        seconds("timeout", requireNonNullElse(timeout, choice.isVm() ? "30" : "10")).toNanos());
  }

  private List<Integer> cpus(int threads) {
    List<Integer> all = new ArrayList<>();
    for (String text : cpus) {
      String[] ends = text.split("-", 2);
      int first = (int) Numbers.parse("--cpu", ends[0], 0, CpuMask.MAX_CPUS - 1);
      long last = Numbers.parse("--cpu", ends[ends.length - 1], first, CpuMask.MAX_CPUS - 1);
      IntStream.rangeClosed(first, (int) last).forEach(all::add);
    }
    refuseIf(
        !all.isEmpty() && all.size() < threads,
        "--cpu must name a CPU for each of " + threads + " threads, but names " + all.size());
    return all;
  }

  static Duration seconds(String option, String text) {
    return OptionGroup.parseTimeout("--" + option, text);
  }
}
