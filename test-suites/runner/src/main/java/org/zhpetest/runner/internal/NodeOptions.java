package org.zhpetest.runner.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zhpetest.runner.internal.options.TargetOptions;
import picocli.CommandLine.Option;

/** What a node has and must run, besides its target: the options that run and doctor share. */
final class NodeOptions {
  @Option(
      names = "--require",
      paramLabel = "S",
      description =
          "A suite or group that has to run, instead of being listed as not run; may be repeated.")
  private List<String> required = new ArrayList<>();

  @Option(
      names = {"-D", "--datafile"},
      paramLabel = "FILE",
      description = "The file to send in transfer/datafile.")
  private @Nullable String datafile;

  @Option(
      names = "--sha256sums",
      paramLabel = "FILE",
      description = "A list from sha256sum, which the datafile and any module must match.")
  private @Nullable String digests;

  @Option(
      names = {"-n", "--peer", "--nodes"},
      paramLabel = "HOST[:PORT]",
      description =
          "A node that runs the peer command, or driver.py -N -r. The simulator starts its own.")
  private List<String> peers = new ArrayList<>();

  @Option(
      names = {"-B", "--bringup"},
      description = "Import peers as FAM, with no messages between the drivers.")
  private @Nullable Boolean bringUp;

  @Option(
      names = "--known-failures",
      paramLabel = "FILE",
      description = "Tests that are expected to fail, instead of the shipped list.")
  private @Nullable String knownFailures;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a completion or message may take. Default: 10.")
  private @Nullable String timeout;

  Map<String, String> byName() {
    Map<String, String> options = new LinkedHashMap<>();
    TargetOptions.put(options, "require", required);
    TargetOptions.put(options, "datafile", datafile);
    TargetOptions.put(options, "sha256sums", digests);
    TargetOptions.put(options, "peer", peers);
    TargetOptions.put(options, "bringup", bringUp);
    TargetOptions.put(options, "known-failures", knownFailures);
    TargetOptions.put(options, "timeout", timeout);
    return options;
  }
}
