package org.zhpetest.api.internal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * Loads and stores that may fault. The kernel makes the access, through a pipe, so a bad address
 * gives EFAULT and not a crash of the JVM.
 */
public final class Probe {
  private Probe() {}

  /** The 8 bytes at {@code address}, or empty if reading them faults. */
  public static OptionalLong load(long address) {
    int[] pipe = Libc.pipe();
    try {
      if (Libc.C.write(pipe[1], address, Long.BYTES) != Long.BYTES) {
        return OptionalLong.empty();
      }
      byte[] bytes = new byte[Long.BYTES];
      Libc.check(Libc.C.read(pipe[0], bytes, Long.BYTES), "read from a pipe");
      return OptionalLong.of(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong());
    } finally {
      close(pipe);
    }
  }

  /** Stores 8 bytes, which must not be the JVM's own; false if that faults. */
  public static boolean store(long address, long value) {
    int[] pipe = Libc.pipe();
    try {
      byte[] bytes = ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(value).array();
      Libc.check(Libc.C.write(pipe[1], bytes, Long.BYTES), "write to a pipe");
      return Libc.C.read(pipe[0], address, Long.BYTES) == Long.BYTES;
    } finally {
      close(pipe);
    }
  }

  private static void close(int[] pipe) {
    Libc.close(pipe[0]);
    Libc.close(pipe[1]);
  }
}
