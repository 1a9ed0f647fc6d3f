package org.zhpetest.runner.internal;

import java.nio.file.Path;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.report.Console;
import org.zhpetest.harness.report.KnownFailureList;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Results;
import org.zhpetest.harness.run.ClosingWords;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code report} and {@code known-failures}, which both read the journal of a run. */
abstract class JournalCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The run's --out. Default: zhpe-results.")
  private Path folder = Path.of("zhpe-results");

  OutputFolder folder() {
    return new OutputFolder(folder.toAbsolutePath().normalize());
  }

  @CommandLine.Command(
      name = "report",
      description =
          "Writes a run's reports again from its journal, as after a crash, and exits with its"
              + " status.")
  static final class Rewrite extends JournalCommand {
    private final Option<Path> history =
        own.path(
            "history",
            "DIR",
            "Add the run to the history kept in DIR, and show its trends in the report.");

    @Override
    public Integer call() {
      Console console = new Console(out(), true);
      Results results = folder().rewriteReports(find(history));
      results.culprits().forEach(console::show);
      ClosingWords.print(console, results, folder());
      return results.outcome().exitStatus();
    }
  }

  @CommandLine.Command(
      name = "known-failures",
      description =
          "Prints a run's failures as a list for --known-failures, which excuses just those.")
  static final class ListFailures extends JournalCommand {
    @Override
    public Integer call() {
      out().println(KnownFailureList.of(folder().read()));
      return ExitStatus.PASSED;
    }
  }
}
