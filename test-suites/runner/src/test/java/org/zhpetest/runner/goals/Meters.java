package org.zhpetest.runner.goals;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import jnr.ffi.annotations.Out;
import org.zhpetest.api.os.Libc;
import org.zhpetest.core.process.ProcFiles;

/** Reads what work costs, besides time on the clock. */
final class Meters {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Clocks CLOCKS = Libc.bind(Clocks.class);

  public interface Clocks {
    int clock_getcpuclockid(int pid, @Out int[] clock);

    int clock_gettime(int clock, @Out long[] time);
  }

  private Meters() {}

  /** What this thread has taken from the heap so far. */
  static long allocatedBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  /** The time that all threads of a process have run. The JDK's own figure is in 10 ms ticks. */
  static long cpuNanos(long pid) {
    int[] clock = new int[1];
    long[] time = new long[2];
    if (CLOCKS.clock_getcpuclockid((int) pid, clock) != 0
        || CLOCKS.clock_gettime(clock[0], time) != 0) {
      throw new IllegalStateException("cannot read the CPU time of process " + pid);
    }
    return time[0] * 1_000_000_000 + time[1];
  }

  /** The most of a process that has been in RAM so far, or 0 once it has ended. */
  static long mostResidentBytes(long pid) {
    return ProcFiles.bytes(
            ProcFiles.read(Path.of("/proc/" + pid + "/status")).orElse("").lines(), "VmHWM:")
        .orElse(0);
  }
}
