package org.zhpetest.suites.messaging;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.Interrupt;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.PeerDriver;

/** Processes' receive queues on the vector of the driver's own. */
@Tag("messaging")
@ZhpeSuite("messaging")
final class SharedVectorSuite {
  private static final int QUEUES = 3;

  @ZhpeTest(
      id = "interrupt-shared-with-driver",
      rule =
          "The driver and the processes on its vector all get their interrupts, whichever of their"
              + " queues is freed first.",
      sourced = "zhpe_intr.c zhpe_intr_handler and zhpe_unregister_rdm_interrupt")
  void sharedWithDriver(@Sweep({0, 1, 2}) int first, Rig rig, Sender sender, CommandQueue queue)
      throws InterruptedException {
    List<ReceiveQueue> inboxes = new ArrayList<>();
    for (int number = 1; number <= QUEUES; number++) {
      inboxes.add(
          sender.receiveQueue(
              new Request.RqAllocSpecific(
                  64, number * Hardware.SLICES + DriverQueue.context(rig))));
    }
    PeerDriver peer = new PeerDriver(rig);

    for (int freed = 0; freed < QUEUES; freed++) {
      ReceiveQueue inbox = inboxes.get((first + freed) % QUEUES);
      assertAnswers(peer);
      assertWakes(rig, queue, inbox);
      inbox.close();
    }
    assertAnswers(peer);
  }

  /**
   * Nothing on the driver's node waits for a reply meanwhile, so only an interrupt gets this one.
   */
  private static void assertAnswers(PeerDriver peer) {
    int status = peer.ask(UUID_FREE, peer.uuid(), peer.uuid()).status();
    assertThat(status).as("the status of a FREE message from no importer").isEqualTo(NO_UUID);
  }

  private static void assertWakes(Rig rig, CommandQueue queue, ReceiveQueue inbox)
      throws InterruptedException {
    Interrupt interrupt = inbox.interrupt();
    interrupt.acknowledge();
    Duration sleep = rig.timeout().multipliedBy(2);
    OtherThread<Boolean> sleeper = new OtherThread<>("poll", () -> interrupt.await(sleep));
    // Another node's message may wake it too, which is no fault.
    sleeper.endsWithin(Duration.ofMillis(30));

    queue.run(Messages.to(inbox, Messages.payload(rig)));

    assertThat(sleeper.result(rig)).as("the poll device is readable").isTrue();
  }
}
