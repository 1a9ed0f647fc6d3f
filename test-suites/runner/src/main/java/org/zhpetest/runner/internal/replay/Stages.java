package org.zhpetest.runner.internal.replay;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.Target;
import org.zhpetest.api.internal.target.TargetChoice;

/** Finds the stage for each file: the device, or a simulator of the file's shape. */
final class Stages {
  private final TargetChoice choice;
  private final Duration patience;
  private final PrintWriter err;
  private final Map<Map<String, String>, Stage> bySettings = new HashMap<>();
  private final Set<String> noted = new HashSet<>();

  Stages(TargetChoice choice, Duration patience, PrintWriter err) {
    this.choice = choice;
    this.patience = patience;
    this.err = err;
  }

  Stage of(Recording recording) {
    SourceSettings source = new SourceSettings(recording.sources(), TargetChoice.simulator());
    if (!choice.isSimulator()) {
      Stage device = bySettings.computeIfAbsent(Map.of(), unused -> stage(choice.resolve()));
      List<String> differences = source.differencesFrom(device.shape);
      if (!differences.isEmpty()) {
        note(
            recording.file()
                + " is of another shape, so answers may differ: this device has "
                + String.join(", ", differences));
      }
      return device;
    }
    if (!source.ignored().isEmpty()) {
      note("the simulator ignores these source keys: " + String.join(", ", source.ignored()));
    }
    return bySettings.computeIfAbsent(
        source.under(choice.simulatorSettings()),
        settings -> stage(simulator(recording, settings)));
  }

  private Target simulator(Recording recording, Map<String, String> settings) {
    try {
      return new TargetChoice(
              Optional.of(TargetChoice.SIM), choice.devfile(), choice.famModules(), settings)
          .resolve();
    } catch (BadInputException e) {
      // If the options are wrong by themselves, this says so and the file is not blamed.
      choice.resolve();
      String reason = String.valueOf(e.getMessage());
      int line =
          recording.sources().stream()
              .filter(source -> reason.contains(source.key()))
              .findFirst()
              .orElse(recording.sources().get(0))
              .line();
      throw new BadInputException(recording.file() + ":" + line + ": " + reason);
    }
  }

  private Stage stage(Target target) {
    return new Stage(target, patience, this::note);
  }

  /** Says something on standard error, once. */
  void note(String text) {
    if (noted.add(text)) {
      err.println("zhpe-test: note: " + text);
    }
  }
}
