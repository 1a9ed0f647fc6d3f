package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.target.Preload;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.guest.Tether;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** {@code sim exec}. */
@CommandLine.Command(
    name = "exec",
    description = "Runs a program with the simulator as its /dev/zhpe, and exits with its status.",
    customSynopsis = "zhpe-test sim exec [OPTIONS] [--] CMD [ARG...]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  zhpe-test sim exec --platform pfslice -- python3 driver.py -l",
      "  zhpe-test sim exec --socket fabric --node 1 -- ./server"
    },
    modelTransformer = SimExecCommand.StopAtCommand.class)
final class SimExecCommand extends Subcommand {

  private static final Duration BEFORE_KILL = Duration.ofSeconds(30);

  private final Option<Path> socketOption =
      own.path(
          "socket",
          "PATH",
          "The daemon of sim serve to use, whose fabric the options after --node cannot shape."
              + " Default: one for this program alone.");
  private final Option<Integer> node =
      own.number("node", 0, Integer.MAX_VALUE - 1, "The node to run on, from 0.").byDefault("0");
  @Mixin private FabricOptions fabric = new FabricOptions();

  @Parameters(
      arity = "1..*",
      paramLabel = "CMD",
      description = "The program and its arguments. All that follows its name is its own.")
  private List<String> command = new ArrayList<>();

  /** Whatever follows the program's name is the program's, also without {@code --}. */
  static final class StopAtCommand implements CommandLine.IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec commandSpec) {
      commandSpec.parser().stopAtPositional(true);
      return commandSpec;
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    int index = get(node);
    Path socket = find(socketOption).orElse(null);
    SimulatorProvider simulator = TargetChoice.simulator();
    if (socket != null) {
      refuseIf(
          fabric.areGiven(),
          "the daemon at --socket has its shape already; give those options to sim serve");
      if (!simulator.answersAt(socket)) {
        throw new NoTargetException(
            "no simulator of this user answers at " + socket + "; start one with sim serve");
      }
      return runAt(socket.toAbsolutePath(), index, () -> {});
    }
    Map<String, String> settings = fabric.settings();
    if (index > 1 && !settings.containsKey("genz_gcid")) {
      settings.putIfAbsent("nodes", Integer.toString(index + 1));
    }

    try (SimulatorProvider.Service daemon =
        simulator.serve(settings, fabric.seed(), Optional.empty(), this::warn)) {
      return runAt(daemon.socket(), index, daemon::close);
    }
  }

  private int runAt(Path daemon, int index, Runnable stopDaemon) throws InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    Map<String, String> environment = builder.environment();
    environment.putAll(Preload.environment(daemon, Preload.filesOf(daemon), index, environment));
    restoreLocale(environment);
    CompletableFuture<Process> started = new CompletableFuture<>();
    CtrlC.leaveTo(started);
    Process program = Tether.startInForeground(builder);
    started.complete(program);
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> end(program, stopDaemon), "zhpe-sim stop"));

    // How long to run is the program's own affair.
    return program.waitFor();
  }

  /** The launcher may have changed it for this JVM's sake. */
  private static void restoreLocale(Map<String, String> environment) {
    String users = System.getProperty("zhpe-test.LC_ALL");
    if (users != null) {
      environment.compute("LC_ALL", (name, ours) -> users.isEmpty() ? null : users);
    }
  }

  private static void end(Process program, Runnable stopDaemon) {
    List<ProcessHandle> descendants = program.descendants().toList();
    program.destroy();
    Deadline.spinUntil(BEFORE_KILL, () -> !program.isAlive());
    program.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    stopDaemon.run();
  }
}
