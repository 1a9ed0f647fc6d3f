package org.zhpetest.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.zhpetest.core.Text;

/** The report: one page that has no script and asks nothing of the network. */
final class Page {
  @SuppressWarnings("InlineFormatString") // The page is too long to stand in the method.
  private static final String PAGE =
      """
      <!DOCTYPE html>
      <html lang="en"><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <style>
      body { font: 14px sans-serif; margin: 2em; color: #222; background: white; }
      h1 { font-size: 1.4em; }
      pre { padding: 1em; white-space: pre-wrap; border-left: 6px solid #009e73; background: #f5f5f5; }
      pre.status1 { border-color: #c00; }
      pre.status125 { border-color: #e69f00; }
      figure { display: inline-block; vertical-align: top; width: 560px; margin: 1em 2em 1em 0; }
      figcaption { font-weight: bold; }
      ul { list-style: none; columns: 2; margin: 0; }
      text { font-size: 12px; text-anchor: middle; }
      .end { text-anchor: end; }
      .mark { font-size: 48px; fill: #e4e4e4; }
      .grid { stroke: #ddd; }
      table { border-collapse: collapse; }
      th, td { padding: 3px 10px; border-bottom: 1px solid #ddd; text-align: right; }
      .words { text-align: left; }
      </style>
      <title>%1$s</title>
      <h1>%1$s</h1>
      <pre class='status%2$s'>%3$s</pre>
      %4$s<h2>Figures</h2>
      %5$s<h2>Conditions</h2>
      %6$s</html>
      """;

  private Page() {}

  static String html(Report report) {
    List<List<String>> facts =
        new ArrayList<>(List.of(List.of("fact", "value"), List.of("start", report.start())));
    report.conditions().forEach((name, value) -> facts.add(List.of(name, value)));
    report.subject().forEach((name, value) -> facts.add(List.of(name, value)));
    ToDoubleFunction<Row.Figures> latency = row -> Math.max(1, row.latencyNanos().p50()) / 1e3;
    ToDoubleFunction<Row.Figures> bandwidth = row -> row.bytesPerSecond() / (1 << 20);
    return PAGE.formatted(
        escape(report.title()),
        report.exitStatus(),
        escape(String.join("\n", report.findings())),
        chart(report, "Median latency against size", "microseconds", latency)
            + chart(report, "Bandwidth against size", "MiB/s", bandwidth),
        table(Table.cells(report), Table.OF_WORDS::contains),
        table(facts, heading -> true));
  }

  static String escape(String text) {
    return Text.html(Text.printable(text));
  }

  /** With one line for the workloads that differ only in size; nothing if there are no lines. */
  private static String chart(
      Report report, String title, String unit, ToDoubleFunction<Row.Figures> value) {
    Map<String, List<Chart.Point>> lines = new LinkedHashMap<>();
    for (Row row : report.results()) {
      Workload workload = row.workload();
      if (row.figures() != null && workload.bytes() > 0) {
        String others = String.join(" ", workload.particulars());
        String name = (workload.op() + " depth=" + workload.depth() + " " + others).strip();
        lines
            .computeIfAbsent(name, each -> new ArrayList<>())
            .add(new Chart.Point(workload.bytes(), value.applyAsDouble(row.figures())));
      }
    }
    // A lone point says nothing about size, and is in the table.
    if (lines.values().stream().anyMatch(points -> points.size() > 1)) {
      lines.values().removeIf(points -> points.size() == 1);
    }
    return lines.isEmpty() ? "" : new Chart(unit, lines).html(title, report.simulated());
  }

  private static String table(List<List<String>> cells, Predicate<String> holdsWords) {
    StringBuilder html = new StringBuilder("<table>\n");
    for (int line = 0; line < cells.size(); line++) {
      String tag = line == 0 ? "th" : "td";
      html.append("<tr>");
      for (int column = 0; column < cells.get(line).size(); column++) {
        String style = holdsWords.test(cells.get(0).get(column)) ? " class='words'" : "";
        html.append(
            "<" + tag + style + ">" + escape(cells.get(line).get(column)) + "</" + tag + ">");
      }
      html.append("</tr>\n");
    }
    return html + "</table>\n";
  }
}
