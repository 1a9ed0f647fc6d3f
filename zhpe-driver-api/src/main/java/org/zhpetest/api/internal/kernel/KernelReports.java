package org.zhpetest.api.internal.kernel;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.zhpetest.api.internal.kernel.Kind.Shape;

/** Cuts a kernel's log into the reports of its faults, as its lines come. */
public final class KernelReports {
  /** A WARN's message, or the dump of a page, is no longer than this. */
  private static final int LONGEST_PREAMBLE = 12;

  /** Other CPUs go on logging during a dump, so several reports may be growing at once. */
  private static final int MOST_DRAFTS = 64;

  private final KeptReports kept = new KeptReports();

  /** Oldest first. One that is closed waits for those before it, so that the order holds. */
  private final Deque<Draft> drafts = new ArrayDeque<>();

  /** The latest lines that no report has taken. */
  private final Deque<LogLine> loose = new ArrayDeque<>();

  /** The reports in a whole log. */
  public static List<KernelReport> in(String log) {
    KernelReports cut = new KernelReports();
    // A serial console may end its lines with two carriage returns, which must not count twice.
    log.replace("\r\r", "\r").lines().forEach(cut::add);
    return cut.reports();
  }

  /** The whole text of every report in a log; empty if it has no fault. */
  public static String textIn(String log) {
    return in(log).stream().map(KernelReport::text).collect(joining("\n"));
  }

  /** The next line, in any of the forms that {@link LogLine} knows. */
  public void add(String text) {
    LogLine line = LogLine.of(text);
    Optional<Kind> kind = Kinds.of(line.message());
    Optional<Draft> taker = taker(line, kind);
    for (Draft draft : drafts) {
      if (!taker.equals(Optional.of(draft))) {
        draft.passes(line, taker.isPresent() || kind.isPresent());
      }
    }
    if (taker.isPresent()) {
      loose.removeIf(taker.get()::hasCallerOf);
    } else if (kind.isPresent()) {
      begin(line, kind.get());
    } else if (!line.message().isEmpty()) {
      loose.add(line);
      if (loose.size() > LONGEST_PREAMBLE) {
        loose.remove();
      }
    }
    while (!drafts.isEmpty() && (drafts.element().isClosed() || drafts.size() > MOST_DRAFTS)) {
      kept.add(drafts.remove());
    }
  }

  /** The latest report that takes the line. */
  private Optional<Draft> taker(LogLine line, Optional<Kind> kind) {
    for (Iterator<Draft> latest = drafts.descendingIterator(); latest.hasNext(); ) {
      Draft draft = latest.next();
      if (kind.isPresent() ? draft.absorbs(line, kind.get()) : draft.takes(line)) {
        return Optional.of(draft);
      }
    }
    return Optional.empty();
  }

  private void begin(LogLine header, Kind kind) {
    boolean isDump = kind.shape() != Shape.LINES;
    Draft draft = new Draft(preamble(header, isDump), header, kind);
    if (isDump) {
      drafts.stream()
          .filter(open -> open.isDump() && open.hasCallerOf(header))
          .forEach(Draft::close);
    }
    drafts.add(draft);
  }

  /** Takes, from the loose lines, those that lead up to this header. */
  private List<LogLine> preamble(LogLine header, boolean isDump) {
    List<LogLine> before =
        loose.stream().filter(line -> line.caller().equals(header.caller())).toList();
    int first = before.size();
    for (int i = 0; isDump && i < before.size(); i++) {
      first = DumpLines.CUT_HERE.has(before.get(i)) ? i : first;
    }
    while (first > 0 && DumpLines.PREAMBLE.has(before.get(first - 1))) {
      first--;
    }
    List<LogLine> preamble = before.subList(first, before.size());
    loose.removeAll(isDump ? before : preamble);
    return preamble;
  }

  /**
   * Those so far, in the order of their first lines. The last may still grow, and its title may
   * change until its stack has come. Of a fault that repeats, only the first ten are here.
   */
  public List<KernelReport> reports() {
    KeptReports all = kept.copy();
    drafts.forEach(all::add);
    return all.reports();
  }

  /** How many faults have been logged, including the repeats that {@link #reports} leaves out. */
  public long count() {
    return kept.count() + drafts.size();
  }
}
