package org.zhpetest.runner.internal.defects;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.zhpetest.core.Text;
import org.zhpetest.core.target.SeededDefect;
import org.zhpetest.harness.plan.Sample;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.zhpe.Trial;

/** Looks for the tests that fail with a defect and pass without it. */
final class Hunt {
  /** Enough to show what kind of test it takes. */
  private static final int FEW = 3;

  private static final long SLOW_CATCH_MILLIS = 500;

  private static final Set<String> SLOW = Set.of("model", "peer");

  private final List<Case> cases;
  private final Map<String, String> options;
  private final boolean exhaustive;
  private final Consumer<String> notes;
  private final Set<String> brokenSuites = new HashSet<>();
  private final Map<Map<String, String>, Trial> trials = new HashMap<>();
  private final Map<List<Object>, Result> controls = new HashMap<>();

  /** A case, and how it failed. */
  record Catch(Case testCase, String message) {}

  /** {@code options} are those of a run. */
  Hunt(List<Case> cases, Map<String, String> options, boolean exhaustive, Consumer<String> notes) {
    this.notes = notes;
    this.cases = cases;
    this.options = options;
    this.exhaustive = exhaustive;
  }

  /**
   * Adds one case of each catching test to {@code hunted}. Unless the hunt is exhaustive, it ends
   * with the first stage that has any.
   */
  void search(SeededDefect defect, long seed, HuntResult hunted) {
    List<Case> earlier = hunted.catchers();
    Map<String, String> settings = new TreeMap<>(defect.settings());
    settings.put("defect", defect.name());
    Trial faulty = trial(settings);
    Map<String, Catch> byTest = new LinkedHashMap<>();
    Set<Case> tried = new HashSet<>();

    Optional<Cause> outage = Optional.empty();
    int wanted = earlier.isEmpty() ? FEW : 1;
    for (List<Case> stage : stages(defect, earlier)) {
      for (Case testCase : stage) {
        if (!exhaustive && byTest.size() >= wanted) {
          break;
        }
        if (!byTest.containsKey(testCase.testId()) && tried.add(testCase)) {
          Result result = faulty.run(testCase, seed);
          hunted.ranATest |= result.verdict() != Verdict.NOT_RUN;
          if (result.verdict().isRed()) {
            outage = outage.or(() -> outageIn(result));
            outage = outage.or(() -> outageIn(control(defect, testCase, seed)));
          }
          if (result.verdict() == Verdict.FAILED && passesWithout(defect, testCase, seed)) {
            byTest.put(testCase.testId(), new Catch(testCase, result.message()));
            // A defect that makes one test wait would make the next wait too.
            wanted = result.stop() - result.start() >= SLOW_CATCH_MILLIS ? 1 : wanted;
          } else if (result.verdict() == Verdict.BROKEN
              && !brokenSuites.contains(testCase.suite())
              && !passesWithout(defect, testCase, seed)) {
            brokenSuites.add(testCase.suite());
            String why = Text.printable(Text.firstLine(result.message()));
            notes.accept(testCase.id() + " does not pass without a defect either: " + why);
          }
        }
      }
      if (!exhaustive && !byTest.isEmpty()) {
        break;
      }
    }
    hunted.add(seed, byTest.values(), outage);
  }

  /**
   * The likeliest first: one case of each test before any second one, and the defect's own suite
   * before the others. The slow suites come last.
   */
  private List<List<Case>> stages(SeededDefect defect, List<Case> earlier) {
    List<List<Case>> stages = new ArrayList<>(List.of(earlier));
    Function<Case, Integer> rank =
        each -> each.suite().equals(defect.suite()) ? 0 : SLOW.contains(each.suite()) ? 2 : 1;
    new TreeMap<>(cases.stream().collect(Collectors.groupingBy(rank)))
        .values()
        .forEach(group -> stages.addAll(Sample.inLayers(group)));
    return stages;
  }

  private boolean passesWithout(SeededDefect defect, Case testCase, long seed) {
    return control(defect, testCase, seed).verdict() == Verdict.PASSED;
  }

  private Result control(SeededDefect defect, Case testCase, long seed) {
    return controls.computeIfAbsent(
        List.of(defect.settings(), testCase.id(), seed),
        unused -> trial(defect.settings()).run(testCase, seed));
  }

  private static Optional<Cause> outageIn(Result result) {
    return result.causes().stream()
        .findFirst()
        .filter(any -> !Cause.blameSubject(result.verdict(), result.causes()));
  }

  private Trial trial(Map<String, String> settings) {
    Map<String, String> all = new LinkedHashMap<>(options);
    settings.forEach(
        (name, value) -> all.merge("sim", name + "=" + value, (given, own) -> own + "," + given));
    return trials.computeIfAbsent(settings, unused -> new Trial(all));
  }
}
