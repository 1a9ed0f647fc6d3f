package org.zhpetest.runner.internal.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Libc;
import org.zhpetest.api.internal.target.BadInputException;

/**
 * Keeps some CPUs for the submitting threads. The JVM's other threads, such as its compiler and an
 * embedded simulator, have the rest until it closes.
 */
final class Affinity implements AutoCloseable {
  static final int MAX_CPUS = 4096;
  private static final int THIS_THREAD = 0;

  private final long[] allowed = new long[MAX_CPUS / Long.SIZE];
  private final @Nullable Calls libc;

  /** Declarations only, with C's names and argument order. */
  public interface Calls {
    int sched_getaffinity(int thread, long bytes, long[] mask);

    int sched_setaffinity(int thread, long bytes, long[] mask);
  }

  /** With no CPUs, it changes nothing. */
  Affinity(List<Integer> cpus) {
    libc = cpus.isEmpty() ? null : Libc.bind(Calls.class);
    if (libc == null) {
      return;
    }
    Libc.check(
        libc.sched_getaffinity(THIS_THREAD, MAX_CPUS / Byte.SIZE, allowed), "sched_getaffinity");
    BitSet rest = BitSet.valueOf(allowed);
    cpus.forEach(rest::clear);
    if (!rest.isEmpty()) {
      setAllThreads(libc, rest);
    }
  }

  void pinThisThread(int cpu) {
    BitSet one = new BitSet();
    one.set(cpu);
    if (!set(requireNonNull(libc), THIS_THREAD, one)) {
      throw new BadInputException("--cpu " + cpu + " is not a CPU that this process may run on");
    }
  }

  @Override
  public void close() {
    if (libc != null) {
      setAllThreads(libc, BitSet.valueOf(allowed));
    }
  }

  /** It can fail only for a thread that has ended meanwhile. */
  private static void setAllThreads(Calls libc, BitSet cpus) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
      threads.forEach(thread -> set(libc, Integer.parseInt(thread.getFileName().toString()), cpus));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean set(Calls libc, int thread, BitSet cpus) {
    return libc.sched_setaffinity(
            thread, MAX_CPUS / Byte.SIZE, Arrays.copyOf(cpus.toLongArray(), MAX_CPUS / Long.SIZE))
        == 0;
  }
}
