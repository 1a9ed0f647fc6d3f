package org.zhpetest.runner.internal.defects;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.zhpetest.core.target.SeededDefect;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.Evidence;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;

/** What became of one defect, over all seeds. */
final class HuntResult {
  static final String SUITE = "defects";

  private final SeededDefect defect;
  private final long start = System.currentTimeMillis();
  private final Map<String, Hunt.Catch> byTest = new LinkedHashMap<>();
  private final List<String> steps = new ArrayList<>();
  private final List<Long> survivedSeeds = new ArrayList<>();
  private Optional<Cause> outage = Optional.empty();
  boolean ranATest;

  HuntResult(SeededDefect defect) {
    this.defect = defect;
  }

  static String idOf(SeededDefect defect) {
    return SUITE + "/" + defect.name();
  }

  /** {@code broke} kept a test from catching it, through no fault of the suites. */
  void add(long seed, Collection<Hunt.Catch> catches, Optional<Cause> broke) {
    if (catches.isEmpty()) {
      survivedSeeds.add(seed);
      outage = outage.or(() -> broke);
    }
    for (Hunt.Catch each : catches) {
      byTest.putIfAbsent(each.testCase().testId(), each);
      steps.add("seed " + seed + ": caught by " + each.testCase().id());
    }
  }

  List<Case> catchers() {
    return byTest.values().stream().map(Hunt.Catch::testCase).toList();
  }

  private Verdict verdict() {
    Verdict ifSurvived = outage.isPresent() ? Verdict.BROKEN : Verdict.FAILED;
    return !ranATest ? Verdict.NOT_RUN : survivedSeeds.isEmpty() ? Verdict.PASSED : ifSurvived;
  }

  private String message() {
    if (!ranATest) {
      return "needs a selected test that can run";
    } else if (outage.isPresent()) {
      return "not judged: " + outage.get().title();
    }
    String tests = String.join(" ", byTest.keySet());
    String seeds = survivedSeeds.stream().map(String::valueOf).collect(joining(", "));
    String otherwise = tests.isEmpty() ? "" : "; otherwise caught by " + tests;
    return seeds.isEmpty() ? "caught by " + tests : "SURVIVED with seed " + seeds + otherwise;
  }

  /**
   * As a test of the suites, which passes if they catch the defect. Each catcher's failure is
   * attached.
   */
  Result result() {
    Map<String, String> failures = new LinkedHashMap<>();
    byTest.values().forEach(each -> failures.put(each.testCase().id(), each.message()));
    String origin =
        defect.fix().isEmpty()
            ? "a classic fault of a " + defect.part().name().toLowerCase(Locale.ROOT)
            : "HPE's driver had it; fix: " + defect.fix();
    return new Result(
        idOf(defect),
        1,
        verdict(),
        message(),
        defect.behaviour(),
        new Evidence("seeded", origin),
        start,
        System.currentTimeMillis(),
        steps,
        List.of(),
        failures,
        "",
        false,
        null,
        outage.stream().toList(),
        null);
  }
}
