package org.zhpetest.runner.internal;

import java.io.PrintWriter;
import java.time.Duration;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.Text;
import org.zhpetest.guest.debug.BuildListener;

/** Shows a kernel's build: one line that is redrawn on a terminal, and plain lines in a log. */
final class BuildProgress implements BuildListener, AutoCloseable {
  private static final Duration BETWEEN_LOG_LINES = Duration.ofSeconds(30);
  private static final String ERASE_LINE = "\r\033[K";

  /** Wrapping is off meanwhile, or a narrow terminal would fill with the line's earlier halves. */
  private static final String STATUS_LINE = ERASE_LINE + "\033[?7l%s\033[?7h";

  private final PrintWriter out;
  private final boolean onTerminal;
  private final long start = System.nanoTime();
  private Deadline nextLogLine = Deadline.after(BETWEEN_LOG_LINES);

  BuildProgress(PrintWriter out, boolean onTerminal) {
    this.out = out;
    this.onTerminal = onTerminal;
  }

  @Override
  public void note(String text) {
    out.println((onTerminal ? ERASE_LINE : "") + timed(text));
    out.flush();
    nextLogLine = Deadline.after(BETWEEN_LOG_LINES);
  }

  @Override
  public void progress(String text) {
    if (onTerminal) {
      out.printf(STATUS_LINE, timed(text));
      out.flush();
    } else if (nextLogLine.remainingNanos() == 0) {
      note(text);
    }
  }

  private String timed(String text) {
    return Text.clock(Duration.ofNanos(System.nanoTime() - start)) + " " + Text.printable(text);
  }

  @Override
  public void close() {
    out.print(onTerminal ? ERASE_LINE : "");
    out.flush();
  }
}
