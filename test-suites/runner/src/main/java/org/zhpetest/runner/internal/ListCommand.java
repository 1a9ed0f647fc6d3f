package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.subject.Confirmed;
import org.zhpetest.runner.internal.options.SelectionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code list}. */
@CommandLine.Command(name = "list", description = "Prints one test id a line.")
final class ListCommand extends Subcommand {
  @Mixin private SelectionFlags selection = new SelectionFlags();

  private final Option<Boolean> contract =
      own.toggle("contract", "Print the tests' rules and their evidence instead, as Markdown.");

  @CommandLine.Option(
      names = "--confirmed-by",
      paramLabel = "DIR",
      description = "Print datafiles/confirmed.txt instead, from runs of HPE's driver on vm.")
  private List<Path> runs = new ArrayList<>();

  @Override
  public Integer call() {
    if (runs.isEmpty()) {
      List<Case> cases = selection.among(Catalog.shipped());
      out()
          .println(
              get(contract)
                  ? Contract.markdown(cases)
                  : cases.stream().map(Case::id).collect(joining("\n")));
    } else {
      out().println(Confirmed.from(runs.stream().map(Summary::read).toList(), Catalog.shipped()));
    }
    return ExitStatus.PASSED;
  }
}
