package org.zhpetest.api.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;

/** Reads a log of any size from a stream, and makes sure that it is one. */
public final class SavedLog {
  /** The stream holds something else, in which no fault could be found even if there were one. */
  public static final class NotALogException extends IOException {
    NotALogException(String why) {
      super(why);
    }
  }

  /** Whatever goes on for longer than this without a newline is read as several lines. */
  private static final int LONGEST_LINE = 1 << 16;

  private static final int BLOCK_CHARS = 1 << 16;

  /** A serial line picks up some noise. Compressed data has one control character in ten. */
  private static final int CHARS_PER_CONTROL = 25;

  private static final String CONTROLS_OF_TEXT = "\u0007\b\t\n\f\r\u001b";

  private final KernelReports reports = new KernelReports();
  private final StringBuilder line = new StringBuilder();
  private char previous = '\n';
  private long chars;
  private long controlsInBlock;

  private SavedLog() {}

  public static KernelReports read(InputStream stream) throws IOException {
    SavedLog log = new SavedLog();
    Reader reader = new InputStreamReader(stream, UTF_8);
    char[] chunk = new char[8192];
    for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
      for (int i = 0; i < count; i++) {
        log.add(chunk[i]);
      }
    }
    log.checkBlock();
    if (!log.line.isEmpty()) {
      log.endLine();
    }
    return log.reports;
  }

  private void add(char next) throws NotALogException {
    // A crash leaves a run of NULs in a log file, which counts as one.
    if (next == 0 && previous == 0) {
      return;
    }
    if (next < ' ' && CONTROLS_OF_TEXT.indexOf(next) < 0) {
      controlsInBlock++;
    }
    if (++chars % BLOCK_CHARS == 0) {
      checkBlock();
    }
    if (next != '\r' && next != '\n') {
      line.append(next);
    }
    boolean ends = (next == '\r' || next == '\n') && !(line.isEmpty() && previous == '\r');
    if (ends || line.length() == LONGEST_LINE) {
      endLine();
    }
    previous = next;
  }

  private void checkBlock() throws NotALogException {
    if (controlsInBlock * CHARS_PER_CONTROL > Math.min(chars, BLOCK_CHARS)) {
      throw new NotALogException(
          "it is full of NULs or other control characters; unpack it, or save it as UTF-8");
    }
    controlsInBlock = 0;
  }

  private void endLine() throws NotALogException {
    String text = line.toString();
    if (text.contains("\"__CURSOR\"")) {
      throw new NotALogException("it is journalctl's JSON; save it with journalctl -k -o short");
    }
    reports.add(text);
    line.setLength(0);
  }
}
