package org.zhpetest.runner.internal;

import java.nio.file.Path;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.harness.report.KnownFailureList;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Results;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code known-failures}. */
@CommandLine.Command(
    name = "known-failures",
    description =
        "Prints a run's failures as a list for --known-failures, which excuses just those.")
final class KnownFailuresCommand extends Subcommand {

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The run's --out. Default: zhpe-results.")
  private Path folder = Path.of("zhpe-results");

  @Override
  public Integer call() {
    Results results = new OutputFolder(folder.toAbsolutePath().normalize()).read();
    out().println(KnownFailureList.of(results));
    return ExitStatus.PASSED;
  }
}
