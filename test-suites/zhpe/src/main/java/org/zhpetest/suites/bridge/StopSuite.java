package org.zhpetest.suites.bridge;

import static org.zhpetest.core.target.BridgeControls.NEVER;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;

/** Queues that are slow to stop, or never do. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class StopSuite {
  private static final String GAVE_UP = "zhpe: queue failed to .*";

  /** Half of what HPE's driver allows. */
  private static final int SLOW_READS = 100;

  /** From this many commands on, HPE's driver sleeps for milliseconds between reads. */
  private static final int MANY_COMMANDS = 280;

  static final List<Leaver.Way> RELEASES =
      List.of(Leaver.Way.FREE, Leaver.Way.CLOSE, Leaver.Way.EXIT);

  @ZhpeTest(
      id = "slow-stop-xdm",
      rule =
          "The driver waits for a command queue that is slow to stop, however many commands it has"
              + " in flight.",
      sourced = "zhpe_queue.c xdm_wait_for_active_clear")
  void slowXdm(@Sweep Leaver.Way by, @Sweep({0, 5, MANY_COMMANDS}) int commands, Rig rig) {
    int reads = commands < MANY_COMMANDS ? SLOW_READS : SLOW_READS / 10;
    assertWaits(rig, QueueKind.XDM, by, reads, commands);
  }

  @ZhpeTest(
      id = "slow-stop-rdm",
      rule = "The driver waits for a receive queue that is slow to stop.",
      sourced = "zhpe_queue.c clear_rdm_qcm")
  void slowRdm(@Sweep(from = "RELEASES") Leaver.Way by, Rig rig) {
    assertWaits(rig, QueueKind.RDM, by, SLOW_READS, 0);
  }

  private static void assertWaits(Rig rig, QueueKind kind, Leaver.Way by, int reads, int commands) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Leaver process = new Leaver(rig, by);
    Allocated queue = process.startQueue(kind);
    bridge.delayStop(Leaver.numberOf(queue), reads, commands);

    process.leave(queue);

    assertSeenIdle(bridge, queue);
  }

  private static void assertSeenIdle(ModelledBridge bridge, Allocated queue) {
    check(
        !bridge.controls().isActive(Leaver.numberOf(queue)),
        "The driver did not stop %s and wait until it was inactive",
        queue.name());
  }

  @ZhpeTest(
      id = "stuck-at-free",
      rule = "Freeing a queue that never stops gives EIO. Its rings stay, and no one else gets it.",
      sourced = "zhpe_queue.c _xqueue_free")
  void stuckAtFree(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Leaver process = new Leaver(rig, Leaver.Way.FREE);
    List<Allocated> stuck = stickOneOfEachKind(bridge, process);
    Map<Long, Allocated> rings = ringsOf(bridge, stuck);

    for (Allocated queue : stuck) {
      bridge.allowingFaults(
          GAVE_UP, () -> assertThat(process.client.call(queue.free())).hasStatus(Errno.EIO));
    }

    assertNotHandedOut(process.client, stuck);
    assertAllocated(bridge, rings);
    bridge.reset();
  }

  @ZhpeTest(
      id = "stuck-at-close",
      rule =
          "A close gets past queues that never stop, and frees the others. No one else gets them,"
              + " and their rings stay.",
      sourced = "zhpe_queue.c zhpe_release_owned_xdm_queues")
  void stuckAtClose(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Leaver process = new Leaver(rig, Leaver.Way.CLOSE);
    List<Allocated> before = startOneOfEachKind(process);
    List<Allocated> stuck = stickOneOfEachKind(bridge, process);
    List<Allocated> after = startOneOfEachKind(process);
    Map<Long, Allocated> rings = ringsOf(bridge, stuck);
    List<Allocated> ringless = new ArrayList<>();

    bridge.allowingFaults(
        GAVE_UP,
        () -> {
          process.leave();
          // At once, before the kernel has another use for the pages.
          ringless.addAll(withFreeRings(bridge, rings));
        });

    before.forEach(queue -> assertSeenIdle(bridge, queue));
    after.forEach(queue -> assertSeenIdle(bridge, queue));
    assertNotHandedOut(rig.own(new Client(rig)), stuck);
    assertNone(ringless);
  }

  @ZhpeTest(
      id = "stuck-at-overlap",
      rule = "A lock-down gets past a command queue that never stops, and stops the others.",
      sourced = "zhpe_queue.c zhpe_stop_owned_xdm_queues")
  void stuckAtOverlap(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    Leaver process = new Leaver(rig, Leaver.Way.OVERLAP);
    // The one in the middle, in whatever order the driver takes them.
    List<Allocated> queues =
        Stream.generate(() -> process.startQueue(QueueKind.XDM))
            .limit(3)
            .sorted(Comparator.comparing(Allocated::slice).thenComparing(Allocated::queue))
            .toList();
    bridge.delayStop(Leaver.numberOf(queues.get(1)), NEVER, 0);

    bridge.allowingFaults(GAVE_UP, process::leave);

    bridge.reset();
    assertSeenIdle(bridge, queues.get(0));
    assertSeenIdle(bridge, queues.get(2));
    assertThat(process.client.call(new Request.Feature(0))).hasStatus(Errno.EBADRQC);
  }

  private static List<Allocated> startOneOfEachKind(Leaver process) {
    return Stream.of(QueueKind.values()).map(process::startQueue).toList();
  }

  private static List<Allocated> stickOneOfEachKind(ModelledBridge bridge, Leaver process) {
    List<Allocated> queues = startOneOfEachKind(process);
    bridge.reloadDriverAfterwards();
    queues.forEach(queue -> bridge.delayStop(Leaver.numberOf(queue), NEVER, 1));
    return queues;
  }

  private static void assertNotHandedOut(Client client, List<Allocated> stuck) {
    for (Allocated queue : stuck) {
      // The lowest free queues come first, and a stuck one is among the lowest.
      for (int i = 0; i < 4; i++) {
        Allocated next = queue.kind().allocate(client, QueueKind.demand(queue.slice()));
        check(next.queue() != queue.queue(), "%s is still active, but was handed out", next.name());
      }
      if (queue.kind() == QueueKind.RDM) {
        int context = queue.queue() * Hardware.SLICES + queue.slice();
        boolean given = client.call(new Request.RqAllocSpecific(2, context)).status().isOk();
        check(!given, "%s is still active, but was handed out", queue.name());
      }
    }
  }

  /** By physical address. Only a real kernel has pages to look at. */
  private static Map<Long, Allocated> ringsOf(ModelledBridge bridge, List<Allocated> queues) {
    Map<Long, Allocated> rings = new LinkedHashMap<>();
    for (Allocated queue : bridge.controls().pci().isPresent() ? queues : List.<Allocated>of()) {
      for (long base : SliceLayout.ringBases(queue.kind())) {
        rings.put(
            bridge.pci().load(queue.slice(), SliceLayout.of(Leaver.numberOf(queue)) + base), queue);
      }
    }
    rings.keySet().removeIf(ring -> bridge.pci().isFree(ring));
    return rings;
  }

  private static List<Allocated> withFreeRings(ModelledBridge bridge, Map<Long, Allocated> rings) {
    return rings.entrySet().stream()
        .filter(ring -> bridge.pci().isFree(ring.getKey()))
        .map(Map.Entry::getValue)
        .distinct()
        .toList();
  }

  private static void assertAllocated(ModelledBridge bridge, Map<Long, Allocated> rings) {
    assertNone(withFreeRings(bridge, rings));
  }

  private static void assertNone(List<Allocated> ringless) {
    check(
        ringless.isEmpty(),
        "The driver freed a ring of a queue that is still active%n  %s",
        ringless.stream().map(Allocated::name).toList());
  }
}
