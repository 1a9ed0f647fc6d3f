package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.internal.Run;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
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

  @Override
  public Integer call() {
    return Run.report(folder, requireNonNull(spec).commandLine().getOut()).exitStatus();
  }
}
