package org.zhpetest.runner.internal.replay;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.recording.CasePlayers;
import org.zhpetest.harness.recording.Recorder;
import org.zhpetest.harness.recording.Recording;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code record}: prints scenarios with a target's answers. */
@Command(
    name = "record",
    description = "Plays scenarios, and prints them with the target's answers as a recording.")
public final class RecordCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private TargetFlags target = new TargetFlags();
  @Mixin private PlayOptions options = new PlayOptions();

  @Override
  public Integer call() {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    List<Recording> scenarios = options.read("the scenario");
    try (CasePlayers players = options.players(target, err)) {
      return Recorder.record(scenarios, players, out, err);
    }
  }
}
