package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.zhpetest.core.Text;

/** The figures for a spreadsheet. Each line stands alone, so that files can be joined. */
public final class Csv {
  private static final String HEADINGS =
      "format,target,simulated,start,op,bytes,depth,queues,threads,via,fence,window,ringEntries,slice,status,baseline,message,"
          + "opsPerSecond,bytesPerSecond,spread,minNanos,p50Nanos,p90Nanos,p99Nanos,p999Nanos,maxNanos,commands,runs";
  private static final int COLUMNS = HEADINGS.split(",", -1).length;

  private Csv() {}

  public static String text(Report report) {
    return HEADINGS
        + "\n"
        + report.results().stream().map(row -> line(report, row) + "\n").collect(joining());
  }

  private static String line(Report report, Row row) {
    Workload workload = row.workload();
    List<Object> cells =
        new ArrayList<>(
            List.of(
                report.format(),
                report.target(),
                report.simulated(),
                report.start(),
                workload.op(),
                workload.bytes(),
                workload.depth(),
                workload.queues(),
                workload.threads(),
                workload.via(),
                workload.fence(),
                workload.window(),
                workload.ringEntries(),
                Objects.toString(workload.slice(), ""),
                stored(row.status()),
                row.baseline() == null ? "" : stored(row.baseline().verdict()),
                quoted(Text.firstLine(Objects.toString(row.message(), "")))));
    Row.Figures figures = row.figures();
    if (figures != null) {
      Row.Latency latency = figures.latencyNanos();
      cells.addAll(
          List.of(
              String.format(Locale.ROOT, "%.1f", figures.opsPerSecond()),
              Math.round(figures.bytesPerSecond()),
              String.format(Locale.ROOT, "%.3f", figures.spread()),
              latency.min(),
              latency.p50(),
              latency.p90(),
              latency.p99(),
              latency.p999(),
              latency.max(),
              figures.commands(),
              figures.runs().size()));
    }
    return cells.stream().map(Object::toString).collect(joining(","))
        + ",".repeat(COLUMNS - cells.size());
  }

  private static String stored(Enum<?> constant) {
    return BenchJson.MAPPER.convertValue(constant, String.class);
  }

  /** A spreadsheet would run text that starts like a formula. */
  static String quoted(String text) {
    return text.isEmpty()
        ? ""
        : '"'
            + Text.printable(text).replaceFirst("^(?=\\s*[-=+@])", "'").replace("\"", "\"\"")
            + '"';
  }
}
