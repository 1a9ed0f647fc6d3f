package org.zhpetest.suites.queues;

import static org.zhpetest.api.os.Errno.EACCES;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.ENTRY_BYTES;
import static org.zhpetest.suites.internal.Hardware.QUEUES_PER_SLICE;
import static org.zhpetest.suites.internal.Hardware.SLICES;
import static org.zhpetest.suites.internal.QueueKind.demand;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.QueueKind.Area;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.Release;

/** XQFREE and RQFREE. */
@Tag("queues")
@ZhpeSuite("queues")
final class FreeSuite {
  private static final long UNUSED_OFFSET = 1L << 40;
  private static final int DIRTIED = 8;
  private static final int INSPECTED = 48;

  /** Long enough for a queue that was not really stopped to run another command. */
  private static final long STRAGGLER_MILLIS = 20;

  @ZhpeTest(
      id = "free",
      rule = "A queue can be freed once; a second time gives EINVAL.",
      sourced = "zhpe_queue.c zhpe_xqueue_free")
  void free(@Sweep QueueKind kind, Rig rig, Client client) {
    for (int slice : rig.slices()) {
      Allocated queue = kind.allocate(client, demand(slice));

      assertThat(client.call(queue.free())).succeeded();
      assertThat(client.call(queue.free())).hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "free-not-owned",
      rule =
          "Freeing a queue that the process does not own, such as the driver's, gives EINVAL and"
              + " frees nothing.",
      sourced = "zhpe_queue.c zhpe_rqueue_free")
  void notOwned(@Sweep QueueKind kind, Client client) {
    Allocated own = kind.allocate(client, 0);

    for (int slice = 0; slice < SLICES; slice++) {
      for (int queue : List.of(0, own.queue(), own.queue() + 1, QUEUES_PER_SLICE - 1)) {
        if (slice != own.slice() || queue != own.queue()) {
          assertThat(client.call(own.at(slice, queue).free())).hasStatus(EINVAL);
        }
      }
    }
    assertThat(client.call(own.free())).succeeded();
  }

  @ZhpeTest(
      id = "free-other-kind",
      rule = "Owning a queue of one kind gives no right to free that number of the other kind.",
      sourced = "zhpe_queue.c zhpe_xqueue_free")
  void otherKind(@Sweep QueueKind kind, Client client) {
    Allocated own = kind.allocate(client, 0);
    Area spare = new Area(UNUSED_OFFSET, PAGE_BYTES);
    QueueKind other = kind == QueueKind.XDM ? QueueKind.RDM : QueueKind.XDM;

    Allocated twin = new Allocated(other, own.slice(), own.queue(), List.of(spare, spare, spare));

    assertThat(client.call(twin.free())).hasStatus(EINVAL);
    assertThat(client.call(own.free())).succeeded();
  }

  @ZhpeTest(
      id = "free-rdm-bad-slice",
      rule = "RQFREE of a slice above 3 gives EINVAL and frees nothing.",
      sourced = "zhpe_queue.c zhpe_rqueue_free")
  void rdmBadSlice(Client client) {
    Allocated own = QueueKind.RDM.allocate(client, 0);

    for (int slice : List.of(SLICES + own.slice(), 255)) {
      assertThat(client.call(own.at(slice, own.queue()).free())).hasStatus(EINVAL);
    }
    assertThat(client.call(own.free())).succeeded();
  }

  @ZhpeTest(
      id = "free-xdm-bad-slice",
      rule = "XQFREE of a slice above 3 gives EINVAL and changes nothing.",
      sourced = "zhpe_queue.c _xqueue_free",
      needs = Need.EXPENDABLE_KERNEL)
  void xdmBadSlice(Client client) {
    Allocated xdm = QueueKind.XDM.allocate(client, 0);
    Allocated rdm = QueueKind.RDM.allocate(client, 0);

    for (int slice = SLICES; slice < 2 * SLICES; slice++) {
      for (int queue = 0; queue < QUEUES_PER_SLICE; queue++) {
        assertThat(client.call(xdm.at(slice, queue).free())).hasStatus(EINVAL);
      }
    }

    assertThat(client.call(xdm.free())).succeeded();
    assertThat(client.call(rdm.free())).succeeded();
  }

  @ZhpeTest(
      id = "free-wrong-offset",
      rule = "Freeing a queue with an unknown offset gives ENOENT, but the queue is freed.",
      sourced = "zhpe_queue.c zhpe_req_XQFREE")
  void wrongOffset(@Sweep QueueKind kind, Rig rig, Client client) {
    int mask = demand(rig.slices().get(0));
    Allocated queue = kind.allocate(client, mask);

    for (int area = 0; area < queue.areas().size(); area++) {
      assertThat(client.call(queue.withOffset(area, UNUSED_OFFSET).free())).hasStatus(ENOENT);
      assertThat(client.call(queue.free())).hasStatus(EINVAL);

      Allocated next = kind.allocate(client, mask);
      assertThat(next.name()).isEqualTo(queue.name());
      queue = next;
    }
  }

  @ZhpeTest(
      id = "free-shared-page",
      rule =
          "Freeing a queue with the offset of a page of counters gives EACCES and spares that"
              + " page.",
      sourced = "zhpe_queue.c zhpe_req_RQFREE")
  void sharedPage(@Sweep QueueKind kind, Client client) {
    for (long page :
        List.of(client.init().localSharedOffset(), client.init().globalSharedOffset())) {
      assertThat(client.call(kind.allocate(client, 0).withOffset(1, page).free()))
          .hasStatus(EACCES);

      client.file().mmap(page, PAGE_BYTES).close();
    }
  }

  // The pages of freed rings go back to the kernel, and come out of it again in any order.
  @ZhpeTest(
      id = "rings-wiped",
      rule = "New rings hold nothing of freed ones.",
      sourced = "zhpe_core.c _dma_zpages_alloc")
  void wiped(@Sweep QueueKind kind, Rig rig, Client client) {
    List<Allocated> old = Stream.generate(() -> kind.allocate(client, 0)).limit(DIRTIED).toList();
    for (Area area : old.stream().flatMap(queue -> queue.rings().stream()).toList()) {
      try (Memory ring = area.map(client)) {
        rig.background(ring.length()).copyTo(ring, 0);
      }
    }
    old.forEach(queue -> client.ok(queue.free()));

    for (int i = 0; i < INSPECTED; i++) {
      kind.allocate(client, 0).rings().forEach(ring -> ring.assertZeros(client));
    }
  }

  @ZhpeTest(
      id = "free-in-flight",
      rule =
          "A queue may be freed or closed with commands in flight, and none takes effect"
              + " afterwards.",
      sourced = "zhpe_queue.c stop_xdm",
      needs = {Need.LOOPBACK, Need.EXPENDABLE_QUEUE})
  void inFlight(@Sweep Release by, Rig rig, Client client) throws InterruptedException {
    Memory source = rig.memory(PAGE_BYTES);
    Memory target = rig.memory(PAGE_BYTES);
    rig.payload(PAGE_BYTES).copyTo(source, 0);
    long remote = new RawLoopback(rig, client).reach(source);
    long local = Registration.of(client, target, Access.LOCAL).local(rig);
    Allocated queue = QueueKind.XDM.describe(client.ok(new Request.XqAlloc(256, 0)));
    flood(rig, client, queue, new Command().get(remote, local, PAGE_BYTES));

    Client next = by.apply(rig, client, queue.free());
    Bytes background = rig.background(PAGE_BYTES);
    background.copyTo(target, 0);
    try (XdmQueue again = new XdmQueue(next.raw(), new Request.XqAlloc(2, demand(queue.slice())))) {
      assertThat(again.info().queue()).as("the lowest free queue").isEqualTo(queue.queue());
      RawQueue.succeed(rig, again, new Command().nop());
      Thread.sleep(STRAGGLER_MILLIS);
      assertThat(again.poll(new Completion())).as("a completion of the old queue came").isFalse();
    }
    assertThat(Bytes.of(target)).hasSameBytesAs(background);
  }

  /** Fills a queue's ring with one command, and unmaps the queue once the bridge has begun. */
  private static void flood(Rig rig, Client client, Allocated queue, Command command) {
    try (Memory registers = queue.mapRegisters(client);
        Memory ring = queue.areas().get(1).map(client)) {
      long commands = ring.length() / ENTRY_BYTES - 1;
      for (int at = 0; at < commands * ENTRY_BYTES; at += Long.BYTES) {
        ring.putLong(at, command.word(at % ENTRY_BYTES / Long.BYTES));
      }
      registers.putLongVolatile(Register.XDM_STOP.offset(), 0);
      registers.putLongVolatile(Register.XDM_COMMAND_TAIL.offset(), commands);
      Deadline.spinUntil(rig.timeout(), () -> Register.XDM_COMMAND_HEAD.read(registers) != 0);
      long fetched = Register.XDM_COMMAND_HEAD.read(registers);
      assertThat(fetched).as("commands fetched from %s", queue.name()).isNotZero();
    }
  }
}
