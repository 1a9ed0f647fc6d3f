package org.zhpetest.api.internal.kernel;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.kernel.Kind.Shape;

/** A report that may still grow, and the rules for which lines are its own. */
final class Draft {
  /** Lockdep's explanations are the longest runs of prose in a dump. */
  private static final int LONGEST_GAP_IN_DUMP = 40;

  private static final int LONGEST_GAP_IN_LINES = 4;

  /** The stacks of a thousand CPUs take less. Only a flood of lines like theirs takes more. */
  private static final int MOST_CHARS = 4 << 20;

  /** The reasons that a panic gives when it only carries out the policy for an earlier fault. */
  private static final Pattern CONSEQUENCE =
      Pattern.compile(
          "(?i)Fatal (?:exception|.*machine check|hardware error)|panic_on_|=panic|warn_limit"
              + "|oops_limit|softlockup|hung_task|hard LOCKUP|RCU Stall|Aiee|Attempted to kill"
              + "|scheduling while atomic|NMI.*Not continuing|Machine halted");

  private final List<LogLine> lines = new ArrayList<>();

  /** Lines that are this report's only if more of it follows them. */
  private final List<LogLine> doubtful = new ArrayList<>();

  private final Set<Kind> kinds = new HashSet<>();
  private Kind kind;
  private LogLine header;
  private int chars;
  private int gap;
  private boolean hasTask;
  private boolean hasTrace;
  private boolean ended;
  private boolean panicked;
  private boolean closed;

  Draft(List<LogLine> preamble, LogLine header, Kind kind) {
    this.kind = kind;
    this.header = header;
    kinds.add(kind);
    doubtful.addAll(preamble);
    take(header);
  }

  boolean isClosed() {
    return closed;
  }

  boolean isDump() {
    return kind.shape() != Shape.LINES;
  }

  /** Whether that line's task or CPU is this report's, as far as the log tells. */
  boolean hasCallerOf(LogLine line) {
    return line.caller().isEmpty()
        || header.caller().isEmpty()
        || line.caller().equals(header.caller());
  }

  /** Takes a header if it only says more about the same fault. */
  boolean absorbs(LogLine line, Kind next) {
    if (closed || !isSameFault(line, next)) {
      return false;
    }
    if (next.equals(KernelKinds.PANIC)) {
      panicked = true;
      ended = false;
    } else if (kind.shape() == Shape.CARRIER && next.shape() != Shape.CARRIER) {
      kind = next;
      header = line;
    }
    kinds.add(next);
    take(line);
    return true;
  }

  private boolean isSameFault(LogLine line, Kind next) {
    if (next.equals(KernelKinds.PANIC)) {
      return !panicked && CONSEQUENCE.matcher(line.message()).find();
    }
    if (!isDump()) {
      // The port and the device each announce one PCIe error, and only the port's line is news.
      return isDetail(line) && !(next.equals(kind) && isAlike(line));
    }
    if (hasTrace || ended || kinds.contains(next) || !hasCallerOf(line)) {
      return false;
    }
    return switch (kind.shape()) {
      case MESSAGE -> next.shape() == Shape.CARRIER;
      // Older kernels print a WARN's message after its header, and a hard lockup as a WARN.
      case CARRIER ->
          next.shape() == Shape.CARRIER
              ? lines.get(lines.size() - 1).message().contains("BUG at")
              : !hasTask && lines.get(lines.size() - 1).equals(header) && isWarning();
      default -> false;
    };
  }

  private boolean isWarning() {
    return header.message().strip().startsWith("WARNING");
  }

  private boolean isAlike(LogLine line) {
    return Titles.steady(line.message()).equals(Titles.steady(header.message()));
  }

  private boolean isDetail(LogLine line) {
    return kind.details().matcher(line.message().strip()).find();
  }

  /** Takes a line that is no header if it is surely this report's. */
  boolean takes(LogLine line) {
    if (closed) {
      return false;
    }
    if (!isDump() && !panicked) {
      return isDetail(line) && take(line);
    }
    if (!hasCallerOf(line) && kind.shape() != Shape.MANY_DUMPS) {
      return false;
    }
    if (DumpLines.CUT_HERE.has(line)) {
      closed = hasTrace || ended || kind.shape() != Shape.MESSAGE;
      return false;
    }
    boolean many = panicked || kind.shape() == Shape.MANY_DUMPS;
    if ((DumpLines.HARMLESS_DUMP.has(line) && (hasTrace || !hasTask))
        || (DumpLines.TASK.has(line) && (ended || (hasTrace && !many)))) {
      closed = true;
      return false;
    }
    if (DumpLines.RULE.has(line)) {
      return takesRule(line);
    }
    if (!(ended ? DumpLines.AFTERMATH : DumpLines.PART).has(line)) {
      return false;
    }
    hasTask |= DumpLines.TASK.has(line);
    hasTrace |= DumpLines.TRACE.has(line);
    ended |= DumpLines.END_TRACE.has(line);
    return take(line);
  }

  /** A rule closes a sanitizer's report and a list of locks. Any other opens the next report. */
  private boolean takesRule(LogLine line) {
    if (ended || (kind.shape() != Shape.RULED && !showsAllLocks())) {
      return false;
    }
    ended = kind.shape() == Shape.RULED;
    return take(line);
  }

  private boolean showsAllLocks() {
    return kind.shape() == Shape.MANY_DUMPS
        && lines.stream().anyMatch(line -> line.message().contains("Showing all locks"))
        && lines.stream().noneMatch(DumpLines.RULE::has);
  }

  /** Notes a line that no report has taken, or that begins another. */
  void passes(LogLine line, boolean isOfAnother) {
    if (!isOfAnother && isDump() && hasCallerOf(line)) {
      doubtful.add(line);
    }
    closed |= ++gap > (isDump() || panicked ? LONGEST_GAP_IN_DUMP : LONGEST_GAP_IN_LINES);
  }

  void close() {
    closed = true;
  }

  private boolean take(LogLine line) {
    doubtful.add(line);
    lines.addAll(doubtful);
    chars += doubtful.stream().mapToInt(taken -> taken.text().length() + 1).sum();
    doubtful.clear();
    gap = 0;
    if (chars > MOST_CHARS) {
      lines.add(LogLine.of("(more lines like these follow in the log)"));
      closed = true;
    }
    return true;
  }

  private List<String> messages() {
    return lines.stream().map(LogLine::message).toList();
  }

  KernelReport report() {
    String title = kind.titleOf(header.message());
    String ending = kind.blame().ending(header.message(), messages());
    return new KernelReport(
        title.endsWith(ending) ? title : title + ending,
        lines.stream().map(LogLine::text).collect(joining("\n")));
  }

  /** What sets this fault apart from others with its title: whose modules and devices it names. */
  Suspects suspects() {
    return Suspects.of(kind, header.message(), messages());
  }
}
