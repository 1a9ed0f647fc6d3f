package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.options.NodeAddress;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.peer.KeyFile;
import org.zhpetest.harness.peer.PeerAccess;
import org.zhpetest.harness.peer.PeerException;
import org.zhpetest.harness.peer.PeerKey;
import org.zhpetest.harness.peer.PeerListener;
import org.zhpetest.harness.peer.PeerName;
import org.zhpetest.harness.peer.PeerName.Transport;
import org.zhpetest.harness.peer.PeerRoute;
import org.zhpetest.harness.peer.PeerServer;
import org.zhpetest.harness.peer.PeerService;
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
  private static final int BACKLOG = 1024;

  private final Option<String> listen =
      own.text(
              "listen",
              "ADDRESS",
              "Default: 127.0.0.1. On any address, a client must hold the key.")
          .orElse("127.0.0.1");
  private final Option<Integer> port =
      own.number("port", 0, 65535, "Default: 42042. With 0, any free one.")
          .alias("-p")
          .orElse(NodeAddress.DEFAULT_PORT);
  private final Option<Path> key = own.add(PeerAccess.KEY);
  private final Option<String> launcher = own.add(PeerAccess.LAUNCHER);
  private final Option<Boolean> plain =
      own.toggle(
          "plain",
          "Speak with HPE's driver.py, which has no key: offer memory, but no process, to whoever"
              + " connects or to --nodes. With -q, take each of --nodes as plain://.");
  private final Option<Boolean> stdio =
      own.toggle(
          "stdio",
          "Serve the run at the standard input and output, and end with it. --peer ssh://HOST"
              + " starts this.");
  private final Option<Boolean> adapterOnly =
      own.toggle(
          "adapter-only",
          "Lend only the RDMA adapters, for the verbs suite, and leave the zhpe device to other"
              + " programs. A node without that device needs no flag.");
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
    List<PeerName> peers =
        find(nodes).stream()
            .flatMap(all -> PeerName.parseAll(all, get(port)).stream())
            .map(
                peer ->
                    get(plain) && peer.transport() == Transport.TLS
                        ? new PeerName(Transport.PLAIN, "", peer.address())
                        : peer)
            .toList();
    for (Option<?> other : List.of(listen, port, key, plain, nodes)) {
      refuseIf(
          get(stdio) && given().has(other), "--stdio and " + other.flag() + " exclude each other");
    }
    refuseIf(
        !get(requester) && peers.stream().anyMatch(peer -> peer.transport() != Transport.PLAIN),
        "a responder connects only to HPE's driver.py, which has no key; give --plain and --nodes"
            + " HOST[:PORT]");
    List<Option<?>> ofDevice = List.of(plain, nodes, bringUp, devfile);
    for (Option<?> other : ofDevice) {
      refuseIf(
          get(adapterOnly) && given().has(other),
          "--adapter-only and " + other.flag() + " exclude each other");
    }
    refuseIf(given().has(listen) && dials, "--listen and --nodes exclude each other");
    refuseIf(
        get(requester) && get(responder),
        "--requester and --responder exclude each other; start one process for each");
    refuseIf(get(requester) && !dials, "--requester needs --nodes");
    refuseIf(
        given().has(out) && !get(requester), "--out needs --requester; a responder has no results");
    refuseIf(given().has(launcher) && !get(requester), "--peer-launcher needs --requester");
    // These have the names of a run's options.
    Options shared = given().only(List.of(key, launcher, bringUp, devfile, timeout, out));
    Options options = shared.with(TargetOptions.TARGET, TargetChoice.DEVICE);
    if (get(requester)) {
      return request(options, peers);
    }
    Consumer<String> log = get(stdio) ? line -> err().println(Text.printable(line)) : this::say;
    List<PeerService<?>> services = PeerService.installed();
    List<String> offers = services.stream().flatMap(each -> each.offer().stream()).toList();
    boolean deviceAskedFor = get(stdio) || ofDevice.stream().anyMatch(given()::has);
    if (get(adapterOnly) || (!deviceAskedFor && !offers.isEmpty() && !isZhpeNode())) {
      // A run that has started this through ssh decides itself what the lack means.
      if (offers.isEmpty() && !get(stdio)) {
        throw new NoTargetException("cannot be a peer: this machine has no RDMA adapter");
      }
      PeerServer server = PeerServer.withoutDevice(services, isZhpeNode(), get(timeout), log);
      return respond(server, offers, peers, log);
    }
    Target target = TargetChoice.of(options).resolve();
    PeerServer server = new PeerServer(target, get(bringUp), get(timeout), log);
    log.accept(
        String.format("Peer with GCID %#x on %s", server.uuid().gcid(), target.description()));
    return respond(server, offers, peers, log);
  }

  /** Whether this machine has the device, or a bridge whose driver is not loaded. */
  private static boolean isZhpeNode() {
    try {
      return !TargetChoice.of(new Options(Map.of())).isSimulator();
    } catch (NoTargetException bridgeWithoutDriver) {
      return true;
    }
  }

  boolean isRequester() {
    return get(requester);
  }

  private int request(Options options, List<PeerName> named) {
    String peers = named.stream().map(PeerName::toString).collect(joining(","));
    // Not the suite by name, which would be required: driver.py can serve less than half of it.
    Options run = options.with(RunOptions.TEST, "peer/*").with(DriverOptions.PEER, peers);
    return Run.of(run, Catalog.shipped(), out()).exitStatus();
  }

  private int respond(
      PeerServer server, List<String> offers, List<PeerName> peers, Consumer<String> log)
      throws InterruptedException {
    try (server) {
      if (peers.isEmpty()) {
        offers.forEach(offer -> log.accept("Lends " + offer));
      }
      if (get(stdio)) {
        server.serve(System.in, new FileOutputStream(FileDescriptor.out));
      } else if (peers.isEmpty()) {
        listen(
            new PeerListener(server, readKey(), get(plain), get(timeout), log),
            get(listen),
            get(port));
      } else {
        dial(server, peers);
      }
    }
    return ExitStatus.PASSED;
  }

  private PeerKey readKey() {
    KeyFile file = PeerAccess.of(given()).key();
    boolean made = file.makeIfAbsent();
    PeerKey read = file.read();
    say(
        (made ? "Made the key " : "The key is ")
            + file.path()
            + "; a run on a node that does not share this file needs a copy.");
    return read;
  }

  private void listen(PeerListener peer, String host, int number) {
    try (ServerSocket listener = new ServerSocket(number, BACKLOG, InetAddress.getByName(host))) {
      if (get(plain)) {
        say("With --plain, whoever can connect is offered memory, though no process.");
      }
      InetAddress bound = listener.getInetAddress();
      say("Listening at " + new NodeAddress(bound.getHostAddress(), listener.getLocalPort()));
      peer.serve(listener);
    } catch (IOException e) {
      throw new BadInputException(
          "cannot listen at " + new NodeAddress(host, number) + ": " + e.getMessage());
    }
  }

  /** The others may never hang up, so the first error ends them all. */
  private void dial(PeerServer server, List<PeerName> peers) throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(peers.size());
    CompletionService<PeerName> calls = new ExecutorCompletionService<>(threads);
    try {
      for (PeerName peer : peers) {
        PeerRoute route = new PeerRoute(peer, PeerAccess.of(given()), get(timeout));
        Future<?> unused = calls.submit(() -> server.dial(route), peer);
      }
      for (int ended = 0; ended < peers.size(); ended++) {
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
