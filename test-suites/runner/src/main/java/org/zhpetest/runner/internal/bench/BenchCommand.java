package org.zhpetest.runner.internal.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.zhpetest.bench.Workload.refuseIf;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.bench.Baseline;
import org.zhpetest.bench.BenchPlan;
import org.zhpetest.bench.Benchmark;
import org.zhpetest.bench.Csv;
import org.zhpetest.bench.Report;
import org.zhpetest.bench.ResultFiles;
import org.zhpetest.bench.Table;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.report.Failures;
import org.zhpetest.runner.internal.options.ReplacesResults;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code bench}. */
@CommandLine.Command(
    name = "bench",
    description = "Measures the latency and throughput of commands, and verifies what they did.",
    sortOptions = false)
public final class BenchCommand implements Callable<Integer>, ReplacesResults {
  private static final int DEFAULT_RUNS = 5;

  @Spec private @Nullable CommandSpec spec;
  @Mixin private WorkloadOptions what = new WorkloadOptions();
  @Mixin private TargetFlags where = new TargetFlags();
  @Mixin private PlanOptions how = new PlanOptions();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description =
          "How often to measure everything, each time in a new JVM; 1 uses this one. Default: 5, or"
              + " as many as the baseline has.")
  private @Nullable String runs;

  @Option(
      names = "--watchdog",
      paramLabel = "TIME",
      description = "How long a run may make no progress. Default: 60, and 120 on vm.")
  private @Nullable String watchdog;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description =
          "Earlier --json output. Exits with 1 if something has become slower, and else with 125 if"
              + " any workload cannot be judged. With no workload named, takes its workloads.")
  private @Nullable Path baselineFile;

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      description = "A loss of speed that is no regression, however clear. Default: 10.")
  private @Nullable String tolerance;

  @Option(names = "--json", description = "Print JSON instead of the table.")
  private boolean json;

  @Option(names = "--csv", description = "Print CSV instead of the table.")
  private boolean csv;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where bench.html, bench.json and bench.csv go. Default: zhpe-results.")
  private Path out = Path.of("zhpe-results");

  @Override
  public void putLastResultsAside() {
    new ResultFiles(out).clear(baselineFile());
  }

  @Override
  public Integer call() {
    putLastResultsAside();
    refuseIf(json && csv, "--json and --csv exclude each other; --out has both files");
    Optional<Baseline> baseline = baseline();
    List<Workload> workloads =
        baseline.isPresent() && !what.areGiven() ? baseline.get().workloads() : what.workloads();
    int count = runs(baseline);
    TargetChoice choice =
        how.complete(where.choice(), requireNonNull(spec).commandLine().getParseResult());
    Target target = choice.resolve();
    if (target.name().equals(TargetChoice.DEVICE)) {
      // It is this command's alone now. Its runs must get in, and other commands still cannot.
      choice.resolveShared();
    }
    BenchPlan plan = how.plan(choice, target, workloads);
    Duration silence =
        PlanOptions.seconds("watchdog", requireNonNullElse(watchdog, choice.isVm() ? "120" : "60"));
    ResultFiles files = new ResultFiles(out);
    files.claim();
    Report report = new Benchmark(plan, target, count, silence, this::note).run(baseline);
    try {
      files.write(report);
    } catch (UncheckedIOException lost) {
      print(report, Optional.empty());
      int status = Failures.explain(lost, spec.commandLine().getErr());
      return report.exitStatus() == ExitStatus.FAILED ? ExitStatus.FAILED : status;
    }
    print(report, Optional.of(files.page()));
    return report.exitStatus();
  }

  private Optional<Baseline> baseline() {
    refuseIf(tolerance != null && baselineFile == null, "--tolerance needs --baseline");
    double percent = Numbers.percent("--tolerance", requireNonNullElse(tolerance, "10"), 1, 90);
    return baselineFile().map(file -> new Baseline(file, percent / 100.0));
  }

  private Optional<Path> baselineFile() {
    return Optional.ofNullable(baselineFile)
        .map(given -> Files.isDirectory(given) ? given.resolve(ResultFiles.JSON) : given);
  }

  private int runs(Optional<Baseline> baseline) {
    int fallback =
        how.waitsForTheUser() ? 1 : Math.max(DEFAULT_RUNS, baseline.map(Baseline::runs).orElse(0));
    int count = runs == null ? fallback : (int) Numbers.parse("--runs", runs, 1, Baseline.MAX_RUNS);
    refuseIf(count > 1 && how.waitsForTheUser(), "--keyboard and --post_mortem need --runs 1");
    return count;
  }

  /** With JSON or CSV on the standard output, the words go to the standard error. */
  private void print(Report report, Optional<Path> page) {
    CommandLine console = requireNonNull(spec).commandLine();
    PrintWriter words = json || csv ? console.getErr() : console.getOut();
    console.getOut().print(json ? report.toJson() : csv ? Csv.text(report) : Table.text(report));
    console.getOut().flush();
    page.ifPresent(file -> words.println(Text.printable("Report: " + file)));
    report.findings().forEach(line -> words.println(Text.printable(line)));
  }

  private void note(String text) {
    requireNonNull(spec).commandLine().getErr().println(Text.printable(text));
  }
}
