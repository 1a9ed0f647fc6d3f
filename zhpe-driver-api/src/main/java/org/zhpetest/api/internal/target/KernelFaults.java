package org.zhpetest.api.internal.target;

import java.util.regex.Pattern;

/** Tells the kernel's complaints from its ordinary log lines. */
public final class KernelFaults {
  // A bare stack dump is not among them: the driver prints one on purpose for an MR overlap.
  private static final Pattern FAULT =
      Pattern.compile(
          "\\b(WARNING:|BUG[: ]|Oops|Kernel panic|general protection fault|KASAN|UBSAN|kmemleak:"
              + " |blocked for more than|refcount_t: |list_(add|del) corruption|detected stall"
              // The driver's own reports that it or its bridge is broken.
              + "|slot \\d+ already free|snapshot failed|queue \\d+:failed to (clear|stop))");

  private KernelFaults() {}

  public static boolean isFault(String logLine) {
    return FAULT.matcher(logLine).find();
  }
}
