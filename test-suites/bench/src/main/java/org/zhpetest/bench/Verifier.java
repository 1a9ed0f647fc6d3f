package org.zhpetest.bench;

import java.time.Duration;
import java.util.Arrays;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Difference;
import org.zhpetest.harness.trace.DeadlineExceeded;

/** What is asserted outside the timed loop. */
final class Verifier {
  private static final int CHUNK_BYTES = 64 << 10;

  private Verifier() {}

  /** Runs one command on an idle queue. */
  static void run(XdmQueue queue, Command command, Duration timeout) {
    Completion completion = new Completion();
    queue.submit(command);
    if (!queue.poll(completion, timeout)) {
      throw new DeadlineExceeded("No completion came", timeout, "for " + command);
    } else if (completion.status() != Status.SUCCESS) {
      throw new AssertionError(command + " ended with " + completion);
    }
  }

  /** {@code base} is added to the offsets that a failure shows. */
  static void same(String what, Bytes actual, Bytes expected, long base) {
    // Describing hashes both sides, which takes too long to do after every burst.
    for (long offset = 0; offset < expected.length(); offset += CHUNK_BYTES) {
      long length = Math.min(CHUNK_BYTES, expected.length() - offset);
      if (!Arrays.equals(
          actual.range(offset, length).toArray(), expected.range(offset, length).toArray())) {
        String unsteady = "it read differently from one moment to the next";
        throw new AssertionError(
            what + ": " + Difference.describe(actual, expected, base).orElse(unsteady));
      }
    }
  }
}
