package org.zhpetest.api.internal.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Libc;
import org.zhpetest.api.internal.LinuxFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;

/** The lines that the kernel logs from now on. */
final class KernelLog {
  private static final int MAX_RECORD_BYTES = 8192;

  /** A driver that logs without end must not keep its reader for ever. */
  private static final int MAX_LINES = 100_000;

  private final @Nullable LinuxFile file;
  private final @Nullable String problem;

  KernelLog(Path kmsg) {
    LinuxFile opened = null;
    String why = null;
    try {
      opened = new LinuxFile(kmsg, Libc.O_RDONLY | Libc.O_NONBLOCK);
      opened.seekToEnd();
    } catch (ErrnoException e) {
      why = e.getMessage() + "; run as root or set kernel.dmesg_restrict=0";
    }
    file = opened;
    problem = why;
  }

  Optional<String> whyUnreadable() {
    return Optional.ofNullable(problem);
  }

  synchronized List<String> newLines() {
    List<String> lines = new ArrayList<>();
    byte[] bytes = new byte[MAX_RECORD_BYTES];
    while (file != null && problem == null && lines.size() < MAX_LINES) {
      try {
        int count = file.read(bytes);
        if (count == 0) {
          break;
        }
        // A record is "priority,sequence,time,flags;text", then indented lines of metadata.
        new String(bytes, 0, count, UTF_8)
            .lines()
            .filter(line -> !line.startsWith(" "))
            .forEach(line -> lines.add(line.substring(line.indexOf(';') + 1)));
      } catch (ErrnoException e) {
        if (e.errno().equals(Errno.EAGAIN)) {
          break;
        }
        if (!e.errno().equals(Errno.EPIPE)) {
          throw e;
        }
        lines.add("(the kernel overwrote some lines before they were read)");
      }
    }
    return lines;
  }
}
