package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.target.Target;

/** All that the command found, as {@code --json} prints it and {@code --baseline} reads it. */
public record Report(
    int format,
    String kind,
    String target,
    String description,
    boolean simulated,
    String start,
    Map<String, String> conditions,
    Map<String, String> subject,
    List<Row> results,
    Baseline.@Nullable Summary baseline) {
  static final int FORMAT = 1;
  static final String KIND = "zhpe-test bench";

  public static Report of(Target target, Conditions setting, Instant start, List<Row> rows) {
    return new Report(
        FORMAT,
        KIND,
        target.name(),
        target.description(),
        setting.simulated(),
        start.truncatedTo(ChronoUnit.SECONDS).toString(),
        setting.conditions(),
        setting.subject(),
        rows,
        null);
  }

  Report compared(List<Row> rows, Baseline.Summary summary) {
    return new Report(
        format, kind, target, description, simulated, start, conditions, subject, rows, summary);
  }

  long count(Row.State status) {
    return results.stream().filter(row -> row.status() == status).count();
  }

  long countChanges(Predicate<Change.Verdict> which) {
    return results.stream()
        .filter(row -> row.baseline() != null && which.test(row.baseline().verdict()))
        .count();
  }

  @JsonProperty
  public int exitStatus() {
    if (count(Row.State.FAILED) > 0 || countChanges(Change.Verdict.SLOWER::equals) > 0) {
      return ExitStatus.FAILED;
    }
    boolean judged =
        baseline == null ? count(Row.State.PASSED) > 0 : countChanges(Change.Verdict::isJudged) > 0;
    return judged && undecided().isEmpty() ? ExitStatus.PASSED : ExitStatus.NO_VERDICT;
  }

  /** The workloads that may hide a regression, whatever the others show. */
  private List<String> undecided() {
    List<String> lines = new ArrayList<>();
    for (Row row : results) {
      if (row.baseline() != null && !row.baseline().verdict().isJudged()) {
        lines.add("NO VERDICT: " + row.id() + " " + row.baseline());
      } else if (baseline != null
          && row.status() == Row.State.NOT_RUN
          && baseline.unmeasured().contains(row.id())) {
        lines.add("NO VERDICT: " + row.id() + " ran for the baseline, but could not run now");
      }
    }
    return lines;
  }

  public String title() {
    return (simulated ? "SIMULATED figures" : "Figures")
        + " of target "
        + target
        + ": "
        + description
        + "; far side: "
        + conditions.get("far side");
  }

  /** What went wrong or was left out, and then the verdict. */
  public List<String> findings() {
    List<String> lines = new ArrayList<>();
    for (Row row : results) {
      if (row.message() != null) {
        lines.add(
            (row.status() == Row.State.FAILED ? "FAILED " : "Not run: ")
                + row.id()
                + ": "
                + row.message().strip().replace("\n", "\n    "));
      }
    }
    if (baseline != null) {
      baseline.changed().forEach(change -> lines.add("Since the baseline: " + change));
      baseline
          .unmeasured()
          .forEach(id -> lines.add("In the baseline, but not measured now: " + id));
      results.stream()
          .filter(
              row -> row.baseline() != null && row.baseline().verdict() == Change.Verdict.SLOWER)
          .forEach(row -> lines.add("REGRESSION " + row.id() + " is " + row.baseline()));
      lines.addAll(undecided());
      lines.add(comparison(baseline));
    }
    lines.add(
        count(Row.State.PASSED)
            + " measured and verified, "
            + count(Row.State.FAILED)
            + " failed, "
            + count(Row.State.NOT_RUN)
            + " not run, on "
            + target
            + (simulated ? " (simulated: these figures say nothing about hardware)" : ""));
    return lines;
  }

  private String comparison(Baseline.Summary summary) {
    if (!summary.incomparable().isEmpty()) {
      return "NOT COMPARABLE with "
          + summary.file()
          + ": "
          + String.join("; ", summary.incomparable());
    }
    String counts =
        Arrays.stream(Change.Verdict.values())
            .filter(verdict -> countChanges(verdict::equals) > 0)
            .map(verdict -> countChanges(verdict::equals) + " " + verdict.spoken)
            .collect(joining("; "));
    return (countChanges(Change.Verdict::isJudged) > 0 ? "Against " : "NOT COMPARABLE with ")
        + summary.file()
        + ": "
        + (counts.isEmpty() ? "nothing was measured" : counts)
        + (countChanges(Change.Verdict.TOO_FEW_RUNS::equals) > 0
            ? " (both need --runs 5 or more)"
            : "");
  }
}
