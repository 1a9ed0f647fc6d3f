package org.zhpetest.runner.internal;

import java.nio.file.Path;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.report.Console;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Results;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code report}. */
@CommandLine.Command(
    name = "report",
    description =
        "Writes a run's reports again from its journal, as after a crash, and exits with its"
            + " status.")
final class ReportCommand extends Subcommand {

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The run's --out. Default: zhpe-results.")
  private Path folder = Path.of("zhpe-results");

  private final Option<Path> history =
      own.path(
          "history",
          "DIR",
          "Add the run to the history kept in DIR, and show its trends in the report.");

  @Override
  public Integer call() {
    OutputFolder output = new OutputFolder(folder.toAbsolutePath().normalize());
    Console console = new Console(out(), true);
    Results results = output.rewriteReports(find(history));
    results.culprits().forEach(console::show);
    console.sumUp(results, output);
    return results.outcome().exitStatus();
  }
}
