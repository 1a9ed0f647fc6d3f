package org.zhpetest.api.internal.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The finished reports, in bounded memory however long a log goes on. */
final class KeptReports {
  private static final int MOST_ALIKE = 10;
  private static final int MOST_DIFFERENT = 1000;
  private static final int MOST_CHARS = 16 << 20;

  /** It names no other driver, so a fault that was left out is never taken for harmless. */
  private static final KernelReport OVERFLOW =
      new KernelReport(
          "too many different faults", "The log has more faults than can be kept in memory.");

  /** Two faults with one title differ if they are of different devices or drivers. */
  private record Likeness(String title, Suspects suspects) {}

  private final List<KernelReport> reports = new ArrayList<>();
  private final Map<Likeness, Integer> seen = new HashMap<>();
  private long chars;
  private long count;
  private boolean overflowed;

  void add(Draft draft) {
    count++;
    KernelReport report = draft.report();
    Likeness likeness = new Likeness(report.title(), draft.suspects());
    int before = seen.getOrDefault(likeness, 0);
    // Repeats may fill only half of the room, so that they cannot crowd out a new fault.
    boolean fits =
        before == 0
            ? seen.size() < MOST_DIFFERENT && chars < MOST_CHARS
            : before < MOST_ALIKE && chars < MOST_CHARS / 2;
    if (fits) {
      reports.add(report);
      seen.put(likeness, before + 1);
      chars += report.text().length();
    } else if (before == 0 && !overflowed) {
      overflowed = true;
      reports.add(OVERFLOW);
    }
  }

  KeptReports copy() {
    KeptReports copy = new KeptReports();
    copy.reports.addAll(reports);
    copy.seen.putAll(seen);
    copy.chars = chars;
    copy.count = count;
    copy.overflowed = overflowed;
    return copy;
  }

  List<KernelReport> reports() {
    return List.copyOf(reports);
  }

  long count() {
    return count;
  }
}
