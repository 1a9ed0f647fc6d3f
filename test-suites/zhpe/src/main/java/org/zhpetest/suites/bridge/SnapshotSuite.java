package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.core.target.BridgeControls.NEVER;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;

/** Writes that the responder has acknowledged, and that only a snapshot waits out. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class SnapshotSuite {
  private static final String SOURCE = "zhpe_zmmu.c zhpe_zmmu_rsp_take_snapshot";

  /** The slices take turns at lines of this size. */
  private static final int LINE_BYTES = 64;

  /** More than an earlier driver of HPE's waited for, and far less than two seconds. */
  private static final int SLOW_READS = 150;

  private static final long SETTLING_MILLIS = 30;
  private static final Duration TIME_TO_QUEUE = Duration.ofMillis(200);
  private static final int DEBUG_OBSERVER_REGISTER = 0x2c;
  private static final int DEBUG_OBSERVER = 0x10;

  static final List<Leaver.Way> TEARDOWNS =
      List.of(Leaver.Way.CLOSE, Leaver.Way.EXIT, Leaver.Way.OVERLAP);

  /** A page of a process, and a word that is on its way there through each slice. */
  private record Written(Memory page, Bytes word) {
    static Written in(ModelledBridge bridge, Rig rig, Client client) {
      Written written = new Written(rig.memory(PAGE_BYTES), rig.payload(Long.BYTES));
      long remote = new RawLoopback(rig, client).reach(written.page);
      bridge.controls().holdWrites();
      rig.step("the responder keeps writes in flight until a snapshot");
      try (XdmQueue queue = new XdmQueue(client.raw(), new Request.XqAlloc(2, 0))) {
        for (long line = 0; line < Hardware.SLICES; line++) {
          RawQueue.succeed(
              rig,
              queue,
              new Command().putImmediate(remote + line * LINE_BYTES, written.word.toArray()));
        }
      }
      return written;
    }

    void assertLanded() {
      for (long line = 0; line < Hardware.SLICES; line++) {
        check(
            Arrays.equals(page.read(line * LINE_BYTES, Long.BYTES), word.toArray()),
            "A write was still in flight when its process's close returned");
      }
    }
  }

  private static ModelledBridge bridgeOf(Rig rig) {
    SliceLayout.requireSilicon(rig);
    return new ModelledBridge(rig);
  }

  private static void assertNoneInFlight(ModelledBridge bridge) {
    int writes = bridge.controls().writesInFlight();
    check(
        writes == 0,
        "Writes were still in flight after the teardown: the driver must clear the responder"
            + " entries, and then see each slice's count of snapshots rise by two%n  writes: %d",
        writes);
  }

  @ZhpeTest(
      id = "snapshot",
      rule =
          "A teardown waits out the writes in flight on every slice, also when the count of"
              + " snapshots wraps.",
      sourced = SOURCE,
      needs = Need.LOOPBACK)
  void waits(
      @Sweep(from = "TEARDOWNS") Leaver.Way by, @Sweep({0, 511, 1022, 1023}) int count, Rig rig) {
    ModelledBridge bridge = bridgeOf(rig);
    Leaver process = new Leaver(rig, by);
    Written.in(bridge, process.rig, process.client);
    bridge.controls().setSnapshotCount(count);

    process.leave();

    assertNoneInFlight(bridge);
  }

  @ZhpeTest(
      id = "snapshot-slow",
      rule = "A teardown waits for a slice whose snapshots are slow.",
      sourced = SOURCE,
      needs = Need.LOOPBACK)
  void slow(@Sweep({0, 1, 2, 3}) int slice, Rig rig) {
    rig.require(rig.slices().contains(slice), "a slice that this bridge lacks");
    ModelledBridge bridge = bridgeOf(rig);
    Client client = rig.own(new Client(rig));
    Written written = Written.in(bridge, rig, client);
    bridge.controls().setSnapshotCount(1023 - slice);
    bridge.delaySnapshots(slice, SLOW_READS);

    client.close();

    assertNoneInFlight(bridge);
    written.assertLanded();
  }

  // The later ones clear their entries during the first one's snapshot, which does not serve them.
  @ZhpeTest(
      id = "snapshot-shared",
      rule =
          "Of processes that close at the same time, each waits for a snapshot that began after its"
              + " own entries were cleared.",
      sourced = SOURCE,
      needs = Need.LOOPBACK)
  void shared(Rig rig) {
    ModelledBridge bridge = bridgeOf(rig);
    List<Runnable> closes = new ArrayList<>();
    // One takes a snapshot, one the next, and several wait for that.
    for (int i = 0; i < 5; i++) {
      Rig process = i == 0 ? rig : rig.child().rig();
      Client client = process.own(new Client(process));
      Written written = Written.in(bridge, process, client);
      closes.add(
          () -> {
            client.close();
            written.assertLanded();
          });
    }
    int slice = rig.slices().get(0);
    bridge.delaySnapshots(slice, 8 * SLOW_READS);

    List<OtherThread<Optional<AssertionError>>> threads = new ArrayList<>();
    threads.add(startAndAwaitSnapshot(rig, bridge, closes.get(0)));
    closes.stream().skip(1).forEach(close -> threads.add(start(close)));
    threads.get(0).result(rig);
    bridge.delaySnapshots(slice, SLOW_READS);

    for (Optional<AssertionError> failure :
        threads.stream().map(each -> each.result(rig)).toList()) {
      if (failure.isPresent()) {
        throw failure.get();
      }
    }
    assertNoneInFlight(bridge);
  }

  @ZhpeTest(
      id = "snapshot-stalls",
      rule =
          "While a snapshot stalls, pages stay pinned. Then every close that waits for it returns,"
              + " and the driver refuses to be opened.",
      sourced = SOURCE)
  void stalls(Rig rig) {
    ModelledBridge bridge = bridgeOf(rig);
    rig.require(rig.parameters().isSet("snap_dbg_obs"), "the driver loaded with snap_dbg_obs=1");
    Client own = rig.own(Exporter.in(rig).client());
    List<Client> others =
        Stream.generate(() -> Exporter.in(rig.child().rig()).client()).limit(4).toList();
    int first = rig.slices().get(0);
    int last = rig.slices().get(rig.slices().size() - 1);
    bridge.reloadDriverAfterwards();
    bridge.delaySnapshots(first, NEVER);

    bridge.allowingFaults(
        "zhpe: snapshot failed",
        () -> {
          // Two closes wait behind a snapshot that ends, so they share the one that stalls.
          List<OtherThread<?>> closes = new ArrayList<>();
          closes.add(startAndAwaitSnapshot(rig, bridge, others.get(0)::close));
          closes.add(start(own::close));
          closes.add(start(others.get(1)::close));
          LockSupport.parkNanos(TIME_TO_QUEUE.toNanos());
          bridge.delaySnapshots(last, NEVER);
          if (first != last) {
            bridge.delaySnapshots(first, 0);
          }
          LockSupport.parkNanos(TIME_TO_QUEUE.toNanos());
          closes.add(start(others.get(2)::close));
          boolean unpinnedEarly = bridge.pinnedPages() == 0 && stillWaits(bridge);
          closes.forEach(close -> close.result(rig));
          others.get(3).close();
          check(
              !unpinnedEarly, "The driver unpinned a process's pages before the snapshot was over");
        });

    assertFailsWith(Errno.ENODEV, () -> rig.own(rig.host().open()));
    bridge.controls().pci().ifPresent(pci -> assertObserversOff(rig, pci));
  }

  private static void assertObserversOff(Rig rig, PciControls pci) {
    for (int slice : rig.slices()) {
      int at =
          SliceLayout.extendedCapability(pci, slice, SliceLayout.DVSEC) + DEBUG_OBSERVER_REGISTER;
      check(
          (pci.config(slice, at) & DEBUG_OBSERVER) == 0, "dbg_obs is still on in slice %d", slice);
    }
  }

  private static boolean stillWaits(ModelledBridge bridge) {
    long reads = bridge.controls().snapshotReads();
    return Deadline.spinUntil(
        Duration.ofMillis(SETTLING_MILLIS), () -> bridge.controls().snapshotReads() > reads);
  }

  private static OtherThread<Optional<AssertionError>> startAndAwaitSnapshot(
      Rig rig, ModelledBridge bridge, Runnable close) {
    long reads = bridge.controls().snapshotReads();
    OtherThread<Optional<AssertionError>> thread = start(close);
    Deadline.spinUntil(
        rig.timeout(), () -> bridge.controls().snapshotReads() > reads || thread.isDone());
    return thread;
  }

  private static OtherThread<Optional<AssertionError>> start(Runnable close) {
    return new OtherThread<>(
        "close",
        () -> {
          try {
            close.run();
            return Optional.empty();
          } catch (AssertionError failure) {
            return Optional.of(failure);
          }
        });
  }
}
