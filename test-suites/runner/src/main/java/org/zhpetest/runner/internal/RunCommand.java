package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Subjects;
import org.zhpetest.harness.run.OptionLayers;
import org.zhpetest.harness.run.Run;
import org.zhpetest.runner.internal.options.OptionFlags;
import org.zhpetest.runner.internal.options.ReplacesResults;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code run}. The harness checks the values, since they can also come as Maven properties. */
@CommandLine.Command(
    name = "run",
    description = "Runs the suites and writes the reports.",
    sortOptions = false)
final class RunCommand implements Callable<Integer>, ReplacesResults {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private OptionFlags flags = new OptionFlags(Subjects.options(List.of()));
  @Mixin private DriverPyOptions driverPy = new DriverPyOptions();

  @Override
  public Integer call() {
    putLastResultsAside();
    Options given = driverPy.addTo(flags.given(), flags.overProperties(flags.given()));
    return Run.of(
            flags.overProperties(given),
            Catalog.shipped(),
            requireNonNull(spec).commandLine().getOut())
        .exitStatus();
  }

  @Override
  public void putLastResultsAside() {
    OptionLayers.putLastRunAside(flags.overProperties(flags.given()));
  }
}
