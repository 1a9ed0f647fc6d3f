package org.zhpetest.runner.internal.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Plays one case in both layouts, and writes down what the two plays agree on. */
final class CaseRecorder {
  private final Recording.Case scenario;
  private final List<Play> plays = new ArrayList<>();

  /** Consecutive rounds of a step that had the same result. */
  private record Run(int rounds, Observation common) {}

  private static final class Play implements Stage.Listener {
    final List<List<Run>> runsOfStep = new ArrayList<>();

    private final Observer observer;

    Play(Shape shape) {
      observer = new Observer(shape);
    }

    @Override
    public Optional<String> played(Step step, int round, Outcome outcome, Bindings bindings) {
      if (outcome instanceof Outcome.Violation) {
        return Optional.of("no correct driver gives " + outcome);
      }
      if (round == 1) {
        runsOfStep.add(new ArrayList<>());
      }
      List<Run> runs = runsOfStep.get(runsOfStep.size() - 1);
      Observation seen = observer.observe(step, outcome, bindings);
      int last = runs.size() - 1;
      if (last >= 0 && runs.get(last).common.result().equals(seen.result())) {
        runs.set(last, new Run(runs.get(last).rounds + 1, runs.get(last).common.commonWith(seen)));
      } else {
        runs.add(new Run(1, seen));
      }
      return Optional.empty();
    }
  }

  CaseRecorder(Recording.Case scenario) {
    this.scenario = scenario;
  }

  Optional<Trouble> playTwice(Stage stage) {
    for (Layout layout : Layout.values()) {
      Play play = new Play(stage.shape);
      Optional<Trouble> trouble = stage.play(scenario, layout, play);
      if (trouble.isPresent()) {
        return trouble;
      }
      plays.add(play);
    }
    return Optional.empty();
  }

  /** The case with its answers. A repeated step whose result changes becomes several. */
  List<String> lines(Consumer<String> notes) {
    List<String> lines = new ArrayList<>(scenario.comments());
    lines.add("case " + scenario.name());
    for (int index = 0; index < scenario.steps().size(); index++) {
      Step step = scenario.steps().get(index);
      lines.addAll(step.comments());
      List<Run> first = plays.get(0).runsOfStep.get(index);
      List<Run> second = plays.get(1).runsOfStep.get(index);
      if (!results(first).equals(results(second))) {
        notes.accept(
            step.place()
                + ": no answer kept, as the two plays differ: "
                + step.text(step.repeat()));
        lines.add(step.text(step.repeat()));
        continue;
      }
      for (int run = 0; run < first.size(); run++) {
        String answer = first.get(run).common.commonWith(second.get(run).common).answer();
        lines.add(step.text(first.get(run).rounds) + (answer.isEmpty() ? "" : " => " + answer));
      }
    }
    return lines;
  }

  private static List<String> results(List<Run> runs) {
    return runs.stream().map(run -> run.rounds + " " + run.common.result()).toList();
  }
}
