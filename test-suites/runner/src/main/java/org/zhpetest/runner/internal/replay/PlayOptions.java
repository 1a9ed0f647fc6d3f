package org.zhpetest.runner.internal.replay;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.harness.recording.CasePlayers;
import org.zhpetest.harness.recording.Recording;
import org.zhpetest.harness.recording.RecordingParser;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that record and replay share. */
final class PlayOptions {
  @Option(
      names = "--step-timeout",
      paramLabel = "TIME",
      description = "How long one step may take before the driver counts as stuck. Default: 60.")
  private String timeout = "60";

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "See docs/recordings.md.")
  private List<Path> files = new ArrayList<>();

  /** Parses every file, so that nothing is played if any is malformed. */
  List<Recording> read(String what) {
    return files.stream().map(file -> RecordingParser.read(what, file)).toList();
  }

  CasePlayers players(TargetFlags target, PrintWriter err) {
    return new CasePlayers(
        target.choice(), OptionGroup.parseTimeout("--step-timeout", timeout), err);
  }
}
