package org.zhpetest.bench;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.process.Threads;

/** Fixed work that needs no driver. Its speed tells a slower machine from a slower driver. */
final class Yardstick {
  private static final byte[] DATA = new byte[256 << 10];
  private static final int SLICES = 100;

  private static final long RALLIES_NANOS = 5_000_000;
  private static final int TRIPS = 100;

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

  /**
   * How long a word takes to another core and back. A host that moves virtual CPUs apart multiplies
   * that, and with it a simulator's time for a command. With no second core, it is the whole time
   * tried.
   */
  static long roundTripNanos() {
    AtomicLong ball = new AtomicLong();
    Thread partner =
        Threads.start(
            "bench yardstick",
            () -> {
              for (long seen = ball.get(); seen >= 0; seen = ball.get()) {
                if (seen % 2 == 1) {
                  ball.compareAndSet(seen, seen + 1);
                }
              }
            });
    long least = RALLIES_NANOS;
    Deadline end = Deadline.after(Duration.ofNanos(RALLIES_NANOS));
    while (end.remainingNanos() > 0) {
      long start = System.nanoTime();
      for (int trip = 0; trip < TRIPS; trip++) {
        long sent = ball.incrementAndGet();
        while (ball.get() == sent && end.remainingNanos() > 0) {
          Thread.onSpinWait();
        }
      }
      least =
          end.remainingNanos() > 0 ? Math.min(least, (System.nanoTime() - start) / TRIPS) : least;
    }
    ball.set(-1);
    Threads.join(partner, Duration.ofSeconds(10));
    return least;
  }
}
