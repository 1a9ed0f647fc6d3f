package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.CheckIds;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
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
  private static final String ABSENT = "absent";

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

    static Change between(Summary.@Nullable Entry earlier, Summary.@Nullable Entry later) {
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
    private static boolean failsInANewWay(Summary.Entry earlier, Summary.Entry later) {
      return !earlier.causes().isEmpty()
          && later.causes().stream()
              .anyMatch(
                  cause ->
                      cause.kind() != Cause.Kind.ENVIRONMENT && !earlier.causes().contains(cause));
    }
  }

  @Override
  public Integer call() {
    Summary a = Summary.read(first);
    Summary b = Summary.read(second);
    Map<String, Summary.Entry> before = byId(a);
    Map<String, Summary.Entry> after = byId(b);
    if (!selection.given().texts().isEmpty()) {
      Set<String> chosen =
          selection.among(Catalog.shipped()).stream()
              .flatMap(
                  each -> Stream.concat(Stream.of(each.id()), CheckIds.of(each.suite()).stream()))
              .collect(Collectors.toSet());
      before.keySet().retainAll(chosen);
      after.keySet().retainAll(chosen);
      if (ofTests(before).isEmpty() && ofTests(after).isEmpty()) {
        throw new BadInputException("neither run has any of the selected tests");
      }
    }
    Map<Change, List<String>> changes = new EnumMap<>(Change.class);
    Arrays.stream(Change.values()).forEach(change -> changes.put(change, new ArrayList<>()));
    Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .forEach(
            id ->
                requireNonNull(changes.get(Change.between(before.get(id), after.get(id))))
                    .add(row(statusOf(before.get(id)), statusOf(after.get(id)), id)));

    StringJoiner lines =
        new StringJoiner("\n").add(describe("A", first, a)).add(describe("B", second, b));
    StringJoiner totals = new StringJoiner(", ");
    changes.forEach(
        (change, rows) -> {
          if (change != Change.NOT_JUDGED || !rows.isEmpty()) {
            totals.add(rows.size() + " " + change.heading);
          }
          if (change != Change.SAME && !rows.isEmpty()) {
            lines.add("\n" + change.heading + ":").add(row("A", "B", "test"));
            rows.forEach(lines::add);
          }
        });

    say(lines + "\n\n" + totals);
    ComparedSubjects subjects = new ComparedSubjects(a, b, before, after);
    subjects.differences().forEach(line -> say("DIFFERENT SUBJECTS: " + line));
    Predicate<Change> has = change -> !requireNonNull(changes.get(change)).isEmpty();
    boolean nothingRan = ofTests(after).stream().allMatch(Verdict.NOT_RUN::equals);
    boolean noVerdict = b.exitStatus() == ExitStatus.NO_VERDICT;
    String why;
    if (subjects.laterIsAStandIn()) {
      why = "B ran on a stand-in for what A judged; to hold A to it, name it first";
    } else if (has.test(Change.NEW_FAILURE) || has.test(Change.NO_LONGER_RUN)) {
      return ExitStatus.FAILED;
    } else if (nothingRan || noVerdict || has.test(Change.NOT_JUDGED)) {
      why =
          nothingRan
              ? "B ran none of these tests"
              : noVerdict ? "B ended without one" : "B could not judge some of these tests";
    } else {
      return ExitStatus.PASSED;
    }
    say("NO VERDICT: " + why);
    return ExitStatus.NO_VERDICT;
  }

  private static Map<String, Summary.Entry> byId(Summary summary) {
    return summary.tests().stream()
        .collect(
            Collectors.toMap(
                Summary.Entry::id,
                entry -> entry,
                (one, other) -> other.status().isWorseThan(one.status()) ? other : one,
                LinkedHashMap::new));
  }

  private static String statusOf(Summary.@Nullable Entry entry) {
    return entry == null ? ABSENT : entry.status().toString();
  }

  /** A check can fail although no test ran. */
  private static List<Verdict> ofTests(Map<String, Summary.Entry> entries) {
    return entries.values().stream()
        .filter(each -> !CheckIds.isCheck(each.id()))
        .map(Summary.Entry::status)
        .toList();
  }

  private static String describe(String side, Path path, Summary summary) {
    return String.format(
        "%s: %s (target %s, driver %s, seed %d)%s",
        side,
        path,
        summary.target(),
        Objects.toString(summary.driverVersion(), "unknown"),
        summary.seed(),
        summary.tests().stream()
            .filter(test -> test.against() != null && test.runs() > 0)
            .map(test -> "\n   suite " + test.id().split("/", 2)[0] + ": " + test.against())
            .distinct()
            .collect(Collectors.joining()));
  }

  private static String row(String before, String after, String id) {
    return String.format("  %-14s %-14s %s", before, after, id);
  }
}
