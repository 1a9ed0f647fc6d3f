package org.zhpetest.runner.internal.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.NoTargetException;
import org.zhpetest.api.internal.target.TargetChoice;
import org.zhpetest.runner.internal.TargetOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code record}: prints scenarios with a target's answers. */
@Command(
    name = "record",
    description = "Plays scenarios, and prints them with the target's answers as a recording.")
public final class RecordCommand implements Callable<Integer> {
  private static final Pattern COMMIT = Pattern.compile(":g([0-9a-f]{7,40})(?::|$)");

  @Spec private @Nullable CommandSpec spec;
  @Mixin private @Nullable TargetOptions target;
  @Mixin private PlayOptions options = new PlayOptions();

  @Override
  public Integer call() {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    List<Recording> scenarios = options.read("the scenario");
    Stages stages = options.stages(requireNonNull(target), err);
    return record(scenarios, commonStage(scenarios, stages), out, err);
  }

  /** A recording has one source. Scenarios that name none take that of the others. */
  private static Stage commonStage(List<Recording> scenarios, Stages stages) {
    List<Recording> shaped = scenarios.stream().filter(each -> !each.sources().isEmpty()).toList();
    Recording first = shaped.isEmpty() ? scenarios.get(0) : shaped.get(0);
    Stage stage = stages.of(first);
    for (Recording other : shaped) {
      if (!sourceLines(stages.of(other)).equals(sourceLines(stage))) {
        throw new BadInputException(
            first.file()
                + " and "
                + other.file()
                + " ask for simulators of different shapes; record them separately");
      }
    }
    return stage;
  }

  static int record(List<Recording> scenarios, Stage stage, PrintWriter out, PrintWriter err) {
    out.println("format 1");
    sourceLines(stage).forEach(out::println);
    List<Trouble> troubles = new ArrayList<>();
    int kept = 0;
    for (Recording scenario : scenarios) {
      // A recording's preamble tells of its own source, which is not the one answering now.
      if (!scenario.hasAnswers()) {
        scenario.preamble().forEach(out::println);
      }
      for (Recording.Case each : scenario.cases()) {
        CaseRecorder recorder = new CaseRecorder(each);
        Trouble trouble = recorder.playTwice(stage).orElse(null);
        if (trouble == null) {
          out.println();
          recorder.lines(note -> err.println("zhpe-test: note: " + note)).forEach(out::println);
          kept++;
          continue;
        }
        troubles.add(trouble);
        err.println("zhpe-test: not kept: " + trouble.message());
        if (trouble.kind() == Trouble.Kind.STUCK) {
          return Trouble.exitStatus(troubles);
        }
      }
      scenario.epilogue().forEach(out::println);
    }
    if (out.checkError()) {
      throw new NoTargetException("the recording could not be written to standard output");
    }
    err.println(
        kept + " recorded, " + troubles.size() + " not kept, from " + stage.target.description());
    return Trouble.exitStatus(troubles);
  }

  private static List<String> sourceLines(Stage stage) {
    String version = stage.target.driverVersion();
    boolean model = version.startsWith("model-");
    return List.of(
        "source target="
            + (model ? TargetChoice.SIM : stage.target.name())
            + " driver="
            + (model ? version : publicPart(version)),
        stage.shape.settings().entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue())
            .collect(joining(" ", "source ", "")));
  }

  /** The module's version goes on to name a repository, a host and a folder. */
  static String publicPart(String version) {
    Matcher commit = COMMIT.matcher(version);
    if (commit.find()) {
      return commit.group(1) + (version.contains(":dirty:") ? "-dirty" : "");
    }
    return version.matches("[\\w.+-]+") ? version : "unknown";
  }
}
