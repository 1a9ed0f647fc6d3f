package org.zhpetest.suites.messaging;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.Interrupt;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Receiver;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.OtherThread;

/**
 * The shared counters and the poll devices. Counters outlive a test, so only their changes are
 * judged.
 */
@Tag("messaging")
@ZhpeSuite(value = "messaging", betweenNodes = true)
final class InterruptSuite {
  private static final String POLL = "zhpe_intr.c zhpe_poll_poll";
  private static final String WHEN_EMPTY =
      "Does an interrupt fire exactly when a message enters a ring whose head equals its tail?";
  private static final Duration LONG_ENOUGH_TO_FIRE = Duration.ofMillis(20);

  /** A queue that shares no vector with the driver's own, whose messages would count too. */
  private static ReceiveQueue inboxAt(int queue, Receiver far) {
    int slice = far.slices().get(far.slices().size() - 1);
    ReceiveQueue inbox = far.receiveQueue(new Request.RqAllocSpecific(64, queue * 4 + slice));
    inbox.interrupt().acknowledge();
    return inbox;
  }

  private static void assertWakes(Interrupt interrupt, Rig rig) {
    if (!interrupt.await(rig.timeout())) {
      throw rig.timedOut("No interrupt", "on the poll device of " + interrupt);
    }
  }

  private static void assertQuiet(Interrupt interrupt) {
    boolean quiet = !interrupt.await(LONG_ENOUGH_TO_FIRE);
    Checks.check(quiet, "The poll device of %s is readable with no interrupt due", interrupt);
  }

  @ZhpeTest(
      id = "interrupt-counters",
      rule =
          "A message raises triggered, and the poll device stays readable until handled catches"
              + " up.",
      sourced = POLL)
  void counters(@Sweep({8, 127, 255}) int receiver, Rig rig, Receiver far, CommandQueue queue) {
    ReceiveQueue inbox = inboxAt(receiver, far);
    Interrupt interrupt = inbox.interrupt();
    for (int round = 0; round < 3; round++) {
      int before = interrupt.triggered();
      assertThat(interrupt.await(Duration.ZERO)).as("readable before the message").isFalse();

      queue.run(Messages.to(inbox, Messages.payload(rig)));

      assertWakes(interrupt, rig);
      assertThat(interrupt.triggered() - before).as("new interrupts").isPositive();
      assertThat(interrupt.handled()).as("handled, which only the program moves").isEqualTo(before);
      inbox.receive(Inbox.Wait.SPIN);
      boolean readable = interrupt.await(Duration.ZERO);
      assertThat(readable).as("still readable before the acknowledgement").isTrue();
      interrupt.acknowledge();
    }
    assertQuiet(interrupt);
  }

  @ZhpeTest(
      id = "interrupt-every-time",
      rule = "Each message into a drained ring interrupts, at every place in the ring.",
      inferred = WHEN_EMPTY)
  void everyTime(Rig rig, Receiver far, CommandQueue queue) {
    ReceiveQueue inbox = inboxAt(200, far);

    for (int round = 0; round < 300; round++) {
      Messages.roundTrip(rig, queue, Route.RING, inbox, Inbox.Wait.POLL, Messages.payload(rig));
    }
  }

  @ZhpeTest(
      id = "interrupt-once-a-batch",
      rule = "Messages behind an unread one do not interrupt, at any place in the ring.",
      inferred = WHEN_EMPTY)
  void onceABatch(Rig rig, Receiver far, CommandQueue queue) {
    ReceiveQueue inbox = inboxAt(200, far);
    int before = inbox.interrupt().triggered();
    int batches = 64;
    // An odd number, so that the batches start at every place.
    int size = 3;

    for (int batch = 0; batch < batches; batch++) {
      for (int sent = 0; sent < size; sent++) {
        queue.run(Messages.to(inbox, Messages.payload(rig)));
      }
      for (int taken = 0; taken < size; taken++) {
        inbox.receive(Inbox.Wait.SPIN);
      }
      Messages.assertEmpty(inbox);
    }

    // The driver may not have had its turn yet.
    assertWakes(inbox.interrupt(), rig);
    assertThat(inbox.interrupt().triggered() - before).as("interrupts").isBetween(1, batches);
  }

  @ZhpeTest(
      id = "interrupt-wakes-sleeper",
      rule = "An interrupt wakes a thread that is already asleep in poll.",
      sourced = "zhpe_intr.c zhpe_rdm_interrupt_handler")
  void wakesASleeper(Rig rig, Receiver far, CommandQueue queue) throws InterruptedException {
    ReceiveQueue inbox = inboxAt(200, far);
    Interrupt interrupt = inbox.interrupt();
    // The kernel looks once more when a poll times out, so only an early return shows a wake-up.
    Duration sleep = rig.timeout().multipliedBy(2);
    OtherThread<Boolean> sleeper = new OtherThread<>("poll", () -> interrupt.await(sleep));
    sleeper.assertWaiting(rig);

    queue.run(Messages.to(inbox, Messages.payload(rig)));

    assertThat(sleeper.result(rig)).as("the poll device is readable").isTrue();
  }

  @ZhpeTest(
      id = "interrupt-own-vector",
      rule = "A message interrupts on its own queue's vector and on no other.",
      sourced = "zhpe_queue.c zhpe_rdm_queue_to_vector")
  void ownVector(Rig rig, Receiver far, CommandQueue queue) {
    ReceiveQueue last = inboxAt(255, far);
    int clump = last.rdm().info().clump();
    rig.require(clump > 1 && clump < 128, "at least four interrupt vectors a slice");
    ReceiveQueue sameVector = inboxAt(256 - clump, far);
    ReceiveQueue otherVector = inboxAt(255 - clump, far);

    queue.run(Messages.to(sameVector, Messages.payload(rig)));

    assertWakes(last.interrupt(), rig);
    assertQuiet(otherVector.interrupt());
  }

  @ZhpeTest(
      id = "interrupt-only-when-empty",
      rule = "Only a message into an empty ring interrupts; draining the ring arms it again.",
      inferred = WHEN_EMPTY)
  void onlyWhenEmpty(Rig rig, Receiver far, CommandQueue queue) {
    ReceiveQueue inbox = inboxAt(200, far);
    queue.run(Messages.to(inbox, Messages.payload(rig)));
    assertWakes(inbox.interrupt(), rig);
    inbox.interrupt().acknowledge();

    queue.run(Messages.to(inbox, Messages.payload(rig)));
    assertQuiet(inbox.interrupt());

    inbox.receive(Inbox.Wait.SPIN);
    inbox.receive(Inbox.Wait.SPIN);
    Messages.assertEmpty(inbox);
    queue.run(Messages.to(inbox, Messages.payload(rig)));
    assertWakes(inbox.interrupt(), rig);
  }
}
