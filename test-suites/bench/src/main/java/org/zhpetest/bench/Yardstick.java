package org.zhpetest.bench;

import java.util.zip.CRC32;

/** Fixed work that needs no driver. Its speed tells a slower machine from a slower driver. */
final class Yardstick {
  private static final byte[] DATA = new byte[256 << 10];
  private static final int SLICES = 100;

  private Yardstick() {}

  /** The JVM has machine code for a CRC from its start, so this needs no warm-up. */
  static double bytesPerSecond() {
    CRC32 sum = new CRC32();
    long least = Long.MAX_VALUE;
    for (int slice = 0; slice < SLICES; slice++) {
      long start = System.nanoTime();
      sum.update(DATA, 0, DATA.length);
      least = Math.min(least, System.nanoTime() - start);
    }
    return DATA.length * 1e9 / Math.max(1, least);
  }
}
