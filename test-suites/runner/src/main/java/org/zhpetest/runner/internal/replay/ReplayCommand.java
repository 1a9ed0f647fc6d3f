package org.zhpetest.runner.internal.replay;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.runner.internal.TargetOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code replay}: checks that a target gives the recorded answers. */
@Command(name = "replay", description = "Plays recordings, and checks the target's answers.")
public final class ReplayCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private @Nullable TargetOptions target;
  @Mixin private PlayOptions options = new PlayOptions();

  @Override
  public Integer call() {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    List<Recording> recordings = options.read("the recording");
    for (Recording recording : recordings) {
      if (!recording.hasAnswers()) {
        throw new BadInputException(
            recording.file()
                + " has no answers, so replay would check nothing; record turns a scenario into a"
                + " recording");
      }
    }
    Stages stages = options.stages(requireNonNull(target), spec.commandLine().getErr());
    List<Stage> stageOfFile = recordings.stream().map(stages::of).toList();
    recordings.stream()
        .flatMap(recording -> recording.cases().stream())
        .filter(each -> !each.hasAnswers())
        .forEach(each -> stages.note(each.place() + ": case " + each.name() + " has no answers"));
    return replay(recordings, stageOfFile, out);
  }

  static int replay(List<Recording> recordings, List<Stage> stageOfFile, PrintWriter out) {
    List<Trouble> troubles = new ArrayList<>();
    int played = 0;
    boolean stuck = false;
    for (int index = 0; index < recordings.size() && !stuck; index++) {
      Recording recording = recordings.get(index);
      Stage stage = stageOfFile.get(index);
      out.println("Replaying " + recording.file() + " on " + stage.target.description());
      for (Recording.Case each : recording.cases()) {
        played++;
        Trouble trouble = stage.play(each, Layout.SCATTERED, ReplayCommand::judge).orElse(null);
        if (trouble == null) {
          continue;
        }
        troubles.add(trouble);
        out.println(trouble.kind() + " " + trouble.message());
        stuck = trouble.kind() == Trouble.Kind.STUCK;
        if (stuck) {
          break;
        }
      }
    }
    out.println((played - troubles.size()) + " passed, " + troubles.size() + " failed");
    return Trouble.exitStatus(troubles);
  }

  private static Optional<String> judge(Step step, int round, Outcome outcome, Bindings bindings) {
    if (step.answer().isEmpty() && outcome instanceof Outcome.Violation) {
      return Optional.of("no correct driver gives " + outcome);
    }
    return step.answer()
        .flatMap(
            answer ->
                answer
                    .mismatch(outcome, bindings)
                    .map(actual -> "expected: " + answer.text() + "\nactual:   " + actual));
  }
}
