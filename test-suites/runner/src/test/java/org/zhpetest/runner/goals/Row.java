package org.zhpetest.runner.goals;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** One line of the table. */
record Row(String what, String measured, String beside, String ratio, Goal goal, Verdict verdict) {
  static final List<String> HEADINGS = List.of("what", "measured", "beside", "ratio", "goal", "");

  enum Verdict {
    MET("met"),
    MISSED("**missed**"),
    NOT_RUN("not run"),
    BROKEN("**broken**"),
    NO_GOAL("");

    final String text;

    Verdict(String text) {
      this.text = text;
    }
  }

  /** How figures are shown: divided by {@code scale}, to three digits. */
  record Unit(String name, double scale) {
    static final Unit PER_SECOND = new Unit(" M/s", 1e6);
    static final Unit BYTES_PER_SECOND = new Unit(" GB/s", 1e9);
    static final Unit NANOS = new Unit(" ns", 1);
    static final Unit MICROS = new Unit(" us", 1e3);
    static final Unit MILLIS = new Unit(" ms", 1e6);
    static final Unit SECONDS = new Unit(" s", 1e9);
    static final Unit MEGABYTES = new Unit(" MB", 1e6);
    static final Unit BYTES = new Unit(" bytes", 1);
    static final Unit PERCENT = new Unit("%", 0.01);

    String show(double value) {
      return digits(value / scale) + name;
    }
  }

  static Row compared(String what, Unit unit, String peer, Method.Pair pair, Goal goal) {
    return new Row(
        what,
        unit.show(pair.ours()),
        peer + ": " + unit.show(pair.theirs()),
        String.format(
            "%s (%s to %s)", digits(pair.ratio()), digits(pair.low()), digits(pair.high())),
        goal,
        goal.judge(pair.ratio()));
  }

  /** Of one figure for each side. */
  static Row once(String what, Unit unit, String peer, double ours, double theirs, Goal goal) {
    double ratio = ours / theirs;
    return new Row(
        what,
        unit.show(ours),
        peer + ": " + unit.show(theirs),
        digits(ratio),
        goal,
        goal.judge(ratio));
  }

  static Row single(String what, Unit unit, double value, Goal goal) {
    return new Row(what, unit.show(value), "", "", goal, goal.judge(value));
  }

  static Row notRun(String what, String why, Goal goal) {
    return new Row(what, "", why, "", goal, Verdict.NOT_RUN);
  }

  List<String> cells() {
    return List.of(what, measured, beside, ratio, goal.text(), verdict.text);
  }

  private static String digits(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
