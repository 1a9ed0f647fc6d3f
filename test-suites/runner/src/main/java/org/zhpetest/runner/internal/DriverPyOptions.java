package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.zhpetest.runner.internal.options.Subcommand.refuseIf;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.options.NodeAddress;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.zhpe.DriverOptions;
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
  Options addTo(Options flags, Options named) {
    refuseIf(devfile != null && flags.has(TargetOptions.DEVFILE), "-d is --devfile; give one");
    refuseIf(famGcid != null && !fam, "-F only names the FAM; add -f, which overwrites it");
    refuseIf(port != null && !flags.has(DriverOptions.PEER), "-p is the port of -n; add -n HOST");
    refuseIf(
        net && responder && !requester,
        "to be another node's responder, use the peer command: peer --listen ADDRESS");
    refuseIf(
        net && !named.has(DriverOptions.PEER) && !named.has(RunOptions.LAB),
        "-N needs -n HOST: a run connects to its peers, and only the peer command listens");
    Options options = flags.with(TargetOptions.DEVFILE, devfile);
    if (famGcid != null) {
      options =
          options.with(
              TargetOptions.FAM,
              famGcid + flags.text(TargetOptions.FAM).map(","::concat).orElse(""));
    } else if (fam && !named.has(RunOptions.LAB) && !named.has(TargetOptions.FAM)) {
      options = options.with(TargetOptions.FAM, DEFAULT_FAM);
    }
    if (port != null) {
      int number = (int) Numbers.parse("--port", port, 1, 65535);
      options =
          options.with(
              DriverOptions.PEER,
              Stream.of(flags.text(DriverOptions.PEER).orElseThrow().split(",", -1))
                  .map(peer -> NodeAddress.parse(peer, number).toString())
                  .collect(joining(",")));
    }
    if (postMortem && !flags.has(RunOptions.UNTIL_FAILURE)) {
      options = options.with(RunOptions.UNTIL_FAILURE, true);
      options =
          flags.has(RunOptions.DURATION) ? options : options.withDefault(RunOptions.REPEAT, 1);
    }
    return verbosity.length == 0 ? options : options.with(RunOptions.VERBOSITY, verbosity.length);
  }
}
