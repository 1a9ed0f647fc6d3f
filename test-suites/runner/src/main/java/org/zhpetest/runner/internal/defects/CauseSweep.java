package org.zhpetest.runner.internal.defects;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.target.SeededDefect;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.causes.Causes;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.report.Console;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.FailureGroup;
import org.zhpetest.harness.results.Header;
import org.zhpetest.harness.results.Journal;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Results;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.run.Run;

/**
 * {@code defects --causes}: a whole run against each defect, to see that it reads as a few causes,
 * and that two defects do not read as one.
 */
final class CauseSweep {
  private static final String SUITE = "causes";
  private static final String NINE_IN_TEN = SUITE + "/nine-in-ten";
  private static final int MOST_CAUSES = 10;
  private static final int FEW_CAUSES = 3;
  private static final int MOST_PARTNERS = 3;

  /** They try everything, so that two defects which both fail them may still be unrelated. */
  private static final Set<String> TRY_EVERYTHING =
      Set.of("model/random", "model/replay", "protocol/recorded");

  /** A defect's run, and its red cases. */
  private record Swept(SeededDefect defect, OutputFolder folder, Set<String> red) {
    Set<String> tests() {
      return red.stream()
          .map(Result::testOf)
          .filter(test -> !TRY_EVERYTHING.contains(test))
          .collect(toSet());
    }

    boolean isUnrelatedTo(Swept other) {
      return !defect.suite().equals(other.defect.suite())
          && !tests().isEmpty()
          && !other.tests().isEmpty()
          && Collections.disjoint(tests(), other.tests());
    }

    Set<String> redWithout(Swept other) {
      return red.stream().filter(id -> !other.red.contains(id)).collect(toSet());
    }
  }

  private final OutputFolder out;
  private final Map<String, String> options;
  private final PrintWriter console;
  private final List<Swept> latestFirst = new ArrayList<>();
  private int withFewCauses;
  private int pairs;

  /** {@code options} are those of a run. */
  CauseSweep(OutputFolder out, Map<String, String> options, PrintWriter console) {
    this.out = out;
    this.options = options;
    this.console = console;
  }

  static List<String> planOf(List<SeededDefect> defects) {
    return Stream.concat(defects.stream().map(CauseSweep::idOf), Stream.of(NINE_IN_TEN)).toList();
  }

  private static String idOf(SeededDefect defect) {
    return SUITE + "/" + defect.name();
  }

  /** Returns the exit status. */
  int run(Header header, List<SeededDefect> defects) throws IOException {
    try (Journal journal = out.createJournal(header)) {
      for (SeededDefect defect : defects) {
        keep(measure(defect), journal);
      }
      String share =
          "%s of %s defects gave at most %s causes; %s pairs were tried together"
              .formatted(withFewCauses, latestFirst.size(), FEW_CAUSES, pairs);
      boolean enough = withFewCauses * 10 >= latestFirst.size() * 9;
      keep(
          result(NINE_IN_TEN, share, enough ? List.of() : List.of("fewer than nine in ten")),
          journal);
      journal.ended("");
      out.writeReports(journal.results());
      console.println("Report: " + out + "/report/index.html");
      console.println(Text.printable(journal.results().outcome().toString()));
      return journal.results().outcome().exitStatus();
    }
  }

  private void keep(Result result, Journal journal) {
    journal.finished(result);
    console.printf("%-30s %s%n", result.name(), Text.printable(result.message()));
    console.flush();
  }

  private Result measure(SeededDefect defect) throws IOException {
    OutputFolder folder = new OutputFolder(out.root().resolve("runs").resolve(defect.name()));
    Map<String, String> given = new HashMap<>(options);
    given.putAll(
        Map.of("target", TargetChoice.SIM, "defect", defect.name(), "out", folder.toString()));
    StringWriter said = new StringWriter();
    int status = Run.of(new Options(given), Catalog.shipped(), new PrintWriter(said)).exitStatus();
    Files.writeString(folder.root().resolve("console.txt"), said.toString());
    if (status == ExitStatus.NO_VERDICT) {
      String why = "the run has no verdict; see " + folder + "/console.txt";
      return Result.bare(idOf(defect), 1, Verdict.BROKEN, why, System.currentTimeMillis())
          .causedBy(Cause.Kind.ENVIRONMENT);
    }
    List<FailureGroup> causes = Summary.read(folder.root()).causes();
    folder.compact();
    Swept swept =
        new Swept(
            defect,
            folder,
            causes.stream().flatMap(each -> each.tests().stream()).collect(toSet()));
    long lines = said.toString().chars().filter(each -> each == '\n').count();
    List<String> faults = new ArrayList<>();
    if (causes.isEmpty()) {
      faults.add("no test failed");
    }
    if (causes.size() > MOST_CAUSES) {
      faults.add("more than " + MOST_CAUSES + " causes");
    }
    if (lines > Console.MOST_LINES) {
      faults.add("more than " + Console.MOST_LINES + " lines");
    }
    for (Swept other : partnersOf(swept)) {
      pairs++;
      if (areOneCause(swept, other)) {
        faults.add("one cause with " + other.defect.name());
      }
    }
    latestFirst.add(0, swept);
    withFewCauses += causes.size() <= FEW_CAUSES ? 1 : 0;
    String figures =
        "red cases: %s, causes: %s, lines: %s".formatted(swept.red.size(), causes.size(), lines);
    return result(idOf(defect), figures, faults).attaching(Map.of("console", said.toString()));
  }

  private static Result result(String id, String figures, List<String> faults) {
    String message =
        faults.isEmpty() ? figures : figures + "; FAILED: " + String.join(", ", faults);
    return Result.bare(id, 1, Verdict.PASSED, message, System.currentTimeMillis())
        .causedBy(faults.stream().map(fault -> new Cause(Cause.Kind.CHECK, fault)).toList());
  }

  /** Unrelated defects that have had their runs, each from another suite. */
  private List<Swept> partnersOf(Swept swept) {
    Set<String> suites = new HashSet<>();
    return latestFirst.stream()
        .filter(other -> swept.isUnrelatedTo(other) && suites.add(other.defect.suite()))
        .limit(MOST_PARTNERS)
        .toList();
  }

  /**
   * The simulator takes one defect at a time. Each case has a simulator of its own, though, so the
   * red cases of one run laid over the other run are what both would give.
   */
  private static boolean areOneCause(Swept one, Swept other) {
    Results below = one.folder.read();
    Map<String, Result> both = new LinkedHashMap<>();
    below.worst().forEach(each -> both.put(each.id(), each));
    other.folder.read().worst().stream()
        .filter(each -> each.verdict().isRed())
        .forEach(each -> both.put(each.id(), each));
    List<FailureGroup> causes = Causes.of(Results.of(below.header(), both.values()), List.of());
    return mainCauseOf(one.redWithout(other), causes)
        .equals(mainCauseOf(other.redWithout(one), causes));
  }

  private static FailureGroup mainCauseOf(Set<String> cases, List<FailureGroup> causes) {
    return Collections.max(
        causes,
        Comparator.comparingLong(cause -> cause.tests().stream().filter(cases::contains).count()));
  }
}
