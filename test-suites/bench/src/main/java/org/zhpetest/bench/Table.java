package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.zhpetest.core.Text;
import org.zhpetest.harness.results.Verdict;

/** The figures for people, as cells and as text for the console. */
public final class Table {
  private static final MathContext DIGITS = new MathContext(3);
  private static final List<String> HEADINGS =
      List.of(
          "op,bytes,depth,with,ops/s,spread,MiB/s,min us,p50 us,p90 us,p99 us,p99.9 us,max us,baseline"
              .split(","));
  static final Set<String> OF_WORDS = Set.of("op", "with", "baseline");

  private Table() {}

  /** The headings, then a line for each row; without the columns that would be empty. */
  static List<List<String>> cells(Report report) {
    List<List<String>> lines = new ArrayList<>(report.results().stream().map(Table::line).toList());
    int[] used =
        IntStream.range(0, HEADINGS.size())
            .filter(column -> lines.stream().anyMatch(line -> !line.get(column).isEmpty()))
            .toArray();
    lines.add(0, HEADINGS);
    return lines.stream().map(line -> Arrays.stream(used).mapToObj(line::get).toList()).toList();
  }

  public static String text(Report report) {
    List<List<String>> cells = cells(report);
    List<String> headings = cells.get(0);
    StringJoiner layout = new StringJoiner("  ");
    for (String heading : headings) {
      int column = headings.indexOf(heading);
      int width = cells.stream().mapToInt(line -> line.get(column).length()).max().orElseThrow();
      layout.add((OF_WORDS.contains(heading) ? "%-" : "%") + width + "s");
    }
    return cells.stream()
        .map(line -> String.format(layout.toString(), line.toArray()).stripTrailing() + "\n")
        .collect(joining("", Text.printable(report.title()) + "\n\n", "\n"));
  }

  private static List<String> line(Row row) {
    Workload workload = row.workload();
    List<String> cells = new ArrayList<>(List.of(workload.op(), size(workload.bytes())));
    cells.add(Integer.toString(workload.depth()));
    cells.add(String.join(",", workload.particulars()));
    Row.Figures figures = row.figures();
    if (figures == null) {
      cells.add(row.status() == Verdict.FAILED ? "FAILED" : "not run");
    } else {
      Row.Latency nanos = figures.latencyNanos();
      cells.add(number(figures.opsPerSecond()));
      cells.add(figures.runs().size() < 2 ? "" : Math.round(100 * figures.spread()) + "%");
      cells.add(workload.bytes() == 0 ? "" : number(figures.bytesPerSecond() / (1 << 20)));
      LongStream.of(nanos.min(), nanos.p50(), nanos.p90(), nanos.p99(), nanos.p999(), nanos.max())
          .forEach(latency -> cells.add(number(latency / 1e3)));
      cells.add(Objects.toString(row.baseline(), ""));
    }
    cells.addAll(Collections.nCopies(HEADINGS.size() - cells.size(), ""));
    return cells;
  }

  /** To three digits, which is more than two runs agree on. */
  static String number(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(DIGITS);
    return value >= 100
        ? String.format(Locale.ROOT, "%,d", rounded.longValue())
        : rounded.toPlainString();
  }

  /** As {@code --len} takes it. */
  static String size(long bytes) {
    int power = bytes == 0 ? 0 : Math.min(3, Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * power)) + List.of("", "K", "M", "G").get(power);
  }
}
