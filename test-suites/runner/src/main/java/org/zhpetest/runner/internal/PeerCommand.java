package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.options.NodeAddress;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.peer.PeerException;
import org.zhpetest.harness.peer.PeerServer;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.run.Run;
import org.zhpetest.harness.zhpe.DriverOptions;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code peer}. Its short options are those of driver.py. */
@CommandLine.Command(
    name = "peer",
    description = "The far end of two-node tests, for run --peer and for HPE's driver.py.",
    sortOptions = false)
final class PeerCommand implements Callable<Integer> {
  private static final int BACKLOG = 64;

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      description = "Default: 127.0.0.1. Whoever can reach any other address can act as this user.")
  private @Nullable String listen;

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description = "Default: 42042. With 0, any free one.")
  private String port = Integer.toString(NodeAddress.DEFAULT_PORT);

  @Option(
      names = {"-n", "--nodes"},
      paramLabel = "HOST[:PORT]",
      split = ",",
      description = "Connect to these nodes instead of listening, and end when they hang up.")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = {"-r", "--responder"},
      description = "Offer memory, and lend processes. This is the default.")
  private boolean responder;

  @Option(
      names = {"-q", "--requester"},
      description = "Run the peer suite against --nodes, as run --suite peer does.")
  private boolean requester;

  @Option(
      names = {"-B", "--bringup"},
      description = "Import peers as FAM, with no messages between the drivers.")
  private boolean bringUp;

  @Option(
      names = {"-d", "--devfile"},
      paramLabel = "FILE",
      description = "The device, if not /dev/zhpe.")
  private @Nullable String devfile;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a peer may take to answer. Default: 10.")
  private @Nullable String timeout;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where a requester's results go. Default: zhpe-results.")
  private @Nullable String out;

  @Override
  public Integer call() throws InterruptedException {
    int number = (int) Numbers.parse("--port", port, nodes.isEmpty() ? 0 : 1, 65535);
    List<NodeAddress> addresses =
        nodes.stream().map(node -> NodeAddress.parse(node, number)).toList();
    refuseIf(listen != null && !nodes.isEmpty(), "--listen and --nodes exclude each other");
    refuseIf(
        requester && responder,
        "--requester and --responder exclude each other; start one process for each");
    refuseIf(requester && nodes.isEmpty(), "--requester needs --nodes");
    refuseIf(out != null && !requester, "--out needs --requester; a responder has no results");
    Options options =
        new Options(Map.of())
            .with(TargetOptions.TARGET, TargetChoice.DEVICE)
            .with(TargetOptions.DEVFILE, devfile)
            .with(RunOptions.TIMEOUT, timeout);
    return requester ? request(options, addresses) : respond(options, addresses, number);
  }

  boolean isRequester() {
    return requester;
  }

  private int request(Options options, List<NodeAddress> addresses) {
    // Not the suite by name, which would be required: driver.py can serve less than half of it.
    Options ofRun =
        options
            .with(RunOptions.TEST, "peer/*")
            .with(
                DriverOptions.PEER,
                addresses.stream().map(NodeAddress::toString).collect(joining(",")))
            .with(DriverOptions.BRINGUP, bringUp ? true : null)
            .with(RunOptions.OUT, out);
    return Run.of(ofRun, Catalog.shipped(), console()).exitStatus();
  }

  private int respond(Options options, List<NodeAddress> addresses, int number)
      throws InterruptedException {
    Duration limit = options.get(RunOptions.TIMEOUT);
    Target target = TargetChoice.of(options).resolve();
    try (PeerServer server = new PeerServer(target, bringUp, limit, this::say)) {
      say(String.format("Peer with GCID %#x on %s", server.uuid().gcid(), target.description()));
      if (addresses.isEmpty()) {
        listen(server, number);
      } else {
        dial(server, addresses);
      }
    }
    return ExitStatus.PASSED;
  }

  private void listen(PeerServer server, int number) {
    String host = Objects.requireNonNullElse(listen, "127.0.0.1");
    try (ServerSocket listener = new ServerSocket(number, BACKLOG, InetAddress.getByName(host))) {
      say(
          "Listening at "
              + new NodeAddress(
                  listener.getInetAddress().getHostAddress(), listener.getLocalPort()));
      if (!listener.getInetAddress().isLoopbackAddress()) {
        say("There is no authentication: whoever can connect can act as this user.");
      }
      server.serve(listener);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot listen at " + new NodeAddress(host, number) + ": " + e.getMessage());
    }
  }

  /** The others may never hang up, so the first error ends them all. */
  private static void dial(PeerServer server, List<NodeAddress> addresses)
      throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(addresses.size());
    CompletionService<NodeAddress> calls = new ExecutorCompletionService<>(threads);
    try {
      for (NodeAddress address : addresses) {
        Future<?> unused = calls.submit(() -> server.dial(address), address);
      }
      for (int ended = 0; ended < addresses.size(); ended++) {
        calls.take().get();
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof PeerException lost) {
        throw new NoTargetException(String.valueOf(lost.getMessage()));
      }
      throw e.getCause() instanceof BadInputException mistake
          ? mistake
          : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }

  private void say(String line) {
    console().println(Text.printable(line));
  }

  private PrintWriter console() {
    return requireNonNull(spec).commandLine().getOut();
  }

  private static void refuseIf(boolean wrong, String why) {
    if (wrong) {
      throw new BadInputException(why);
    }
  }
}
