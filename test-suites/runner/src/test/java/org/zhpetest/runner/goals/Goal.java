package org.zhpetest.runner.goals;

import java.math.BigDecimal;
import java.util.function.DoublePredicate;

/** What a ratio, or a figure without a peer, should be. */
record Goal(String text, DoublePredicate isMetBy) {
  /** For a figure that only explains others. */
  static final Goal NONE = new Goal("", value -> true);

  static Goal atLeast(double least) {
    return new Goal("at least " + plain(least), value -> value >= least);
  }

  static Goal atMost(double most) {
    return new Goal("at most " + plain(most), value -> value <= most);
  }

  Row.Verdict judge(double value) {
    if (equals(NONE)) {
      return Row.Verdict.NO_GOAL;
    }
    return isMetBy.test(value) ? Row.Verdict.MET : Row.Verdict.MISSED;
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }
}
