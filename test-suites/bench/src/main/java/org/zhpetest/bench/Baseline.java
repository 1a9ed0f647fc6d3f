package org.zhpetest.bench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.TextFile;
import org.zhpetest.harness.results.Json;
import org.zhpetest.harness.results.Verdict;

/** Earlier results, and what they make of new ones. */
public final class Baseline {
  public static final int MAX_RUNS = 100;

  private final Path file;
  private final Report earlier;
  private final double tolerance;
  private final CoreDistance distance;
  private final Map<Workload, Row.Figures> figures = new LinkedHashMap<>();

  /**
   * What a comparison has to say beyond each row's change.
   *
   * @param incomparable the conditions that differ; with any, no row is compared
   * @param changed what differs in the subject
   * @param unmeasured the baseline's workloads that have no figures now
   */
  record Summary(
      String file,
      double tolerance,
      List<String> incomparable,
      List<String> changed,
      List<String> unmeasured) {}

  public Baseline(Path file, double tolerance) {
    this.file = file;
    this.tolerance = tolerance;
    earlier = TextFile.withinHeap("the baseline", file, this::parse);
    distance = CoreDistance.ofAll(earlier.results());
    for (Row row : earlier.results()) {
      if (row.figures() != null) {
        figures.put(row.workload(), row.figures());
      }
    }
    if (figures.isEmpty()) {
      throw refusal("has no figures: nothing passed in that run");
    }
  }

  public List<Workload> workloads() {
    return List.copyOf(figures.keySet());
  }

  /** How many runs it has of every workload. */
  public int runs() {
    return figures.values().stream().mapToInt(each -> each.runs().size()).min().orElseThrow();
  }

  /**
   * Adds the comparison. A machine can be disturbed for as long as all the first runs take, so what
   * is suspect is measured on until it is cleared or the limit is reached.
   *
   * @param measureOn adds runs of these workloads, and gives their rows with all runs so far; none
   *     at the limit
   */
  Report judge(Report now, Function<List<Workload>, List<Row>> measureOn) {
    Summary summary = summary(now, now.results());

    if (!summary.incomparable.isEmpty()) {
      return now.compared(now.results(), summary);
    }
    Map<Workload, Row> rows = new LinkedHashMap<>();
    now.results().forEach(row -> rows.put(row.workload(), compare(row)));
    Map<Workload, Row> first = Map.copyOf(rows);
    for (List<Row> more = now.results(); !more.isEmpty(); ) {
      List<Workload> suspects =
          rows.values().stream()
              .filter(row -> row.changeIs(Change.Verdict::isSuspect))
              .map(Row::workload)
              .toList();
      boolean failed = more.stream().anyMatch(row -> row.status() == Verdict.FAILED);
      more = suspects.isEmpty() || failed ? List.of() : measureOn.apply(suspects);
      for (Row longer : more) {
        Row row = compare(longer);
        Change before = requireNonNull(requireNonNull(first.get(row.workload())).baseline());
        rows.put(
            row.workload(), row.baseline() == null ? row : row.with(row.baseline().after(before)));
      }
    }
    List<Row> last = List.copyOf(rows.values());
    return now.compared(last, summary(now, last));
  }

  private Summary summary(Report now, List<Row> rows) {
    Set<Workload> unmeasured = new LinkedHashSet<>(figures.keySet());
    rows.stream()
        .filter(row -> row.figures() != null)
        .map(Row::workload)
        .forEach(unmeasured::remove);
    return new Summary(
        file.toString(),
        tolerance,
        Conditions.differences(earlier.conditions(), now.conditions()),
        Conditions.differences(earlier.subject(), now.subject()),
        unmeasured.stream().map(Workload::id).toList());
  }

  private Row compare(Row row) {
    Row.Figures before = figures.get(row.workload());
    if (row.figures() == null) {
      return row;
    } else if (before == null) {
      return row.with(new Change(Change.Verdict.ABSENT, null, null));
    }
    return row.with(
        Change.between(before, row.figures(), distance, row.workload().depth(), tolerance));
  }

  private Report parse() {
    JsonNode tree = read(JsonNode.class);
    if (!tree.path("kind").asText().equals(Report.KIND)) {
      throw refusal("is not what bench --json writes");
    } else if (tree.path("format").asInt() != Report.FORMAT) {
      throw refusal(
          "has format " + tree.path("format") + "; this release reads format " + Report.FORMAT);
    } else if (!isWhole(tree)) {
      throw refusal("is damaged: it lacks its conditions, a workload or the figures of a run");
    }
    return read(Report.class);
  }

  private <T> T read(Class<T> type) {
    return Json.read("the baseline", "what bench --json writes", file, type);
  }

  private static boolean isWhole(JsonNode tree) {
    boolean whole =
        tree.path("conditions").isObject()
            && tree.path("subject").isObject()
            && tree.path("results").isArray();
    for (JsonNode row : tree.path("results")) {
      JsonNode runs = row.path("figures").path("runs");
      whole &= row.path("workload").hasNonNull("via");
      whole &=
          !row.hasNonNull("figures")
              || (runs.isArray() && !runs.isEmpty() && runs.size() <= MAX_RUNS);
      for (JsonNode run : runs) {
        double rate = run.path("opsPerSecond").asDouble();
        whole &= rate > 0 && Double.isFinite(rate) && run.path("medianNanos").asLong(-1) >= 0;
      }
    }
    return whole;
  }

  private BadInputException refusal(String why) {
    return new BadInputException(Text.printable("the baseline " + file + " " + why));
  }
}
