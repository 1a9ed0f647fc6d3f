package org.zhpetest.api.internal.kernel;

import java.util.List;
import java.util.regex.Pattern;

/** Takes out of a title whatever changes from run to run. */
final class Titles {
  private static final int LONGEST = 160;

  private record Rule(Pattern varying, String replacement) {
    Rule(String varying, String replacement) {
      this(Pattern.compile(varying), replacement);
    }
  }

  private static final List<Rule> RULES =
      List.of(
          new Rule("\\+0x\\p{XDigit}+/0x\\p{XDigit}+(?: \\[[\\w -]+\\])?", ""),
          new Rule("\\.(?:isra|constprop|part|cold|llvm|lto_priv)\\b(?:\\.\\d+)?", ""),
          new Rule("\\b" + Kind.PCI_ADDRESS + "\\b", "DEVICE"),
          new Rule("(?<=\\.[ch]):\\d+(?::\\d+)?", ""),
          // Since Linux 6.6 each boot may spread allocations over its own choice of caches.
          new Rule("(?<=kmalloc-)rnd-\\d+-", ""),
          new Rule("\\b0x\\p{XDigit}+\\b|\\b\\p{XDigit}{8,16}\\b|\\(_+ptrval_+\\)", "N"),
          // A number that is part of a name, as in mlx5_core or kmalloc-64, stays.
          new Rule("(?<!\\w|[A-Za-z]-)\\d+(?:\\b|(?=m?s\\b))", "N"),
          new Rule("\\s+", " "));

  private Titles() {}

  static String steady(String words) {
    String title = words;
    for (Rule rule : RULES) {
      title = rule.varying.matcher(title).replaceAll(rule.replacement);
    }
    return title.substring(0, Math.min(title.length(), LONGEST)).strip();
  }
}
