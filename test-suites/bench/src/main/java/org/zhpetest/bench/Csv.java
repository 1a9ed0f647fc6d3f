package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.zhpetest.core.Text;
import org.zhpetest.harness.results.Json;

/** The figures for a spreadsheet. Each line stands alone, so that files can be joined. */
public final class Csv {
  /** Each column is the field of that name in bench.json, unless {@link #cell} says otherwise. */
  private static final String HEADINGS =
      "format,target,simulated,start,op,bytes,depth,queues,threads,via,fence,window,ringEntries,slice,status,baseline,message,"
          + "opsPerSecond,bytesPerSecond,spread,minNanos,p50Nanos,p90Nanos,p99Nanos,p999Nanos,maxNanos,commands,runs";

  private Csv() {}

  public static String text(Report report) {
    JsonNode tree = Json.MAPPER.valueToTree(report);
    StringJoiner lines = new StringJoiner("\n", "", "\n").add(HEADINGS);
    for (JsonNode row : tree.path("results")) {
      Stream<String> headings = Stream.of(HEADINGS.split(","));
      lines.add(headings.map(heading -> cell(heading, tree, row)).collect(joining(",")));
    }
    return lines.toString();
  }

  private static String cell(String heading, JsonNode report, JsonNode row) {
    JsonNode field = row.findPath(heading.replace("Nanos", ""));
    return switch (heading) {
      case "format", "target", "simulated", "start" -> report.path(heading).asText();
      case "baseline" -> field.path("verdict").asText();
      case "message" -> Text.csv(Text.firstLine(field.asText()));
      case "opsPerSecond" -> rounded(field, 1);
      case "bytesPerSecond" -> rounded(field, 0);
      case "spread" -> rounded(field, 3);
      case "runs" -> field.isMissingNode() ? "" : Integer.toString(field.size());
      default -> field.asText();
    };
  }

  private static String rounded(JsonNode number, int decimals) {
    return number.isMissingNode()
        ? ""
        : String.format(Locale.ROOT, "%." + decimals + "f", number.asDouble());
  }
}
