package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.recording.CasePlayers;
import org.zhpetest.harness.recording.Recorder;
import org.zhpetest.harness.recording.Recording;
import org.zhpetest.harness.recording.RecordingParser;
import org.zhpetest.harness.recording.Replayer;
import org.zhpetest.runner.internal.options.Subcommand;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code record} and {@code replay}, which both play files against a target. */
abstract class PlayCommand extends Subcommand {
  @Mixin private TargetFlags target = new TargetFlags();

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "See docs/recordings.md.")
  private List<Path> files = new ArrayList<>();

  private final Option<Duration> timeout =
      own.timeout("step-timeout", "How long one step may take before the driver counts as stuck.")
          .byDefault("60");

  /** Parses every file first, so that nothing is played if any is malformed. */
  int play(String what, BiFunction<List<Recording>, CasePlayers, Integer> action) {
    List<Recording> read = files.stream().map(file -> RecordingParser.read(what, file)).toList();
    try (CasePlayers players = new CasePlayers(target.choice(), get(timeout), err())) {
      return action.apply(read, players);
    }
  }

  @CommandLine.Command(
      name = "record",
      description = "Plays scenarios, and prints them with the target's answers as a recording.")
  static final class RecordAnswers extends PlayCommand {
    @Override
    public Integer call() {
      return play(
          "the scenario",
          (scenarios, players) -> Recorder.record(scenarios, players, out(), err()));
    }
  }

  @CommandLine.Command(
      name = "replay",
      description = "Plays recordings, and checks the target's answers.")
  static final class Replay extends PlayCommand {
    @Override
    public Integer call() {
      return play(
          "the recording", (recordings, players) -> Replayer.replay(recordings, players, out()));
    }
  }
}
