package org.zhpetest.runner.internal;

import java.util.List;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Subjects;
import org.zhpetest.harness.run.OptionLayers;
import org.zhpetest.harness.run.Run;
import org.zhpetest.runner.internal.options.OptionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code run}. The harness checks the values, since they can also come as Maven properties. */
@CommandLine.Command(
    name = "run",
    description = {
      "Runs the suites and writes the reports.",
      "",
      "Examples:",
      "All that this machine can run, on /dev/zhpe or else on the simulator:",
      "  zhpe-test run",
      "Your own module, in a guest:",
      "  zhpe-test run --target vm --kernel vmlinuz --module zhpe.ko",
      "One suite without one of its tests; the list command prints the ids:",
      "  zhpe-test run --suite transfer --exclude transfer/large",
      "What failed in the last run:",
      "  zhpe-test run --failed-in zhpe-results",
      "Some cases, with up to 100 seeds:",
      "  zhpe-test run --test 'transfer/size[op=put,*' --repeat 100 --until-failure",
      "This node's quarter of a lab's run, for the merge command:",
      "  zhpe-test run --lab node1.conf --shard 1/4 --out shard-1"
    })
final class RunCommand extends Subcommand {
  @Mixin private OptionFlags flags = new OptionFlags(Subjects.options(List.of()));
  @Mixin private DriverPyOptions driverPy = new DriverPyOptions();

  @Override
  public Integer call() {
    putLastResultsAside();
    Options given = driverPy.addTo(flags.given(), flags.overProperties(flags.given()));
    return Run.of(flags.overProperties(given), Catalog.shipped(), out()).exitStatus();
  }

  @Override
  public void putLastResultsAside() {
    OptionLayers.putLastRunAside(flags.overProperties(flags.given()));
  }
}
