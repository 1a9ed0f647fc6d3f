package org.zhpetest.api.os;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apiguardian.api.API;

/** The moment at which a wait gives up. */
@API(status = API.Status.EXPERIMENTAL)
public record Deadline(long nanoTime) {
  private static final Duration LONGEST = Duration.ofDays(36500);
  private static final int SPINS = 200;
  private static final int YIELDS = 400;

  public static Deadline after(Duration timeout) {
    return new Deadline(System.nanoTime() + nanos(timeout));
  }

  private static long nanos(Duration timeout) {
    return (timeout.compareTo(LONGEST) > 0 ? LONGEST : timeout).toNanos();
  }

  public long remainingNanos() {
    return Math.max(0, nanoTime - System.nanoTime());
  }

  /** Rounded up, so that a wait for this long is never short. */
  public int remainingMillis() {
    return (int) Math.min(Integer.MAX_VALUE, (remainingNanos() + 999_999) / 1_000_000);
  }

  /** Polls {@code condition} until it holds; false if the timeout passes first. */
  @SuppressWarnings("ThreadPriorityCheck") // A simulator may need this very core.
  public static boolean spinUntil(Duration timeout, BooleanSupplier condition) {
    long end = System.nanoTime() + nanos(timeout);
    for (long attempt = 0; !condition.getAsBoolean(); attempt++) {
      if (System.nanoTime() - end > 0 || Thread.currentThread().isInterrupted()) {
        // Look once more: this thread may have been off the CPU for the whole time.
        return condition.getAsBoolean();
      }
      if (attempt < SPINS) {
        Thread.onSpinWait();
      } else if (attempt < YIELDS) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(20_000);
      }
    }
    return true;
  }
}
