package org.zhpetest.suites.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.Registration;

/** A close waits for the responder's accesses in flight, which other processes may keep coming. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class BusyBridgeSuite {
  private static final int CLOSES = 40;
  private static final int DRAINS = 10;
  private static final int MOST_ROUNDS = 50;
  private static final long BYTES = 1 << 20;
  private static final int LINE_BYTES = 64;

  /** A payload has no byte of odd parity. */
  private static final long MARK = 1;

  // A pass says little on hardware, where close may outlast the packets in flight without a drain.
  @ZhpeTest(
      id = "close-drains-writes",
      rule = "Once close has returned, no write that was under way lands in the process's memory.",
      sourced = "zhpe_memreg.c zhpe_umem_free_all",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS, Need.EXPENDABLE_BRIDGE})
  void closeDrainsWrites(Rig rig, Child child) {
    rig.require(
        rig.parameters().isSet("no_rkeys"), "no_rkeys=1, to write without the owner's keys");
    rig.requireLockedMemory(BYTES);
    Memory memory = rig.memory(BYTES);
    Sender writer = child.rig().sender();
    CommandQueue queue = writer.commandQueue();
    LocalBuffer source = writer.buffer(rig.payload(BYTES));
    // Not the owner's UUID, whose teardown would stop the writes before the region goes.
    Uuid alias = Uuid.of(writer.device().uuid().gcid(), rig.random().nextLong());
    RawDriver driver = writer.device().raw();
    driver.call(new Request.UuidImport(alias, 0)).orThrow();

    int raced = 0;
    for (int round = 0; raced < DRAINS && round < MOST_ROUNDS; round++) {
      Client owner = new Client(rig);
      long address = Registration.of(owner, memory, Registration.EXPORTED).rspZaddr();
      Request.RmrImport wanted = new Request.RmrImport(alias, address, BYTES, Access.REMOTE);
      long remote = driver.call(wanted).orThrow().reqAddr();
      Command put = new Command().put(source.at(0), remote, BYTES);
      queue.run(put);
      List<Pending> racing = queue.submitTogether(Collections.nCopies(32, put.fenced()));
      racing.get(0).await();

      owner.close();
      // Backwards, so as to get ahead of a write.
      for (long at = BYTES - LINE_BYTES; at >= 0; at -= LINE_BYTES) {
        memory.putLongVolatile(at, MARK);
      }

      if (racing.stream().filter(each -> each.awaitAnyStatus() != Status.SUCCESS).count() > 0) {
        raced++;
      }
      LongStream lines = LongStream.iterate(0, at -> at < BYTES, at -> at + LINE_BYTES);
      assertThat(lines.filter(at -> memory.getLongVolatile(at) != MARK).findFirst())
          .as("offset where a PUT overwrote what the owner stored after its close had returned")
          .isEmpty();
      driver.call(new Request.RmrFree(alias, address, BYTES, Access.REMOTE, remote)).orThrow();
    }
    rig.require(raced > 0, "PUTs that are still running when a close returns");
  }

  @ZhpeTest(
      id = "close-under-traffic",
      rule =
          "Processes can open and close the device while another keeps the responder busy, and its"
              + " data stays right.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_rsp_take_snapshot",
      needs = Need.EXPENDABLE_BRIDGE)
  void closeUnderTraffic(
      Rig rig, Child child, Sender sender, Responder responder, CommandQueue queue) {
    LocalBuffer source = sender.buffer(rig.payload(BYTES));
    FarBuffer target = responder.buffer(rig.background(BYTES));
    Command put = new Command().put(source.at(0), sender.importRegion(target).at(0), BYTES);
    Memory page = child.rig().memory(Memory.PAGE_BYTES);
    AtomicBoolean done = new AtomicBoolean();
    OtherThread<?> traffic =
        new OtherThread<>("PUTs", Executors.callable(() -> repeatUntil(done, queue, put)));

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

  private static void repeatUntil(AtomicBoolean done, CommandQueue queue, Command put) {
    Deque<Pending> inFlight = new ArrayDeque<>(queue.submitTogether(Collections.nCopies(16, put)));
    while (!done.get()) {
      inFlight.remove().await();
      inFlight.add(queue.submit(put));
    }
    queue.sync();
  }
}
