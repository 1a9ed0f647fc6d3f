package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.harness.results.Json;
import org.zhpetest.harness.results.Verdict;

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

  Report compared(List<Row> rows, Baseline.Summary summary) {
    return new Report(
        format, kind, target, description, simulated, start, conditions, subject, rows, summary);
  }

  long count(Verdict status) {
    return results.stream().filter(row -> row.status() == status).count();
  }

  long countChanges(Predicate<Change.Verdict> which) {
    return results.stream().filter(row -> row.changeIs(which)).count();
  }

  @JsonProperty
  public int exitStatus() {
    if (count(Verdict.FAILED) > 0 || countChanges(Change.Verdict.SLOWER::equals) > 0) {
      return ExitStatus.FAILED;
    }
    boolean judged =
        baseline == null ? count(Verdict.PASSED) > 0 : countChanges(Change.Verdict::isJudged) > 0;
    return judged && undecided().isEmpty() ? ExitStatus.PASSED : ExitStatus.NO_VERDICT;
  }

  /** The workloads that may hide a regression, whatever the others show. */
  private List<String> undecided() {
    List<String> lines = new ArrayList<>();
    for (Row row : results) {
      if (row.changeIs(verdict -> !verdict.isJudged())) {
        lines.add("NO VERDICT: " + row.id() + " " + row.baseline());
      } else if (baseline != null
          && row.status() == Verdict.NOT_RUN
          && baseline.unmeasured().contains(row.id())) {
        lines.add("NO VERDICT: " + row.id() + " ran for the baseline, but could not run now");
      }
    }
    return lines;
  }

  String title() {
    String figures = simulated ? "SIMULATED figures" : "Figures";
    return "%s of target %s: %s; far side: %s"
        .formatted(figures, target, description, conditions.get("far side"));
  }

  public String toJson() {
    return Json.MAPPER.valueToTree(this).toPrettyString() + "\n";
  }

  /** What went wrong or was left out, and then the verdict. */
  public List<String> findings() {
    List<String> lines = new ArrayList<>();
    for (Row row : results) {
      if (row.message() != null) {
        String heading = (row.status() == Verdict.FAILED ? "FAILED " : "Not run: ") + row.id();
        lines.add(heading + ": " + row.message().strip().replace("\n", "\n    "));
      }
    }
    if (baseline != null) {
      baseline.changed().forEach(change -> lines.add("Since the baseline: " + change));
      List<String> lost = baseline.unmeasured();
      lost.forEach(id -> lines.add("In the baseline, but not measured now: " + id));
      results.stream()
          .filter(row -> row.changeIs(Change.Verdict.SLOWER::equals))
          .forEach(row -> lines.add("REGRESSION " + row.id() + " is " + row.baseline()));
      lines.addAll(undecided());
      String against =
          countChanges(Change.Verdict::isJudged) > 0 ? "Against " : "NOT COMPARABLE with ";
      lines.add(against + baseline.file() + ": " + comparison(baseline));
    }
    String counts =
        "%s measured and verified, %s failed, %s not run"
            .formatted(count(Verdict.PASSED), count(Verdict.FAILED), count(Verdict.NOT_RUN));
    String caveat = simulated ? " (simulated: these figures say nothing about hardware)" : "";
    lines.add(counts + ", on " + target + caveat);
    return lines;
  }

  private String comparison(Baseline.Summary summary) {
    if (!summary.incomparable().isEmpty()) {
      return String.join("; ", summary.incomparable());
    }
    String counts =
        Arrays.stream(Change.Verdict.values())
            .filter(verdict -> countChanges(verdict::equals) > 0)
            .map(verdict -> countChanges(verdict::equals) + " " + verdict.words)
            .collect(joining("; "));
    boolean tooFew = countChanges(Change.Verdict.TOO_FEW_RUNS::equals) > 0;
    return counts.isEmpty()
        ? "nothing was measured"
        : counts + (tooFew ? " (both need --runs 5 or more)" : "");
  }
}
