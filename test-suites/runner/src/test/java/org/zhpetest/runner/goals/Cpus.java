package org.zhpetest.runner.goals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.Stream;
import org.zhpetest.api.os.Libc;

/** Keeps a client and a bridge on a CPU each. Left alone, Linux often gives both the same one. */
final class Cpus {
  private static final Calls C = Libc.bind(Calls.class);
  private static final int THIS_THREAD = 0;
  private static final BitSet ALLOWED = allowed();

  static final int CLIENT = ALLOWED.nextSetBit(0);

  /** The same as the client's, if there is no other. */
  static final int BRIDGE = Math.max(CLIENT, ALLOWED.nextSetBit(CLIENT + 1));

  public interface Calls {
    int sched_getaffinity(int thread, long bytes, long[] mask);

    int sched_setaffinity(int thread, long bytes, long[] mask);
  }

  private Cpus() {}

  /** Pinned only while it runs, since new threads and processes would inherit that. */
  static Method.Trial onClients(Method.Trial trial) {
    return length -> {
      pin(THIS_THREAD, only(CLIENT));
      try {
        return trial.applyAsDouble(length);
      } finally {
        pin(THIS_THREAD, ALLOWED);
      }
    };
  }

  /** Pins the threads of all bridges that a process has. */
  static void pinBridges(long pid) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      threads
          .filter(Cpus::isBridge)
          .forEach(thread -> pin(Integer.parseInt(thread.getFileName().toString()), only(BRIDGE)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isBridge(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).startsWith("zhpe-sim-bridge");
    } catch (IOException ended) {
      return false;
    }
  }

  private static BitSet only(int cpu) {
    BitSet set = new BitSet();
    set.set(cpu);
    return set;
  }

  private static void pin(int thread, BitSet cpus) {
    long[] mask = cpus.toLongArray();
    Libc.check(
        C.sched_setaffinity(thread, (long) mask.length * Long.BYTES, mask), "sched_setaffinity");
  }

  private static BitSet allowed() {
    long[] mask = new long[128];
    Libc.check(
        C.sched_getaffinity(THIS_THREAD, (long) mask.length * Long.BYTES, mask),
        "sched_getaffinity");
    return BitSet.valueOf(mask);
  }
}
