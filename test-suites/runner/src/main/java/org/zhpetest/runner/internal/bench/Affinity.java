package org.zhpetest.runner.internal.bench;

import org.zhpetest.api.internal.Libc;
import org.zhpetest.api.internal.target.BadInputException;

/** Pins threads to CPUs. */
final class Affinity {
  static final int MAX_CPUS = 4096;

  /** Declarations only, with C's names and argument order. */
  public interface Calls {
    int sched_setaffinity(int thread, long bytes, long[] mask);
  }

  private Affinity() {}

  static void pinThisThread(int cpu) {
    long[] mask = new long[MAX_CPUS / Long.SIZE];
    mask[cpu / Long.SIZE] = 1L << (cpu % Long.SIZE);
    if (Libc.bind(Calls.class).sched_setaffinity(0, MAX_CPUS / Byte.SIZE, mask) != 0) {
      throw new BadInputException("--cpu " + cpu + " is not a CPU that this process may run on");
    }
  }
}
