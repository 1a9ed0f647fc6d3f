package org.zhpetest.bench;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.StringJoiner;

/** Lines of a figure against size, on logarithmic axes, as SVG. */
final class Chart {
  private static final int WIDTH = 560;
  private static final int HEIGHT = 340;
  private static final int LEFT = 70;
  private static final int RIGHT = WIDTH - 20;
  private static final int TOP = 15;
  private static final int BOTTOM = HEIGHT - 45;
  private static final int MIDDLE_X = (LEFT + RIGHT) / 2;
  private static final int MIDDLE_Y = (TOP + BOTTOM) / 2;
  private static final int MOST_TICKS = 9;

  /** Okabe and Ito's, which the colour-blind can tell apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private static final List<String> DASHES = List.of("none", "7 4", "2 3");

  private final StringBuilder html = new StringBuilder();

  private final String unit;
  private final Map<String, List<Point>> lines;
  private final int firstPower;
  private final int lastPower;
  private final int firstDecade;
  private final int lastDecade;

  /** Its value must be positive. */
  record Point(long bytes, double value) {}

  Chart(String unit, Map<String, List<Point>> lines) {

    this.unit = unit;
    this.lines = lines;
    List<Point> all = lines.values().stream().flatMap(List::stream).toList();
    LongSummaryStatistics sizes = all.stream().mapToLong(Point::bytes).summaryStatistics();
    DoubleSummaryStatistics values = all.stream().mapToDouble(Point::value).summaryStatistics();
    firstPower = (int) Math.floor(log2(sizes.getMin()));
    lastPower = Math.max(firstPower + 1, (int) Math.ceil(log2(sizes.getMax())));
    firstDecade = (int) Math.floor(Math.log10(values.getMin()));
    lastDecade = (int) Math.floor(Math.log10(values.getMax())) + 1;
  }

  /** A figure with its caption and legend. */
  String html(String title, boolean simulated) {
    draw("<figure><figcaption>%s</figcaption>", title);
    draw("<svg role='img' aria-label='%s' viewBox='0 0 %d %d'>", title, WIDTH, HEIGHT);
    drawAxes();
    if (simulated) {
      // The mark is inside the picture, so that it stays when that is copied elsewhere.
      draw("<text x='%d' y='%d' class='mark'>SIMULATED</text>", MIDDLE_X, MIDDLE_Y);
    }
    List<String> legend = new ArrayList<>();
    lines.forEach((name, points) -> legend.add(drawLine(legend.size(), Page.escape(name), points)));
    draw("</svg><ul>%s</ul></figure>", String.join("", legend));
    return html.toString();
  }

  private void drawAxes() {
    int stride = 1 + (lastPower - firstPower) / MOST_TICKS;
    for (int power = firstPower; power <= lastPower; power += stride) {
      double x = x(1L << power);
      draw("<path d='M%.1f %dV%d' class='grid'/>", x, TOP, BOTTOM);
      draw("<text x='%.1f' y='%d'>%s</text>", x, BOTTOM + 17, Table.size(1L << power));
    }
    for (int decade = firstDecade; decade <= lastDecade; decade++) {
      double y = y(Math.pow(10, decade));
      String label = BigDecimal.ONE.scaleByPowerOfTen(decade).toPlainString();
      draw("<path d='M%d %.1fH%d' class='grid'/>", LEFT, y, RIGHT);
      draw("<text x='%d' y='%.1f' class='end'>%s</text>", LEFT - 6, y + 4, label);
    }
    draw("<text x='%d' y='%d'>bytes</text>", MIDDLE_X, HEIGHT - 8);
    draw("<text transform='translate(14 %d) rotate(-90)'>%s</text>", MIDDLE_Y, unit);
  }

  /** Returns the line's entry for the legend. */
  private String drawLine(int number, String name, List<Point> points) {
    String colour = COLOURS.get(number % COLOURS.size());
    String dashes = DASHES.get(number / COLOURS.size() % DASHES.size());
    String pen = "stroke='" + colour + "' stroke-width='2' stroke-dasharray='" + dashes + "'";
    StringJoiner path = new StringJoiner(" ");
    for (Point point : points.stream().sorted(Comparator.comparingLong(Point::bytes)).toList()) {
      double x = x(point.bytes);
      double y = y(point.value);
      path.add(String.format(Locale.ROOT, "%.1f,%.1f", x, y));
      draw("<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'>", x, y, colour);
      String value = Table.number(point.value) + " " + unit;
      draw("<title>%s, %s bytes: %s</title></circle>", name, Table.size(point.bytes), value);
    }
    draw("<polyline fill='none' pointer-events='none' %s points='%s'/>", pen, path);
    return "<li><svg width='26' height='10'><path d='M0 5h26' %s/></svg> %s</li>"
        .formatted(pen, name);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void draw(String format, Object... values) {
    html.append(String.format(Locale.ROOT, format, values)).append('\n');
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
