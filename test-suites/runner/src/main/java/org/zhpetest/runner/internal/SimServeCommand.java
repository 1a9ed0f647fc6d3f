package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.core.target.TargetChoice;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sim serve}. */
@CommandLine.Command(
    name = "serve",
    description =
        "Runs a simulated fabric until it is stopped, for programs under sim exec --socket.",
    sortOptions = false)
final class SimServeCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description =
          "Where to listen; PATH.files is made beside it. Default: in a temporary folder.")
  private @Nullable Path socket;

  @Mixin private FabricOptions fabric = new FabricOptions();

  @Override
  public Integer call() throws InterruptedException {
    CommandLine cli = requireNonNull(spec).commandLine();
    SimulatorProvider.Service daemon =
        TargetChoice.simulator()
            .serve(
                fabric.settings(),
                fabric.seed(),
                Optional.ofNullable(socket),
                warning -> cli.getErr().println("zhpe-test: " + Text.printable(warning)));
    Runtime.getRuntime().addShutdownHook(new Thread(daemon::close, "zhpe-sim stop"));
    cli.getOut().println("Serving " + daemon.description());
    cli.getOut().println("Listening at " + daemon.socket());
    // Only a signal ends a daemon.
    new CountDownLatch(1).await();
    return ExitStatus.PASSED;
  }
}
