package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.report.Console;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Results;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code report}. */
@CommandLine.Command(
    name = "report",
    description =
        "Writes a run's reports again from its journal, as after a crash, and exits with its"
            + " status.")
final class ReportCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The run's --out. Default: zhpe-results.")
  private Path folder = Path.of("zhpe-results");

  @Option(
      names = "--history",
      paramLabel = "DIR",
      description = "Add the run to the history kept in DIR, and show its trends in the report.")
  private @Nullable Path history;

  @Override
  public Integer call() {
    OutputFolder output = new OutputFolder(folder.toAbsolutePath().normalize());
    Console console = new Console(requireNonNull(spec).commandLine().getOut(), true);
    Results results = output.rewriteReports(Optional.ofNullable(history));
    results.culprits().forEach(console::show);
    console.sumUp(results, output);
    return results.outcome().exitStatus();
  }
}
