package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.run.Launch;
import org.zhpetest.harness.run.OptionLayers;
import org.zhpetest.harness.run.Run;
import org.zhpetest.harness.run.SharedRun;
import org.zhpetest.runner.internal.options.ReplacesResults;
import org.zhpetest.runner.internal.options.SelectionOptions;
import org.zhpetest.runner.internal.options.TargetOptions;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code run}. The harness checks the values, since they can also come as Maven properties. */
@CommandLine.Command(
    name = "run",
    description = "Runs the suites and writes the reports.",
    sortOptions = false)
final class RunCommand implements Callable<Integer>, ReplacesResults {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private TargetOptions target = new TargetOptions();
  @Mixin private SelectionOptions selection = new SelectionOptions();
  @Mixin private TestbedOptions testbeds = new TestbedOptions();
  @Mixin private NodeOptions node = new NodeOptions();

  @Option(
      names = "--sequence",
      paramLabel = "FILE",
      description = "Replay a sequence that the model suite has saved.")
  private @Nullable String sequence;

  @Option(names = "--huge", description = "Also run the 512 MiB PUT, which takes 1 GiB.")
  private @Nullable Boolean huge;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides the data, and the simulator's reordering. Default: 1.")
  private @Nullable String seed;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where the results go. Default: zhpe-results.")
  private List<String> outs = new ArrayList<>();

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Run the selection N times, each with the next seed.")
  private @Nullable String repeat;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Soak for a time such as 10m or 8h: with the selection, or else a mixed load.")
  private @Nullable String duration;

  @Option(
      names = "--until-failure",
      description = "Repeat until a test fails, or for --repeat rounds.")
  private @Nullable Boolean untilFailure;

  @Option(
      names = "--resume",
      description = "Go on with the run in DIR, after the test that it died in.")
  private @Nullable Boolean resume;

  @Option(
      names = "--watchdog",
      paramLabel = "TIME",
      description = "How long a test may make no progress. Default: 60.")
  private @Nullable String watchdog;

  @Mixin private DriverPyOptions driverPy = new DriverPyOptions();

  @Override
  public Integer call() {
    putLastResultsAside();
    Map<String, String> options = target.byName();
    options.putAll(selection.byName());
    options.putAll(testbeds.byName());
    options.putAll(node.byName());
    TargetOptions.put(options, "sequence", sequence);
    TargetOptions.put(options, "huge", huge);
    TargetOptions.put(options, "seed", seed);
    options.putAll(folderOptions());
    TargetOptions.put(options, "repeat", repeat);
    TargetOptions.put(options, "duration", duration);
    TargetOptions.put(options, "until-failure", untilFailure);
    TargetOptions.put(options, "watchdog", watchdog);
    driverPy.addTo(options, Cli.overProperties(requireNonNull(spec), options).keySet());
    Run run =
        Run.start(
            Cli.overProperties(requireNonNull(spec), options),
            Catalog.inPackage(Catalog.SHIPPED_PACKAGE),
            Launch.JAR,
            requireNonNull(spec).commandLine().getOut(),
            TargetChoice::resolve);
    return SharedRun.runToEnd(run).exitStatus();
  }

  private Map<String, String> folderOptions() {
    Map<String, String> options = new LinkedHashMap<>();
    // The last one counts, so that it can be appended to a rerun command.
    TargetOptions.put(options, "out", outs.isEmpty() ? null : outs.get(outs.size() - 1));
    TargetOptions.put(options, "resume", resume);
    return options;
  }

  @Override
  public void putLastResultsAside() {
    Map<String, String> options = target.byName();
    options.putAll(folderOptions());
    OptionLayers.putLastRunAside(Cli.overProperties(requireNonNull(spec), options));
  }
}
