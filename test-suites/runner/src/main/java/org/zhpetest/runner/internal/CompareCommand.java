package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.CheckIds;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Summary.Entry;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.runner.internal.options.SelectionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code compare}. */
@CommandLine.Command(
    name = "compare",
    description =
        "Shows how the verdicts of run B differ from those of run A. Exits with 1 if B has new"
            + " failures, or tests that no longer run; with 125 if B has no verdict, or ran on a"
            + " stand-in for A's subject.")
final class CompareCommand extends Subcommand {

  @Parameters(
      index = "0",
      paramLabel = "A",
      description = "The earlier run's folder or summary.json.")
  private Path first = Path.of("");

  @Parameters(index = "1", paramLabel = "B", description = "The later one's.")
  private Path second = Path.of("");

  @Mixin private SelectionFlags selection = new SelectionFlags();

  private enum Change {
    NEW_FAILURE("new failures"),
    NO_LONGER_RUN("no longer run"),
    NOT_JUDGED("not judged"),
    FIXED("fixed"),
    STILL_FAILING("still failing"),
    NEWLY_RUN("newly run"),
    SAME("the same");

    final String heading;

    Change(String heading) {
      this.heading = heading;
    }

    static Change between(@Nullable Entry earlier, @Nullable Entry later) {
      // A test that the machine broke says as little of the subject as one that did not run.
      Verdict before =
          earlier == null || earlier.isBrokenByEnvironment() ? Verdict.NOT_RUN : earlier.status();
      if (later == null || later.status() == Verdict.NOT_RUN) {
        return before == Verdict.NOT_RUN
            ? SAME
            : later != null && later.wasNeverReached() ? NOT_JUDGED : NO_LONGER_RUN;
      } else if (later.isBrokenByEnvironment()) {
        return NOT_JUDGED;
      }
      Verdict after = later.status();
      if (earlier == null || before == Verdict.NOT_RUN) {
        return after.isRed() ? NEW_FAILURE : NEWLY_RUN;
      }
      if (after == Verdict.PASSED) {
        return before == after ? SAME : FIXED;
      }
      if (before == Verdict.PASSED
          || (after.isRed()
              && (before == Verdict.KNOWN_FAILURE || failsInANewWay(earlier, later)))) {
        return NEW_FAILURE;
      }
      return before == after && after == Verdict.KNOWN_FAILURE ? SAME : STILL_FAILING;
    }

    /** A summary of an earlier release has no causes to go by. */
    private static boolean failsInANewWay(Entry earlier, Entry later) {
      return !earlier.causes().isEmpty()
          && later.causes().stream()
              .filter(cause -> cause.kind() != Cause.Kind.ENVIRONMENT)
              .anyMatch(cause -> !earlier.causes().contains(cause));
    }
  }

  @Override
  public Integer call() {
    Summary a = Summary.read(first);
    Summary b = Summary.read(second);
    Map<String, Entry> before = byId(a);
    Map<String, Entry> after = byId(b);
    if (!selection.given().texts().isEmpty()) {
      Set<String> chosen = new HashSet<>();
      for (Case each : selection.among(Catalog.shipped())) {
        chosen.add(each.id());
        chosen.addAll(CheckIds.of(each.suite()));
      }
      before.keySet().retainAll(chosen);
      after.keySet().retainAll(chosen);
      boolean none = Stream.concat(testsIn(before), testsIn(after)).findAny().isEmpty();
      refuseIf(none, "neither run has any of the selected tests");
    }
    Map<Change, List<String>> changes = new EnumMap<>(Change.class);
    Set<String> ids = new LinkedHashSet<>(before.keySet());
    ids.addAll(after.keySet());
    for (String id : ids) {
      changes
          .computeIfAbsent(Change.between(before.get(id), after.get(id)), any -> new ArrayList<>())
          .add(row(statusOf(before.get(id)), statusOf(after.get(id)), id));
    }
    say(describe("A", first, a) + "\n" + describe("B", second, b));
    StringJoiner totals = new StringJoiner(", ");
    for (Change change : Change.values()) {
      List<String> rows = changes.getOrDefault(change, List.of());
      if (change != Change.NOT_JUDGED || !rows.isEmpty()) {
        totals.add(rows.size() + " " + change.heading);
      }
      if (change != Change.SAME && !rows.isEmpty()) {
        say("\n" + change.heading + ":\n" + row("A", "B", "test") + "\n" + String.join("\n", rows));
      }
    }
    say("\n" + totals);
    ComparedSubjects subjects = new ComparedSubjects(a, b, before, after);
    subjects.differences().forEach(line -> say("DIFFERENT SUBJECTS: " + line));
    if (subjects.laterIsAStandIn()) {
      return noVerdict("B ran on a stand-in for what A judged; to hold A to it, name it first");
    } else if (changes.containsKey(Change.NEW_FAILURE)
        || changes.containsKey(Change.NO_LONGER_RUN)) {
      return ExitStatus.FAILED;
    } else if (testsIn(after).allMatch(test -> test.status() == Verdict.NOT_RUN)) {
      return noVerdict("B ran none of these tests");
    } else if (b.exitStatus() == ExitStatus.NO_VERDICT) {
      return noVerdict("B ended without one");
    }
    return changes.containsKey(Change.NOT_JUDGED)
        ? noVerdict("B could not judge some of these tests")
        : ExitStatus.PASSED;
  }

  private int noVerdict(String why) {
    say("NO VERDICT: " + why);
    return ExitStatus.NO_VERDICT;
  }

  private static Map<String, Entry> byId(Summary summary) {
    Map<String, Entry> worst = new LinkedHashMap<>();
    for (Entry test : summary.tests()) {
      worst.merge(
          test.id(), test, (old, next) -> next.status().isWorseThan(old.status()) ? next : old);
    }
    return worst;
  }

  private static String statusOf(@Nullable Entry entry) {
    return entry == null ? "absent" : entry.status().toString();
  }

  /** A check can fail although no test ran. */
  private static Stream<Entry> testsIn(Map<String, Entry> entries) {
    return entries.values().stream().filter(each -> !CheckIds.isCheck(each.id()));
  }

  private static String describe(String side, Path path, Summary summary) {
    String driver = Objects.toString(summary.driverVersion(), "unknown");
    return "%s: %s (target %s, driver %s, seed %s)"
            .formatted(side, path, summary.target(), driver, summary.seed())
        + summary.tests().stream()
            .filter(test -> test.against() != null && test.runs() > 0)
            .map(test -> "\n   suite " + test.id().split("/", 2)[0] + ": " + test.against())
            .distinct()
            .collect(Collectors.joining());
  }

  private static String row(String before, String after, String id) {
    return String.format("  %-14s %-14s %s", before, after, id);
  }
}
