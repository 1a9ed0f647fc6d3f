package org.zhpetest.runner.internal.bench;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.bench.AdapterSite;
import org.zhpetest.bench.Baseline;
import org.zhpetest.bench.BenchPlan;
import org.zhpetest.bench.BenchSite;
import org.zhpetest.bench.Benchmark;
import org.zhpetest.bench.Csv;
import org.zhpetest.bench.DriverSite;
import org.zhpetest.bench.Report;
import org.zhpetest.bench.ResultFiles;
import org.zhpetest.bench.Table;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.report.Failures;
import org.zhpetest.runner.internal.options.OptionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code bench}. */
@CommandLine.Command(
    name = "bench",
    description =
        "Measures the latency and throughput of the zhpe driver, or of verbs, and verifies the"
            + " data.")
public final class BenchCommand extends Subcommand {
  private static final int DEFAULT_RUNS = 5;

  @Mixin private OptionFlags what = new OptionFlags(WorkloadOptions.ALL);
  @Mixin private TargetFlags where = new TargetFlags();
  @Mixin private AdapterOptions adapter = new AdapterOptions();
  @Mixin private PlanOptions how = new PlanOptions();

  private final Option<Integer> runs =
      own.number(
          "runs",
          1,
          Baseline.MAX_RUNS,
          "How often to measure everything, each time in a new JVM; 1 uses this one. Default: 5, or"
              + " as many as the baseline has.");
  private final Option<Duration> watchdog =
      own.timeout(
          "watchdog", "How long a run may make no progress. Default: 60, and 120 with a guest.");
  private final Option<Path> baselinePath =
      own.path(
          "baseline",
          "FILE",
          "Earlier --json output. Exits with 1 if something has become slower, and else with 125 if"
              + " any workload cannot be judged. With no workload named, takes its workloads.");
  private final Option<Double> tolerance =
      own.value(
              "tolerance",
              "PERCENT",
              "A loss of speed that is no regression, however clear.",
              (flag, text) -> Numbers.percent(flag, text, 1, 90) / 100)
          .byDefault("10");
  private final Option<Duration> recheck =
      own.timeout(
              "recheck",
              "How long to go on measuring what may be slower than the baseline, or else what the"
                  + " machine has disturbed.")
          .byDefault("45");
  private final Option<Boolean> json = own.toggle("json", "Print JSON instead of the table.");
  private final Option<Boolean> csv = own.toggle("csv", "Print CSV instead of the table.");
  private final Option<Path> out =
      own.path("out", "DIR", "Where bench.html, bench.json and bench.csv go.")
          .byDefault("zhpe-results");

  @Override
  public void putLastResultsAside() {
    new ResultFiles(get(out)).clear(baselineFile());
  }

  @Override
  public Integer call() {
    putLastResultsAside();
    refuseIf(get(json) && get(csv), "--json and --csv exclude each other; --out has both files");
    refuseIf(given().has(tolerance) && !given().has(baselinePath), "--tolerance needs --baseline");
    refuseIf(
        given().has(recheck) && hasFixedRuns(),
        "with a fixed number of runs, --recheck needs --baseline");
    Optional<Baseline> baseline = baselineFile().map(file -> new Baseline(file, get(tolerance)));
    WorkloadOptions named = new WorkloadOptions(what.given(), adapter.areGiven());
    int usualRuns = Math.max(DEFAULT_RUNS, baseline.map(Baseline::runs).orElse(0));
    int count = find(runs).orElse(how.waitsForTheUser() ? 1 : usualRuns);
    Benchmark benchmark =
        named.forAdapter() ? onAdapter(named, baseline, count) : onDriver(named, baseline, count);
    ResultFiles files = new ResultFiles(get(out));
    Report report;
    try (BenchSite site = benchmark.site()) {
      files.claim();
      report = benchmark.run(baseline);
    }
    try {
      files.write(report);
    } catch (UncheckedIOException lost) {
      print(report, Optional.empty());
      int status = Failures.explain(lost, err());
      return report.exitStatus() == ExitStatus.FAILED ? ExitStatus.FAILED : status;
    }
    print(report, Optional.of(files.page()));
    return report.exitStatus();
  }

  private boolean hasFixedRuns() {
    return (given().has(runs) || how.waitsForTheUser()) && !given().has(baselinePath);
  }

  private Benchmark onDriver(WorkloadOptions named, Optional<Baseline> baseline, int count) {
    List<Workload> workloads = workloads(named, baseline);
    refuseIf(count > 1 && how.waitsForTheUser(), "--keyboard and --post_mortem need --runs 1");
    TargetChoice choice = choice();
    Target target = choice.resolve();
    if (target.name().equals(TargetChoice.DEVICE)) {
      // It is this command's alone now. Its runs must get in, and other commands still cannot.
      choice.resolveShared();
    }
    BenchPlan plan = how.plan(choice, target, workloads);
    return benchmark(plan, new DriverSite(target, count == 1), count, choice.isVm());
  }

  private Benchmark onAdapter(WorkloadOptions named, Optional<Baseline> baseline, int count) {
    AdapterOptions.refuse(
        Stream.of(how.ofDriver(), named.ofDriver(), where.given().texts().keySet().stream())
            .flatMap(names -> names)
            .findFirst());
    List<Workload> workloads = workloads(named, baseline);
    AdapterSite site = adapter.site();
    return benchmark(how.plan(site, workloads), site, count, site.isInGuest());
  }

  private Benchmark benchmark(BenchPlan plan, BenchSite site, int count, boolean hasGuest) {
    Duration silence = find(watchdog).orElse(Duration.ofSeconds(hasGuest ? 120 : 60));
    return new Benchmark(
        plan,
        site,
        count,
        hasFixedRuns() ? Duration.ZERO : get(recheck),
        silence,
        text -> err().println(Text.printable(text)));
  }

  private static List<Workload> workloads(WorkloadOptions named, Optional<Baseline> baseline) {
    List<Workload> earlier = baseline.map(Baseline::workloads).orElse(List.of());
    refuseIf(
        earlier.stream().anyMatch(each -> each.needsAdapter() != named.forAdapter()),
        named.forAdapter()
            ? "the baseline is of the zhpe driver, and not of an adapter"
            : "the baseline is of an adapter; name that with --adapter");
    return earlier.isEmpty() || named.areGiven() ? named.workloads() : earlier;
  }

  private Optional<Path> baselineFile() {
    return find(baselinePath)
        .map(path -> Files.isDirectory(path) ? path.resolve(ResultFiles.JSON) : path);
  }

  /**
   * The user's choice, with a bridge that adds no delays of its own unless asked. A lab file's FAM
   * is what the node has, and not a wish to measure that.
   */
  private TargetChoice choice() {
    TargetChoice user = where.choice();
    Map<String, String> settings = new LinkedHashMap<>(user.simulatorSettings());
    if (user.isVm() || user.isSimulator()) {
      settings.putIfAbsent("unkind", "0");
    }
    List<Target.Fam> fams = where.given().has(TargetOptions.FAM) ? user.famModules() : List.of();
    return new TargetChoice(
        user.name(), user.devfile(), fams, settings, user.vmOptions(), user.waitTime());
  }

  /** With JSON or CSV on the standard output, the words go to the standard error. */
  private void print(Report report, Optional<Path> page) {
    PrintWriter words = get(json) || get(csv) ? err() : out();
    out().print(get(json) ? report.toJson() : get(csv) ? Csv.text(report) : Table.text(report));
    out().flush();
    page.ifPresent(file -> words.println(Text.printable("Report: " + file)));
    report.findings().forEach(line -> words.println(Text.printable(line)));
  }
}
