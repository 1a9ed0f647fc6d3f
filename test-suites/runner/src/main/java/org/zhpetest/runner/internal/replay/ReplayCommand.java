package org.zhpetest.runner.internal.replay;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.recording.CasePlayers;
import org.zhpetest.harness.recording.Recording;
import org.zhpetest.harness.recording.Replayer;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code replay}: checks that a target gives the recorded answers. */
@Command(name = "replay", description = "Plays recordings, and checks the target's answers.")
public final class ReplayCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private TargetFlags target = new TargetFlags();
  @Mixin private PlayOptions options = new PlayOptions();

  @Override
  public Integer call() {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    List<Recording> recordings = options.read("the recording");
    try (CasePlayers players = options.players(target, spec.commandLine().getErr())) {
      return Replayer.replay(recordings, players, out);
    }
  }
}
