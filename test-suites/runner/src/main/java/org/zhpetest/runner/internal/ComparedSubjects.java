package org.zhpetest.runner.internal;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.results.CheckIds;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Summary.Entry;
import org.zhpetest.harness.results.Verdict;

/** What two runs judged, in the tests that both of them ran. */
final class ComparedSubjects {
  /** From the least real to the most. */
  private enum Kind {
    SIMULATOR,
    GUEST,
    HARDWARE
  }

  private record Subject(Kind kind, String name) {}

  private final Set<List<Subject>> pairs = new LinkedHashSet<>();

  ComparedSubjects(Summary a, Summary b, Map<String, Entry> ofA, Map<String, Entry> ofB) {
    for (Entry earlier : ofA.values()) {
      Entry later = ofB.get(earlier.id());
      if (later != null && ran(earlier) && ran(later)) {
        pairs.add(List.of(subjectOf(a, earlier), subjectOf(b, later)));
      }
    }
    pairs.removeIf(pair -> pair.get(0).equals(pair.get(1)));
  }

  private static boolean ran(Entry test) {
    return test.status() != Verdict.NOT_RUN
        && !test.isBrokenByEnvironment()
        && !CheckIds.isCheck(test.id());
  }

  /** By the words with which each description sets software apart from hardware. */
  private static Subject subjectOf(Summary run, Entry test) {
    String against = test.against();
    if (against != null) {
      Kind real = against.contains(" guest") ? Kind.GUEST : Kind.HARDWARE;
      return new Subject(against.contains("simulator") ? Kind.SIMULATOR : real, against);
    }
    String description = Objects.toString(run.targetDescription(), "");
    boolean simulated =
        TargetChoice.SIM.equals(run.target()) || description.contains("preload library");
    Kind kind =
        TargetChoice.VM.equals(run.target())
            ? Kind.GUEST
            : simulated ? Kind.SIMULATOR : Kind.HARDWARE;
    return new Subject(kind, run.target() + " (" + description + ")");
  }

  List<String> differences() {
    return pairs.stream()
        .map(pair -> "A ran on " + pair.get(0).name + ", and B on " + pair.get(1).name)
        .toList();
  }

  /** As when a lab's driver did not load one night, and the run took the simulator. */
  boolean laterIsAStandIn() {
    return pairs.stream().anyMatch(pair -> pair.get(1).kind.compareTo(pair.get(0).kind) < 0);
  }
}
