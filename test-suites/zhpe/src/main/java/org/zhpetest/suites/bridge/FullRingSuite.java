package org.zhpetest.suites.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.core.target.BridgeControls.QueueNumber;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Asker;
import org.zhpetest.suites.internal.FarNode;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.Register;

/** The driver's own command ring, when the bridge takes nothing from it for a while. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class FullRingSuite {
  private static final int RING = 64;
  private static final int BATCH = RING / 4;

  /** After this, a driver that waits for room gets it. */
  private static final Duration STALL = Duration.ofSeconds(3);

  @ZhpeTest(
      id = "message-ring-full",
      rule =
          "While its command ring is full, the driver overwrites none of it, and calls that need a"
              + " message fail or wait. Nothing leaks, and afterwards it works.",
      sourced = "zhpe_msg.c msg_send_cmd",
      needs = Need.EXPENDABLE_KERNEL)
  void full(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    PciControls pci = bridge.pci();
    bridge.module().unloadAfterOtherTests();
    bridge.module().load("msg_qsize=" + RING);
    QueueNumber queue = SliceLayout.driversCommandQueue(pci, rig.slices());
    long stop = SliceLayout.of(queue) + Register.XDM_STOP.offset();
    Asker asker = new Asker(rig);
    FarNode greeted = FarNode.of(rig);
    FarNode stranger = FarNode.of(rig);
    Client client = new Client(rig.child().rig());
    // 12797ec uses freed memory when UUID_FREE drops the last import of a UUID.
    Client bystander = rig.own(new Client(rig));
    Uuid freed = greeted.newUuid();
    bystander.ok(new Request.UuidImport(freed, 0));
    client.ok(new Request.UuidImport(freed, 0));
    client.ok(new Request.UuidImport(greeted.newUuid(), 0));
    List<Uuid> owners = List.of(greeted.newUuid(), stranger.newUuid());
    Stream.of(greeted, stranger)
        .forEach(node -> node.importFrom(node.newUuid(), client.init().uuid()));
    List<Errno> statuses = new CopyOnWriteArrayList<>();
    Runnable calls =
        () -> {
          client.ok(new Request.Feature(Request.Feature.DUMP_Q0));
          owners.forEach(
              owner -> statuses.add(client.call(new Request.UuidImport(owner, 0)).status()));
          statuses.add(client.call(new Request.UuidFree(freed)).status());
          client.close();
        };

    rig.step("the bridge takes nothing from " + queue);
    pci.store(queue.slice(), stop, 1);
    for (int sent = 0; sent <= RING; sent += BATCH) {
      IntStream.range(0, BATCH).forEach(i -> asker.send());
      awaitRead(rig, pci);
    }
    bridge.allowingFaults(
        "zhpe: cannot send a message",
        () -> {
          OtherThread<?> caller = new OtherThread<>("the calls", Executors.callable(calls));
          Deadline.spinUntil(STALL, caller::isDone);
          List<Errno> early = List.copyOf(statuses);
          rig.step("the bridge goes on");
          pci.store(queue.slice(), stop, 0);
          caller.result(rig);
          assertThat(early)
              .as("the statuses of calls whose messages could not go")
              .doesNotContain(Errno.OK);
        });

    // A driver may keep some of the ring in reserve.
    IntStream.range(0, RING / 2)
        .forEach(i -> asker.receive("A reply that had room in the ring was lost"));
    new Asker(rig).assertAnswered();
    bystander.ok(new Request.UuidImport(greeted.newUuid(), 0));
  }

  /** A driver may also leave messages unread while it has no room for their replies. */
  private static void awaitRead(Rig rig, PciControls pci) {
    QueueNumber inbox = new QueueNumber(true, rig.slices().get(0), 0);
    Deadline.spinUntil(
        STALL,
        () ->
            SliceLayout.read(pci, inbox, Register.RDM_HEAD)
                == SliceLayout.read(pci, inbox, Register.RDM_TAIL));
  }
}
