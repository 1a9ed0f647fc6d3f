package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.zhpetest.core.input.BadInputException.refuseIf;
import static org.zhpetest.core.target.TargetOptions.FAM;
import static org.zhpetest.harness.zhpe.DriverOptions.PEER;

import java.util.stream.Stream;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.peer.PeerName;
import org.zhpetest.runner.internal.options.OptionFlags;
import picocli.CommandLine;

/** The flags of HPE's driver.py that are no mere short form of one of run's own. */
final class DriverPyOptions extends OptionFlags {
  private static final String DEFAULT_FAM = "0x40";

  private final Option<String> famGcid =
      own.text("fam_gcid", "GCID", "The FAM that -f overwrites.").alias("-F");
  private final Option<Boolean> net =
      own.toggle("net", "Refuse to run without --peer or --lab.").alias("-N");
  private final Option<Integer> port =
      own.number("port", 1, 65535, "The port of each --peer that names none. Default: 42042.")
          .alias("-p");
  private final Option<Boolean> postMortem =
      own.toggle("post_mortem", "Stop at the first failure, and leave the driver as that left it.")
          .alias("-P");
  private final Option<Boolean> requester =
      own.toggle("requester", "A run is always the requester.").alias("-q");
  private final Option<Boolean> responder =
      own.toggle(
              "responder",
              "A run is always its own responder. For other nodes, use the peer command.")
          .alias("-r");

  @CommandLine.Option(
      names = "-f",
      description = "As --fam with the GCID of -F, else the lab file's FAM, else 0x40.")
  private boolean fam;

  @CommandLine.Option(
      names = {"-v", "--verbosity"},
      description = "Print a line for each test; twice, also its steps.")
  private boolean[] verbosity = {};

  DriverPyOptions() {
    own.toggle("overlap", "Overlap checking is always tested, by memory/overlap-*.").alias("-O");
    own.toggle("queue_test", "Running out of queues is always tested, by queues/exhaust*.")
        .alias("-Q");
  }

  /**
   * Turns them into run's own.
   *
   * @param named the options that a flag or a property gives
   */
  Options addTo(Options flags, Options named) {
    refuseIf(given().has(famGcid) && !fam, "-F only names the FAM; add -f, which overwrites it");
    refuseIf(given().has(port) && !flags.has(PEER), "-p is the port of -n; add -n HOST");
    refuseIf(
        get(net) && get(responder) && !get(requester),
        "to be another node's responder, use the peer command: peer --listen ADDRESS, with --plain"
            + " for driver.py");
    refuseIf(
        get(net) && !named.has(PEER) && !named.has(RunOptions.LAB),
        "-N needs -n HOST: a run connects to its peers, and only the peer command listens");
    Options options = flags;
    if (given().has(famGcid)) {
      options = options.with(FAM, get(famGcid) + flags.text(FAM).map(","::concat).orElse(""));
    } else if (fam && !named.has(RunOptions.LAB) && !named.has(FAM)) {
      options = options.with(FAM, DEFAULT_FAM);
    }
    if (given().has(port)) {
      Stream<String> peers =
          Stream.of(flags.text(PEER).orElseThrow().split(",", -1))
              .map(peer -> PeerName.parse(peer, get(port)).toString());
      options = options.with(PEER, peers.collect(joining(",")));
    }
    if (get(postMortem) && !flags.has(RunOptions.UNTIL_FAILURE)) {
      options = options.with(RunOptions.UNTIL_FAILURE, true);
      options =
          flags.has(RunOptions.DURATION) ? options : options.withDefault(RunOptions.REPEAT, 1);
    }
    return verbosity.length == 0 ? options : options.with(RunOptions.VERBOSITY, verbosity.length);
  }
}
