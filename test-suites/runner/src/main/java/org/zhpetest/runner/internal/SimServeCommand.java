package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code sim serve}. */
@CommandLine.Command(
    name = "serve",
    description =
        "Runs a simulated fabric until it is stopped, for programs under sim exec --socket.")
final class SimServeCommand extends Subcommand {

  private final Option<Path> socket =
      own.path(
          "socket",
          "PATH",
          "Where to listen; PATH.files is made beside it. Default: in a temporary folder.");
  @Mixin private FabricOptions fabric = new FabricOptions();
  @Mixin private ShowOptions show = new ShowOptions();

  @Override
  public Integer call() throws InterruptedException {
    Set<String> shown = show.chosen();
    SimulatorProvider.Service daemon =
        TargetChoice.simulator().serve(fabric.settings(), fabric.seed(), find(socket), this::warn);
    Runtime.getRuntime().addShutdownHook(new Thread(daemon::close, "zhpe-sim stop"));
    ShowOptions.apply(shown, daemon, err());
    out().println("Serving " + daemon.description());
    out().println("Listening at " + daemon.socket());
    // Only a signal ends a daemon.
    new CountDownLatch(1).await();
    return ExitStatus.PASSED;
  }
}
