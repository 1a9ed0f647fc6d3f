package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.harness.options.PeerAddress;
import org.zhpetest.runner.internal.options.TargetOptions;
import picocli.CommandLine.Option;

/** The flags of HPE's driver.py that are no mere short form of one of run's own. */
final class DriverPyOptions {
  private static final String DEFAULT_FAM = "0x40";

  @Option(names = "-d", paramLabel = "FILE", description = "As --devfile.")
  private @Nullable String devfile;

  @Option(
      names = "-f",
      description = "As --fam with the GCID of -F, else the lab file's FAM, else 0x40.")
  private boolean fam;

  @Option(
      names = {"-F", "--fam_gcid"},
      paramLabel = "GCID",
      description = "The FAM that -f overwrites.")
  private @Nullable String famGcid;

  @Option(
      names = {"-k", "--keyboard"},
      description = "Wait for Enter before each test.")
  private @Nullable Boolean keyboard;

  @Option(
      names = {"-L", "--load_store", "--no-load-store"},
      description = "Leave out the tests that load or store through a window, and the model suite.")
  private @Nullable Boolean noLoadStore;

  @Option(
      names = {"-l", "--loopback"},
      description = "Refuse a driver that has genz_loopback=0.")
  private @Nullable Boolean loopback;

  @Option(
      names = {"-N", "--net"},
      description = "Refuse to run without --peer or --lab.")
  private boolean net;

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description = "The port of each --peer that names none. Default: 42042.")
  private @Nullable String port;

  @Option(
      names = {"-P", "--post_mortem"},
      description = "Stop at the first failure, and leave the driver as that left it.")
  private boolean postMortem;

  @Option(
      names = {"-q", "--requester"},
      description = "A run is always the requester.")
  private boolean requester;

  @Option(
      names = {"-r", "--responder"},
      description = "A run is always its own responder. For other nodes, use the peer command.")
  private boolean responder;

  @Option(
      names = {"-O", "--overlap"},
      description = "Overlap checking is always tested, by memory/overlap-*.")
  @SuppressWarnings("UnusedVariable")
  private boolean overlap;

  @Option(
      names = {"-Q", "--queue_test"},
      description = "Running out of queues is always tested, by queues/exhaust*.")
  @SuppressWarnings("UnusedVariable")
  private boolean queueTest;

  @Option(
      names = {"-v", "--verbosity"},
      description = "Print a line for each test; twice, also its steps.")
  private boolean[] verbosity = {};

  /**
   * Turns them into run's own.
   *
   * @param named the options that a flag or a property gives
   */
  void addTo(Map<String, String> options, Set<String> named) {
    refuseIf(devfile != null && options.containsKey("devfile"), "-d is --devfile; give one");
    refuseIf(famGcid != null && !fam, "-F only names the FAM; add -f, which overwrites it");
    refuseIf(port != null && !options.containsKey("peer"), "-p is the port of -n; add -n HOST");
    refuseIf(
        net && responder && !requester,
        "to be another node's responder, use the peer command: peer --listen ADDRESS");
    refuseIf(
        net && !named.contains("peer") && !named.contains("lab"),
        "-N needs -n HOST: a run connects to its peers, and only the peer command listens");
    TargetOptions.put(options, "devfile", devfile);
    if (famGcid != null) {
      options.merge("fam", famGcid, (others, first) -> first + "," + others);
    } else if (fam && !named.contains("lab") && !named.contains("fam")) {
      options.put("fam", DEFAULT_FAM);
    }
    if (port != null) {
      int number = (int) Numbers.parse("--port", port, 1, 65535);
      options.computeIfPresent(
          "peer",
          (name, peers) ->
              Stream.of(peers.split(",", -1))
                  .map(peer -> PeerAddress.parse(peer, number).toString())
                  .collect(joining(",")));
    }
    if (postMortem
        && options.putIfAbsent("until-failure", "true") == null
        && !options.containsKey("duration")) {
      options.putIfAbsent("repeat", "1");
    }
    TargetOptions.put(options, "keyboard", keyboard);
    TargetOptions.put(options, "no-load-store", noLoadStore);
    TargetOptions.put(options, "loopback", loopback);
    TargetOptions.put(
        options, "verbosity", verbosity.length == 0 ? null : Integer.toString(verbosity.length));
  }

  private static void refuseIf(boolean wrong, String why) {
    if (wrong) {
      throw new BadInputException(why);
    }
  }
}
