package org.zhpetest.api.internal;

import java.util.Arrays;
import java.util.BitSet;

/** Which CPUs a thread may run on. The threads and processes that it starts inherit that. */
public final class CpuMask {
  public static final int MAX_CPUS = 4096;
  public static final int THIS_THREAD = 0;

  private CpuMask() {}

  public static BitSet ofThisThread() {
    long[] mask = new long[MAX_CPUS / Long.SIZE];
    Libc.check(
        Libc.C.sched_getaffinity(THIS_THREAD, MAX_CPUS / Byte.SIZE, mask), "sched_getaffinity");
    return BitSet.valueOf(mask);
  }

  public static BitSet only(int cpu) {
    BitSet one = new BitSet();
    one.set(cpu);
    return one;
  }

  /** False if the thread has ended, or may run on none of these. */
  public static boolean set(int thread, BitSet cpus) {
    long[] mask = Arrays.copyOf(cpus.toLongArray(), MAX_CPUS / Long.SIZE);
    return Libc.C.sched_setaffinity(thread, MAX_CPUS / Byte.SIZE, mask) == 0;
  }
}
