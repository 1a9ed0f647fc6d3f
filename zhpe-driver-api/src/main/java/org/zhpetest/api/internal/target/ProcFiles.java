package org.zhpetest.api.internal.target;

import java.util.OptionalLong;
import java.util.stream.Stream;

/** Reads the figures in files such as /proc/meminfo. */
public final class ProcFiles {
  private ProcFiles() {}

  /** The figure on the line that starts with {@code label}, which the kernel gives in KiB. */
  public static OptionalLong bytes(Stream<String> lines, String label) {
    return lines
        .filter(line -> line.startsWith(label))
        .mapToLong(line -> Long.parseUnsignedLong(line.replaceAll("\\D", "")) * 1024)
        .findFirst();
  }
}
