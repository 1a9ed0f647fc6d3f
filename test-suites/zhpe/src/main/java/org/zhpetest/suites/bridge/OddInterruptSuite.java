package org.zhpetest.suites.bridge;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.core.target.KernelControls;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Asker;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.Release;

/** Interrupts that have no cause, that come as one, or that a race with the head leaves out. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class OddInterruptSuite {
  private static final String HANDLER = "zhpe_intr.c zhpe_intr_handler";

  /** More than twice what HPE's driver takes in one go. */
  private static final int BURST = 300;

  private static final int ROUNDS = 12;
  private static final Duration SEVERAL_TICKS = Duration.ofMillis(40);

  @ZhpeTest(
      id = "interrupt-each-vector",
      rule = "An interrupt with no message counts once, for its own vector alone.",
      sourced = HANDLER)
  void eachVector(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Client client = rig.own(new Client(rig));
    InterruptCounters counters = countersOf(rig, client);
    Map<Response.RqInfo, Integer> before = new LinkedHashMap<>();
    for (int slice : rig.slices()) {
      for (int queue = 1; queue < Hardware.QUEUES_PER_SLICE; ) {
        Response.RqInfo info = receiveQueue(client, slice, queue);
        before.put(info, counters.triggered(info.irqVector()));
        queue += Math.max(1, info.clump());
      }
    }

    before.keySet().forEach(info -> raiseAndAwait(rig, bridge, counters, info));

    before.forEach(
        (info, count) ->
            assertThat(counters.triggered(info.irqVector()) - count)
                .as("interrupts counted for vector %d", info.irqVector())
                .isOne());
  }

  @ZhpeTest(
      id = "interrupt-without-queue",
      rule =
          "Interrupts on vectors that no queue uses, and on the driver's own with no message, do no"
              + " harm.",
      sourced = HANDLER)
  void withoutQueue(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Asker peer = new Asker(rig);
    int clump = Hardware.QUEUES_PER_SLICE / Hardware.VECTORS_PER_SLICE;

    rig.step("the bridge raises every vector");
    for (int slice : rig.slices()) {
      for (int queue = 0; queue < Hardware.QUEUES_PER_SLICE; queue += clump) {
        bridge.controls().interrupt(slice, queue);
      }
    }

    peer.assertAnswered();
    peer.assertNoReplyFor(SEVERAL_TICKS);
  }

  @ZhpeTest(
      id = "interrupt-during-set-up",
      rule =
          "Interrupts that come while receive queues are allocated and freed do no harm, and the"
              + " vector's other queue keeps its own.",
      sourced = "zhpe_intr.c zhpe_register_rdm_interrupt")
  void duringSetUp(@Sweep Release by, Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Asker peer = new Asker(rig);
    int slice = rig.slices().get(0);
    rig.step("each store to a receive queue's registers interrupts");
    bridge.controls().interruptAtStores();

    Client client = new Client(rig);
    for (int round = 0; round < ROUNDS; round++) {
      // On the vector of the driver's own queue.
      client = by.apply(rig, client, new Request.RqFree(receiveQueue(client, slice, 1)));
    }

    bridge.reset();
    peer.assertAnswered();
    raiseAndAwait(rig, bridge, countersOf(rig, client), receiveQueue(client, slice, 255));
  }

  @ZhpeTest(
      id = "interrupt-during-unload",
      rule = "Interrupts that come while the module is unloaded do no harm.",
      sourced = "zhpe_core.c zhpe_exit",
      needs = Need.EXPENDABLE_KERNEL)
  void duringUnload(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    DriverModule module = bridge.module();
    rig.step("each store to a slice's command register makes all slices interrupt");
    bridge.controls().interruptAtStores();

    module.unloadAfterOtherTests();
  }

  @ZhpeTest(
      id = "interrupt-once-for-many",
      rule = "The driver answers all the messages that have come before one interrupt.",
      sourced = "zhpe_msg.c zhpe_msg_worker")
  void onceForMany(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Asker peer = new Asker(rig);
    long messages = Math.min(BURST, DriverQueue.entries(rig) / 2);
    rig.step("the bridge holds its interrupts back");
    bridge.controls().holdInterrupts(true);
    for (int i = 0; i < messages; i++) {
      peer.send();
    }

    bridge.reset();

    for (int i = 0; i < messages; i++) {
      peer.receive("A message that shared its interrupt with others got no reply");
    }
    peer.assertAnswered();
  }

  @ZhpeTest(
      id = "interrupt-left-out",
      rule =
          "A message that arrives just before the driver moves its head raises no interrupt. The"
              + " driver answers it once its entry is valid, and not before.",
      sourced = "zhpe_msg.c msg_rdm_head_commit")
  void leftOut(@Sweep boolean early, Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Asker peer = new Asker(rig);
    int slice = rig.slices().get(0);
    rig.step("the next message is overtaken, and arrives just before the driver moves its head");
    bridge.controls().delayArrival(slice, 0);
    peer.send();
    peer.assertAnswered();
    peer.assertNoReplyFor(SEVERAL_TICKS);
    if (early) {
      rig.step("an interrupt comes before its entry is valid");
      bridge.controls().interrupt(slice, 0);
      peer.assertNoReplyFor(SEVERAL_TICKS);
    }

    if (!Deadline.spinUntil(rig.timeout(), () -> bridge.controls().finishArrival(slice, 0))) {
      throw rig.timedOut("The driver did not move its queue's head", "after it had read a message");
    }
    rig.step("its entry turns valid");

    peer.receive("The driver missed a message that arrived while it moved its queue's head");
    peer.assertAnswered();
  }

  @ZhpeTest(
      id = "unload-while-polling",
      rule =
          "The module can be unloaded while the driver polls for a message whose entry is not valid"
              + " yet.",
      sourced = "zhpe_queue.c _rqueue_free",
      needs = Need.EXPENDABLE_KERNEL)
  void unloadWhilePolling(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    DriverModule module = bridge.module();
    Asker peer = new Asker(rig);
    rig.step(
        "the next message arrives just before the driver moves its head, and never turns valid");
    bridge.controls().delayArrival(rig.slices().get(0), 0);
    peer.send();
    peer.assertAnswered();
    peer.assertNoReplyFor(SEVERAL_TICKS);
    module.unloadAfterOtherTests();
    // Time for work that was left scheduled to run. The kernel's guard judges.
    peer.assertNoReplyFor(SEVERAL_TICKS);
  }

  @ZhpeTest(
      id = "interrupt-claimed",
      rule =
          "The driver claims the interrupts of a process's queue and of its own. Linux turns off a"
              + " vector whose interrupts no one claims.",
      sourced = HANDLER)
  void claimed(Rig rig, Sender sender, CommandQueue queue) {
    KernelControls kernel = new ModelledBridge(rig).kernel();
    int slice = rig.slices().get(0);
    Asker peer = new Asker(rig);
    assertClaims(kernel, slice, 0, peer::assertAnswered);
    ReceiveQueue inbox =
        sender.receiveQueue(new Request.RqAllocSpecific(2, 255 * Hardware.SLICES + slice));
    assertClaims(
        kernel,
        slice,
        inbox.rdm().info().irqVector() % Hardware.VECTORS_PER_SLICE,
        () ->
            Messages.roundTrip(
                rig, queue, Route.RING, inbox, Inbox.Wait.POLL, Messages.payload(rig)));
  }

  private static void assertClaims(KernelControls kernel, int slice, int vector, Runnable message) {
    String before = kernel.unclaimedInterrupts(slice, vector);
    // The kernel counts an interrupt only after its handler, so the last may be missing.
    IntStream.range(0, 3).forEach(i -> message.run());
    check(
        kernel.unclaimedInterrupts(slice, vector).equals(before),
        "The driver's handler gave IRQ_NONE for a message's interrupt%n  on vector %d",
        vector);
  }

  private static InterruptCounters countersOf(Rig rig, Client client) {
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());
    rig.own(counters.triggeredPage());
    rig.own(counters.handledPage());
    return counters;
  }

  private static Response.RqInfo receiveQueue(Client client, int slice, int queue) {
    return client.ok(new Request.RqAllocSpecific(2, queue * Hardware.SLICES + slice)).info();
  }

  private static void raiseAndAwait(
      Rig rig, ModelledBridge bridge, InterruptCounters counters, Response.RqInfo queue) {
    int before = counters.triggered(queue.irqVector());
    bridge.controls().interrupt(queue.slice(), queue.queue());
    if (!Deadline.spinUntil(rig.timeout(), () -> counters.triggered(queue.irqVector()) != before)) {
      throw rig.timedOut("An interrupt was not counted", "for vector " + queue.irqVector());
    }
  }
}
