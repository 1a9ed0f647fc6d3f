package org.zhpetest.bench;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.File;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.process.CpuMask;

/**
 * Keeps some CPUs for the submitting threads. The JVM's other threads, such as its compiler and an
 * embedded simulator, have the rest until it closes.
 */
final class Affinity implements AutoCloseable {
  private final @Nullable BitSet allowed;

  /** With no CPUs, it changes nothing. */
  Affinity(List<Integer> cpus) {
    allowed = cpus.isEmpty() ? null : CpuMask.ofThisThread();
    if (allowed == null) {
      return;
    }
    BitSet rest = (BitSet) allowed.clone();
    cpus.forEach(rest::clear);
    if (!rest.isEmpty()) {
      setAllThreads(rest);
    }
  }

  static void pinThisThread(int cpu) {
    boolean pinned = CpuMask.set(CpuMask.THIS_THREAD, CpuMask.only(cpu));
    refuseIf(!pinned, "--cpu %s is not a CPU that this process may run on", cpu);
  }

  @Override
  public void close() {
    if (allowed != null) {
      setAllThreads(allowed);
    }
  }

  /** It can fail only for a thread that has ended meanwhile. */
  private static void setAllThreads(BitSet cpus) {
    for (String thread : requireNonNull(new File("/proc/self/task").list(), "/proc/self/task")) {
      CpuMask.set(Integer.parseInt(thread), cpus);
    }
  }
}
