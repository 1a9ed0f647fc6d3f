package org.zhpetest.suites.uuid;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;

/** The messages behind UUID_IMPORT, which a driver sends even to itself. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class MessageSuite {
  @ZhpeTest(
      id = "reply-wakes",
      rule =
          "A reply ends the wait for it: an import that is answered does not last all of"
              + " kmsg_timeout.",
      sourced = "zhpe_msg.c process_msg",
      needs = Need.LOOPBACK)
  void replyWakes(Rig rig, Client client) {
    Duration timeout = DriverQueue.timeout(rig);

    // A busy machine may hold up one import, but hardly both.
    for (int attempt = 0; attempt < 2; attempt++) {
      long start = System.nanoTime();
      client.ok(new Request.UuidImport(Uuid.of(client.gcid(), rig.random().nextLong()), 0));
      if (System.nanoTime() - start < timeout.toNanos()) {
        return;
      }
    }
    throw new AssertionError(
        "Two UUID_IMPORTs each succeeded only after kmsg_timeout, "
            + timeout.toSeconds()
            + " s, had run out");
  }
}
