package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.report.KnownFailureList;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Results;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code known-failures}. */
@CommandLine.Command(
    name = "known-failures",
    description =
        "Prints a run's failures as a list for --known-failures, which excuses just those.")
final class KnownFailuresCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The run's --out. Default: zhpe-results.")
  private Path folder = Path.of("zhpe-results");

  @Override
  public void run() {
    Results results = new OutputFolder(folder.toAbsolutePath().normalize()).read();
    requireNonNull(spec).commandLine().getOut().println(KnownFailureList.of(results));
  }
}
