package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.process.OnSignal;
import org.zhpetest.core.process.Threads;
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
      "  zhpe-test sim exec --socket fabric --node 1 -- ./server",
      "  zhpe-test sim exec --nodes 4 --node all --timeout 60 -- ./ring"
    },
    modelTransformer = SimExecCommand.StopAtCommand.class)
final class SimExecCommand extends Subcommand {

  private static final Duration BEFORE_KILL = Duration.ofSeconds(30);

  private final Option<Path> socketOption =
      own.path(
          "socket",
          "PATH",
          "The daemon of sim serve to use, whose fabric the options after --timeout cannot shape."
              + " Default: one for this program alone.");
  private final Option<OptionalInt> node =
      own.value(
              "node",
              "N|all",
              "The node to run on, from 0; or all, to start the program on each node. It finds"
                  + " its own in ZHPE_SIM_NODE.",
              SimExecCommand::parseNode)
          .byDefault("0");
  private final Option<Duration> timeout =
      own.timeout("timeout", "Ends what still runs after this time. Default: none.")
          .orElse(ChronoUnit.CENTURIES.getDuration());
  @Mixin private FabricOptions fabric = new FabricOptions();
  @Mixin private ShowOptions show = new ShowOptions();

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

  /** Empty for all. */
  private static OptionalInt parseNode(String flag, String text) {
    return Choices.is(text, "all")
        ? OptionalInt.empty()
        : OptionalInt.of((int) Numbers.parse(flag, text, 0, Integer.MAX_VALUE - 1));
  }

  @Override
  public Integer call() throws InterruptedException {
    own.check(given());
    Set<String> shown = show.chosen();
    Path socket = find(socketOption).orElse(null);
    SimulatorProvider simulator = TargetChoice.simulator();
    if (socket != null) {
      refuseIf(
          fabric.areGiven(),
          "the daemon at --socket has its shape already; give those options to sim serve");
      refuseIf(
          !shown.isEmpty(), "the daemon at --socket does the showing; give --show to sim serve");
      if (!simulator.answersAt(socket)) {
        throw new NoTargetException(
            "no simulator of this user answers at " + socket + "; start one with sim serve");
      }
      return runAt(socket.toAbsolutePath(), () -> {});
    }
    Map<String, String> settings = fabric.settings();
    int index = get(node).orElse(0);
    if (index > 1 && !settings.containsKey("genz_gcid")) {
      settings.putIfAbsent("nodes", Integer.toString(index + 1));
    }

    try (SimulatorProvider.Service daemon =
        simulator.serve(settings, fabric.seed(), Optional.empty(), this::warn)) {
      ShowOptions.apply(shown, daemon, err());
      return runAt(daemon.socket(), daemon::close);
    }
  }

  private int runAt(Path daemon, Runnable stopDaemon) throws InterruptedException {
    OptionalInt one = get(node);
    return one.isPresent()
        ? runOnOne(builder(daemon, one.getAsInt()), stopDaemon)
        : runOnAll(daemon, stopDaemon);
  }

  private ProcessBuilder builder(Path daemon, int index) {
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    environment.putAll(Preload.environment(daemon, Preload.filesOf(daemon), index, environment));
    restoreLocale(environment);
    return builder;
  }

  private int runOnOne(ProcessBuilder builder, Runnable stopDaemon) throws InterruptedException {
    CompletableFuture<Process> started = new CompletableFuture<>();
    CtrlC.leaveTo(started);
    Process program = Tether.startInForeground(builder.inheritIO());
    started.complete(program);
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> end(program, stopDaemon), "zhpe-sim stop"));
    if (program.waitFor(get(timeout).toMillis(), TimeUnit.MILLISECONDS)) {
      return program.exitValue();
    }
    // On another thread, so that a stuck reader does not keep the program alive.
    String line = "ending the program after " + Text.seconds(get(timeout));
    Thread message = Threads.start("message", () -> warn(line));
    end(program, stopDaemon);
    message.join();
    return NodePrograms.TIMED_OUT;
  }

  private int runOnAll(Path daemon, Runnable stopDaemon) throws InterruptedException {
    // Node 0 is always tried, so that files that have gone are an error and not a run of nothing.
    int nodes = Math.max(1, Preload.countNodes(Preload.filesOf(daemon)));
    NodePrograms programs = new NodePrograms(out(), err());
    Runnable stop =
        () -> {
          programs.end();
          stopDaemon.run();
        };
    try (OnSignal unused = new OnSignal(stop);
        programs) {
      for (int index = 0; index < nodes; index++) {
        programs.start(builder(daemon, index));
      }
      return programs.await(get(timeout));
    }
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
    Threads.ended(program, BEFORE_KILL);
    program.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    stopDaemon.run();
  }
}
