package org.zhpetest.suites.model;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.core.input.Numbers;

/**
 * Steps, as they are saved and replayed.
 *
 * @param seed what a simulator draws its timing from
 */
record Sequence(long seed, List<Step> steps) {
  private static final String FORMAT = "format 1";
  private static final Pattern SEED = Pattern.compile("seed (.+)");

  Sequence {
    steps = List.copyOf(steps);
  }

  /** Throws {@link IllegalArgumentException}, naming the line, for anything but a sequence. */
  static Sequence parse(List<String> lines) {
    boolean hasFormat = false;
    long seed = 0;
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String line =
          lines.get(i).split("#", 2)[0].replaceAll("\\s+", " ").strip().toLowerCase(Locale.ROOT);
      Matcher seedLine = SEED.matcher(line);
      try {
        if (line.isEmpty()) {
          continue;
        } else if (!hasFormat && !line.equals(FORMAT)) {
          throw new IllegalArgumentException("expected '" + FORMAT + "'");
        } else if (seedLine.matches()) {
          seed = Numbers.bits("seed", seedLine.group(1));
        } else if (hasFormat) {
          steps.add(StepText.parse(line));
        }
        hasFormat = true;
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("line " + (i + 1) + ": " + e.getMessage(), e);
      }
    }
    if (steps.isEmpty()) {
      throw new IllegalArgumentException("it has no steps");
    }
    return new Sequence(seed, steps);
  }

  /** The steps alone, one a line. */
  String listing() {
    return steps.stream().map(step -> StepText.of(step) + "\n").collect(joining());
  }

  String fileContents() {
    return FORMAT + "\nseed 0x" + Long.toHexString(seed) + "\n" + listing();
  }
}
