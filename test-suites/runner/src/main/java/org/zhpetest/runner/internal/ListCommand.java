package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Summary;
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
    if (!runs.isEmpty()) {
      out().println(Confirmed.from(runs.stream().map(Summary::read).toList(), Catalog.shipped()));
    } else if (get(contract)) {
      out().println(Contract.markdown(selection.among(Catalog.shipped())));
    } else {
      selection.among(Catalog.shipped()).forEach(each -> out().println(each.id()));
    }
    return ExitStatus.PASSED;
  }
}
