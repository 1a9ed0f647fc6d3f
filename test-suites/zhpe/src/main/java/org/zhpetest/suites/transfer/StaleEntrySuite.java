package org.zhpetest.suites.transfer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Slices;

/** Each slice has its own tables, and a driver can forget one, or one page of a long run. */
@Tag("transfer")
@ZhpeSuite("transfer")
final class StaleEntrySuite {
  private static final int LINE_BYTES = 64;

  /** Which end of the translation goes. */
  enum Freed {
    IMPORT,
    REGION
  }

  @ZhpeTest(
      id = "after-free-everywhere",
      rule = "No slice reaches any cache line of memory whose import or registration is freed.",
      inferred = "Does a command through an invalid ZMMU entry complete with an error?")
  void everySlice(@Sweep Freed freed, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.payload(Memory.PAGE_BYTES));
    RemoteRegion remote = sender.importRegion(far);
    long start = remote.at(0);
    List<CommandQueue> queues = Slices.spread(rig, rig.slices().size(), 64);
    for (CommandQueue queue : queues) {
      for (long at = 0; at < far.length(); at += LINE_BYTES) {
        assertThat(queue.run(new Command().getImmediate(start + at, 8)))
            .returned(far.initial().range(at, 8));
      }
    }

    if (freed == Freed.IMPORT) {
      remote.close();
    } else {
      responder.deregister(far);
    }

    for (CommandQueue queue : queues) {
      for (long at = 0; at < far.length(); at += LINE_BYTES) {
        queue.submit(new Command().getImmediate(start + at, 8)).awaitError();
      }
    }
  }
}
