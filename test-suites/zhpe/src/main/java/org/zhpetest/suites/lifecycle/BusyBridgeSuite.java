package org.zhpetest.suites.lifecycle;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.Registration;

/** A close waits for the responder's accesses in flight, which other processes may keep coming. */
@ZhpeSuite("lifecycle")
final class BusyBridgeSuite {
  private static final int CLOSES = 40;
  private static final long BYTES = 1 << 20;

  @ZhpeTest(
      id = "close-under-traffic",
      rule =
          "Processes can open and close the device while another keeps the responder busy, and its"
              + " data stays right.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_rsp_take_snapshot")
  void closeUnderTraffic(
      Rig rig, Child child, Sender sender, Responder responder, CommandQueue queue) {
    LocalBuffer source = sender.buffer(rig.payload(BYTES));
    FarBuffer target = responder.buffer(rig.background(BYTES));
    Command put = new Command().put(source.at(0), sender.importRegion(target).at(0), BYTES);
    Memory page = child.rig().memory(Memory.PAGE_BYTES);
    AtomicBoolean done = new AtomicBoolean();
    OtherThread<Boolean> traffic =
        new OtherThread<>(
            "PUTs",
            () -> {
              Deque<Pending> inFlight =
                  new ArrayDeque<>(queue.submitTogether(Collections.nCopies(16, put)));
              while (!done.get()) {
                inFlight.remove().await();
                inFlight.add(queue.submit(put));
              }
              queue.sync();
              return true;
            });

    try {
      for (int i = 0; i < CLOSES; i++) {
        try (Client client = new Client(child.rig())) {
          // A close with no region takes no snapshot.
          Registration.of(client, page, Registration.EXPORTED);
        }
      }
    } finally {
      done.set(true);
      traffic.result(rig);
    }

    assertThat(target).hasSameBytesAs(source.initial());
  }
}
