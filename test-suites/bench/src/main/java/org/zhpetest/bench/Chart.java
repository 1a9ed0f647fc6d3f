package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Lines of a figure against size, on logarithmic axes, as SVG. */
final class Chart {
  private static final int WIDTH = 560;
  private static final int HEIGHT = 340;
  private static final int LEFT = 70;
  private static final int RIGHT = WIDTH - 20;
  private static final int TOP = 15;
  private static final int BOTTOM = HEIGHT - 45;
  private static final int MOST_TICKS = 9;

  /** Okabe and Ito's, which the colour-blind can tell apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private static final List<String> DASHES = List.of("none", "7 4", "2 3");

  private final StringBuilder svg = new StringBuilder();
  private final int firstPower;
  private final int lastPower;
  private final int firstDecade;
  private final int lastDecade;

  /** Its value must be positive. */
  record Point(long bytes, double value) {}

  private Chart(List<Point> all) {
    firstPower =
        (int) Math.floor(all.stream().mapToDouble(point -> log2(point.bytes)).min().orElseThrow());
    lastPower =
        Math.max(
            firstPower + 1,
            (int)
                Math.ceil(
                    all.stream().mapToDouble(point -> log2(point.bytes)).max().orElseThrow()));
    firstDecade =
        (int)
            Math.floor(
                all.stream().mapToDouble(point -> Math.log10(point.value)).min().orElseThrow());
    lastDecade =
        1
            + (int)
                Math.floor(
                    all.stream().mapToDouble(point -> Math.log10(point.value)).max().orElseThrow());
  }

  /** A figure with its caption and legend; nothing if there are no lines. */
  static String html(String title, String unit, boolean simulated, Map<String, List<Point>> lines) {
    if (lines.isEmpty()) {
      return "";
    }
    Chart chart = new Chart(lines.values().stream().flatMap(List::stream).toList());
    chart.drawAxes(unit);
    if (simulated) {
      // Inside the picture, so that it stays when that is copied elsewhere.
      chart.draw(
          "<text x='%d' y='%d' class='mark'>SIMULATED</text>",
          (LEFT + RIGHT) / 2, (TOP + BOTTOM) / 2);
    }
    StringBuilder legend = new StringBuilder();
    int number = 0;
    for (Map.Entry<String, List<Point>> line : lines.entrySet()) {
      String colour = COLOURS.get(number % COLOURS.size());
      String pen =
          "stroke='"
              + colour
              + "' stroke-width='2' stroke-dasharray='"
              + DASHES.get(number++ / COLOURS.size() % DASHES.size())
              + "'";
      String name = Page.escape(line.getKey());
      chart.drawLine(name, line.getValue(), colour, pen, unit);
      legend.append(
          "<li><svg width='26' height='10'><path d='M0 5h26' "
              + pen
              + "/></svg> "
              + name
              + "</li>");
    }
    return "<figure><figcaption>"
        + title
        + "</figcaption><svg role='img' aria-label='"
        + title
        + "' viewBox='0 0 "
        + WIDTH
        + " "
        + HEIGHT
        + "'>\n"
        + chart.svg
        + "</svg><ul>"
        + legend
        + "</ul></figure>\n";
  }

  private void drawAxes(String unit) {
    for (int power = firstPower;
        power <= lastPower;
        power += 1 + (lastPower - firstPower) / MOST_TICKS) {
      double x = x(1L << power);
      draw(
          "<path d='M%.1f %dV%d' class='grid'/><text x='%.1f' y='%d'>%s</text>",
          x, TOP, BOTTOM, x, BOTTOM + 17, Table.size(1L << power));
    }
    for (int decade = firstDecade; decade <= lastDecade; decade++) {
      double y = y(Math.pow(10, decade));
      draw(
          "<path d='M%d %.1fH%d' class='grid'/><text x='%d' y='%.1f' class='end'>%s</text>",
          LEFT,
          y,
          RIGHT,
          LEFT - 6,
          y + 4,
          BigDecimal.ONE.scaleByPowerOfTen(decade).toPlainString());
    }
    draw("<text x='%d' y='%d'>bytes</text>", (LEFT + RIGHT) / 2, HEIGHT - 8);
    draw("<text transform='translate(14 %d) rotate(-90)'>%s</text>", (TOP + BOTTOM) / 2, unit);
  }

  private void drawLine(String name, List<Point> points, String colour, String pen, String unit) {
    draw(
        "<polyline fill='none' %s points='%s'/>",
        pen,
        points.stream()
            .sorted(Comparator.comparingLong(Point::bytes))
            .map(point -> String.format(Locale.ROOT, "%.1f,%.1f", x(point.bytes), y(point.value)))
            .collect(joining(" ")));
    for (Point point : points) {
      draw(
          "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'><title>%s, %s bytes: %s"
              + " %s</title></circle>",
          x(point.bytes),
          y(point.value),
          colour,
          name,
          Table.size(point.bytes),
          Table.number(point.value),
          unit);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void draw(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private double x(long bytes) {
    return LEFT + (RIGHT - LEFT) * (log2(bytes) - firstPower) / (lastPower - firstPower);
  }

  private double y(double value) {
    return BOTTOM - (BOTTOM - TOP) * (Math.log10(value) - firstDecade) / (lastDecade - firstDecade);
  }

  /** Exact for a power of two. */
  private static double log2(long number) {
    return Long.bitCount(number) == 1
        ? Long.numberOfTrailingZeros(number)
        : Math.log((double) number) / Math.log(2);
  }
}
