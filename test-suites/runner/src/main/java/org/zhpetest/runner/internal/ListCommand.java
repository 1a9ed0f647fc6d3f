package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.options.Shard;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Costs;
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

  private final Option<Shard> shard = own.add(RunOptions.SHARD);

  private final Option<String> target =
      own.value(
          "target",
          "T",
          "The target of the run that --shard splits.",
          (flag, text) -> TargetOptions.TARGET.parse(text));

  private final Option<Boolean> contract =
      own.toggle("contract", "Print the tests' rules and their evidence instead, as Markdown.");

  @CommandLine.Option(
      names = "--confirmed-by",
      paramLabel = "DIR",
      description = "Print datafiles/confirmed.txt instead, from runs of HPE's driver on vm.")
  private List<Path> runs = new ArrayList<>();

  @CommandLine.Option(
      names = "--costs-in",
      paramLabel = "DIR",
      description = "Print datafiles/costs.txt instead, from whole runs on sim and on vm.")
  private List<Path> timedRuns = new ArrayList<>();

  @Override
  public Integer call() {
    if (!runs.isEmpty()) {
      out().println(Confirmed.from(runs.stream().map(Summary::read).toList(), Catalog.shipped()));
    } else if (!timedRuns.isEmpty()) {
      out().println(Costs.from(timedRuns.stream().map(Summary::read).toList(), Catalog.shipped()));
    } else if (get(contract)) {
      out().println(Contract.markdown(selection.among(Catalog.shipped())));
    } else {
      List<Case> chosen = selection.among(Catalog.shipped());
      find(shard)
          .map(part -> Costs.share(chosen, part, given().only(List.of(target))))
          .orElse(chosen)
          .forEach(each -> out().println(each.id()));
    }
    return ExitStatus.PASSED;
  }
}
