package org.zhpetest.suites.internal;

import java.time.Duration;
import org.zhpetest.harness.Rig;

/** The queue in which the driver under test takes the messages of other drivers. */
public final class DriverQueue {
  private static final int DEFAULT_TIMEOUT_SECONDS = 10;

  private DriverQueue() {}

  /** Queue 0 of the first slice. */
  public static int context(Rig rig) {
    return rig.slices().get(0);
  }

  /** The size of its ring: msg_qsize, rounded up to a power of two. */
  public static long entries(Rig rig) {
    return Long.highestOneBit(2 * rig.parameters().number("msg_qsize") - 1);
  }

  /** How long the driver waits for a reply. */
  public static Duration timeout(Rig rig) {
    long seconds = rig.parameters().number("kmsg_timeout");
    return Duration.ofSeconds(seconds == 0 ? DEFAULT_TIMEOUT_SECONDS : seconds);
  }
}
