package org.zhpetest.bench;

import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.bench.Row.Sample;

/**
 * How far apart the cores of some runs usually were. A host moves virtual CPUs about, which can
 * halve a simulator's speed, so only runs at like distances are compared.
 *
 * @param usualNanos the lower quartile of their {@linkplain Yardstick#roundTripNanos round trips};
 *     0 if they have none
 */
record CoreDistance(double usualNanos) {
  private static final int UNLIKE_FACTOR = 2;

  static CoreDistance of(List<Sample> runs) {
    return new CoreDistance(
        -Statistics.upperQuartile(
            runs.stream().mapToDouble(run -> -run.roundTripNanos()).toArray()));
  }

  /** Of all workloads, since they took turns on the one machine. */
  static CoreDistance ofAll(List<Row> rows) {
    List<Sample> runs =
        rows.stream()
            .flatMap(row -> Stream.ofNullable(row.figures()))
            .flatMap(each -> each.runs().stream())
            .toList();
    return runs.isEmpty() ? new CoreDistance(0) : of(runs);
  }

  /** The measured workloads with fewer than {@code wanted} runs at this distance. */
  List<Workload> shortOfRuns(List<Row> rows, int wanted) {
    return rows.stream()
        .filter(row -> row.figures() != null && row.figures().only(this::isAlike).size() < wanted)
        .map(Row::workload)
        .toList();
  }

  boolean isFarther(Sample run) {
    return isFarther(run.roundTripNanos());
  }

  boolean isFarther(long roundTripNanos) {
    return usualNanos > 0 && roundTripNanos > UNLIKE_FACTOR * usualNanos;
  }

  boolean isNearer(Sample run) {
    return run.roundTripNanos() * UNLIKE_FACTOR < usualNanos;
  }

  boolean isAlike(Sample run) {
    return !isFarther(run) && !isNearer(run);
  }
}
