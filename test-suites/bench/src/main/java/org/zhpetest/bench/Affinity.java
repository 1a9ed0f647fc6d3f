package org.zhpetest.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.input.BadInputException;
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

  void pinThisThread(int cpu) {
    if (!CpuMask.set(CpuMask.THIS_THREAD, CpuMask.only(cpu))) {
      throw new BadInputException("--cpu " + cpu + " is not a CPU that this process may run on");
    }
  }

  @Override
  public void close() {
    if (allowed != null) {
      setAllThreads(allowed);
    }
  }

  /** It can fail only for a thread that has ended meanwhile. */
  private static void setAllThreads(BitSet cpus) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
      threads.forEach(
          thread -> CpuMask.set(Integer.parseInt(thread.getFileName().toString()), cpus));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
