package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.BadInputException;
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
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;

/** {@code peer}. Its short options are those of driver.py. */
@CommandLine.Command(
    name = "peer",
    description = "The far end of two-node tests, for run --peer and for HPE's driver.py.")
final class PeerCommand extends Subcommand {
  private static final int BACKLOG = 64;

  private final Option<String> listen =
      own.text(
              "listen",
              "ADDRESS",
              "Default: 127.0.0.1. Whoever can reach any other address can act as this user.")
          .orElse("127.0.0.1");
  private final Option<Integer> port =
      own.number("port", 0, 65535, "Default: 42042. With 0, any free one.")
          .alias("-p")
          .orElse(NodeAddress.DEFAULT_PORT);
  private final Option<String> nodes =
      own.text(
              "nodes",
              "HOST[:PORT]",
              "Connect to these nodes instead of listening, and end when they hang up.")
          .alias("-n")
          .repeated(",");
  private final Option<Boolean> responder =
      own.toggle("responder", "Offer memory, and lend processes. This is the default.").alias("-r");
  private final Option<Boolean> requester =
      own.toggle("requester", "Run the peer suite against --nodes, as run --test 'peer/*' does.")
          .alias("-q");
  private final Option<Boolean> bringUp = own.add(DriverOptions.BRINGUP);
  private final Option<Path> devfile = own.add(TargetOptions.DEVFILE);
  private final Option<Duration> timeout =
      own.timeout("timeout", "How long a peer may take to answer.").byDefault("10");
  private final Option<Path> out =
      own.path("out", "DIR", "Where a requester's results go. Default: zhpe-results.");

  @Override
  public Integer call() throws InterruptedException {
    boolean dials = own.check(given()).has(nodes);
    refuseIf(dials && get(port) == 0, "--port must be from 1 to 65535 with --nodes");
    List<NodeAddress> addresses =
        find(nodes).stream()
            .flatMap(all -> Stream.of(all.split(",", -1)))
            .map(node -> NodeAddress.parse(node, get(port)))
            .toList();
    refuseIf(given().has(listen) && dials, "--listen and --nodes exclude each other");
    refuseIf(
        get(requester) && get(responder),
        "--requester and --responder exclude each other; start one process for each");
    refuseIf(get(requester) && !dials, "--requester needs --nodes");
    refuseIf(
        given().has(out) && !get(requester), "--out needs --requester; a responder has no results");
    // These have the names of a run's options.
    Options shared = given().only(List.of(bringUp, devfile, timeout, out));
    Options options = shared.with(TargetOptions.TARGET, TargetChoice.DEVICE);
    return get(requester)
        ? request(options, addresses)
        : respond(TargetChoice.of(options).resolve(), addresses);
  }

  boolean isRequester() {
    return get(requester);
  }

  private int request(Options options, List<NodeAddress> addresses) {
    String peers = addresses.stream().map(NodeAddress::toString).collect(joining(","));
    // Not the suite by name, which would be required: driver.py can serve less than half of it.
    Options run = options.with(RunOptions.TEST, "peer/*").with(DriverOptions.PEER, peers);
    return Run.of(run, Catalog.shipped(), out()).exitStatus();
  }

  private int respond(Target target, List<NodeAddress> addresses) throws InterruptedException {
    try (PeerServer server = new PeerServer(target, get(bringUp), get(timeout), this::say)) {
      say(String.format("Peer with GCID %#x on %s", server.uuid().gcid(), target.description()));
      if (addresses.isEmpty()) {
        listen(server, get(listen), get(port));
      } else {
        dial(server, addresses);
      }
    }
    return ExitStatus.PASSED;
  }

  private void listen(PeerServer server, String host, int number) {
    try (ServerSocket listener = new ServerSocket(number, BACKLOG, InetAddress.getByName(host))) {
      InetAddress bound = listener.getInetAddress();
      say("Listening at " + new NodeAddress(bound.getHostAddress(), listener.getLocalPort()));
      if (!bound.isLoopbackAddress()) {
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
      throw e.getCause() instanceof BadInputException bad ? bad : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
