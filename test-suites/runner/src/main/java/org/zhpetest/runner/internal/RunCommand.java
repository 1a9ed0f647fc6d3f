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
@CommandLine.Command(name = "run", description = "Runs the suites and writes the reports.")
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
