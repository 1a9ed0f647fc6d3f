package org.zhpetest.api.internal.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Libc;
import org.zhpetest.api.internal.LinuxFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;

/** A kernel's log, through its /dev/kmsg. */
public final class KernelLog {
  private static final int MAX_RECORD_BYTES = 8192;
  private static final Pattern TIME = Pattern.compile("\\d+,\\d+,(\\d+),");

  /** A driver that logs without end must not keep its reader for ever. */
  private static final int MAX_LINES = 100_000;

  private final ToIntFunction<byte[]> reader;
  private final @Nullable String problem;
  private long lastMicros;

  /** The lines that this machine's kernel logs from now on. */
  KernelLog(Path kmsg) {
    ToIntFunction<byte[]> opened = record -> 0;
    String why = null;
    try {
      LinuxFile file = new LinuxFile(kmsg, Libc.O_RDONLY | Libc.O_NONBLOCK);
      file.seekToEnd();
      opened = file::read;
    } catch (ErrnoException e) {
      why = e.getMessage() + "; run as root or set kernel.dmesg_restrict=0";
    }
    reader = opened;
    problem = why;
  }

  /** {@code reader} reads one record without waiting, or throws {@link ErrnoException}. */
  public KernelLog(ToIntFunction<byte[]> reader) {
    this.reader = reader;
    problem = null;
  }

  /** When the last line so far was logged, in microseconds since the boot. */
  public synchronized long lastMicros() {
    return lastMicros;
  }

  Optional<String> whyUnreadable() {
    return Optional.ofNullable(problem);
  }

  public synchronized List<String> newLines() {
    List<String> lines = new ArrayList<>();
    byte[] bytes = new byte[MAX_RECORD_BYTES];
    while (lines.size() < MAX_LINES) {
      try {
        int count = reader.applyAsInt(bytes);
        if (count == 0) {
          break;
        }
        // A record is "priority,sequence,time,flags;text", then indented lines of metadata.
        String record = new String(bytes, 0, count, UTF_8);
        Matcher time = TIME.matcher(record);
        lastMicros = time.lookingAt() ? Long.parseLong(time.group(1)) : lastMicros;
        record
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
