package org.zhpetest.bench;

import java.util.Arrays;
import java.util.Optional;

/** Order statistics, which one disturbed run cannot upset. */
final class Statistics {
  private Statistics() {}

  /** An estimate, and bounds that each hold with the confidence that was asked for. */
  record Ratio(double least, double estimate, double most) {}

  static double median(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /**
   * How many times as large {@code now} is as {@code before}: the Hodges-Lehmann estimate, with the
   * bounds of the exact Mann-Whitney test. Empty if so few values can bound nothing.
   *
   * @param risk how often each bound may be wrong
   */
  static Optional<Ratio> ratio(double[] now, double[] before, double risk) {
    double[] ratios =
        Arrays.stream(now)
            .flatMap(one -> Arrays.stream(before).map(other -> one / other))
            .sorted()
            .toArray();
    double[] chances = chancesOfWins(now.length, before.length);
    int outside = -1;
    for (double tail = chances[0]; tail <= risk; tail += chances[outside + 1]) {
      outside++;
    }
    return outside < 0
        ? Optional.empty()
        : Optional.of(
            new Ratio(ratios[outside], median(ratios), ratios[ratios.length - 1 - outside]));
  }

  /**
   * For two like samples, the chance of each number of pairs in which the first has the larger
   * value.
   */
  private static double[] chancesOfWins(int first, int second) {
    double[][] chances = new double[second + 1][first * second + 1];
    Arrays.stream(chances).forEach(row -> row[0] = 1);
    for (int m = 1; m <= first; m++) {
      for (int n = 1; n <= second; n++) {
        // The largest of all is either one of the m, and wins n pairs, or one of the n.
        for (int wins = m * n; wins >= 0; wins--) {
          chances[n][wins] =
              ((wins < n ? 0 : m * chances[n][wins - n]) + n * chances[n - 1][wins]) / (m + n);
        }
      }
    }
    return chances[second];
  }

  /** The largest value that a quarter of them reach, and at least two if there are two. */
  static double upperQuartile(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return sorted[Math.max(0, sorted.length - 1 - Math.max(1, sorted.length / 4))];
  }
}
