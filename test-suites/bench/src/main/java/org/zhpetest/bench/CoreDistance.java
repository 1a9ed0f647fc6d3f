package org.zhpetest.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.bench.Row.Sample;

/**
 * How far apart the cores of some runs usually were. A host moves virtual CPUs about, which can
 * halve a simulator's speed, so only runs at like distances are compared.
 *
 * @param usualNanos the lower quartile of their {@linkplain Yardstick#roundTripNanos round trips};
 *     0 if they have none
 */
record CoreDistance(double usualNanos) {
  private static final int UNLIKE_FACTOR = 3;

  static CoreDistance of(List<Sample> runs) {
    return new CoreDistance(
        -Statistics.upperQuartile(
            runs.stream().mapToDouble(run -> -run.roundTripNanos()).toArray()));
  }

  /** The workloads with fewer than {@code wanted} runs at the usual distance of them all. */
  static List<Workload> shortOfRuns(List<Row> rows, int wanted) {
    Map<Workload, Row.Figures> measured = new LinkedHashMap<>();
    for (Row row : rows) {
      if (row.figures() != null) {
        measured.put(row.workload(), row.figures());
      }
    }
    if (measured.isEmpty()) {
      return List.of();
    }
    CoreDistance usual =
        of(measured.values().stream().flatMap(each -> each.runs().stream()).toList());
    measured.values().removeIf(each -> each.only(usual::isAlike).size() >= wanted);
    return List.copyOf(measured.keySet());
  }

  boolean isFarther(Sample run) {
    return usualNanos > 0 && run.roundTripNanos() > UNLIKE_FACTOR * usualNanos;
  }

  boolean isNearer(Sample run) {
    return run.roundTripNanos() * UNLIKE_FACTOR < usualNanos;
  }

  boolean isAlike(Sample run) {
    return !isFarther(run) && !isNearer(run);
  }
}
