package org.zhpetest.suites.lifecycle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/** Whatever a dead process held can be had again. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class ReleaseSuite {
  private static final String RELEASE = "zhpe_core.c zhpe_release";

  private static final int ADDS = (1 << 15) - 1;

  private static final long STRAGGLER_MILLIS = 50;

  @ZhpeTest(
      id = "queues-return",
      rule =
          "All the queues of a process that ends, with their mappings in place, can be allocated"
              + " again.",
      sourced = RELEASE)
  void queuesReturn(
      @Sweep QueueKind kind, @Sweep Child.End by, Rig rig, Child child, Client client) {
    int mask = QueueKind.demand(rig.slices().get(0));
    Client holder = new Client(child.rig());
    List<QueueKind.Allocated> held = kind.allocateAll(holder, mask);
    assertThat(held).as("queues that the child got").isNotEmpty();
    held.get(0).areas().forEach(area -> area.map(holder));
    assertThat(client.call(kind.request(2, mask))).hasStatus(Errno.ENOENT);

    child.end(by);

    assertThat(kind.allocateAll(client, mask))
        .extracting(QueueKind.Allocated::name)
        .containsExactlyInAnyOrderElementsOf(held.stream().map(QueueKind.Allocated::name).toList());
  }

  @ZhpeTest(
      id = "mapping-outlives-descriptor",
      rule = "A mapping keeps a closed file's queue, until the process ends.",
      sourced = "zhpe_core.c zhpe_mmap")
  void mappingOutlivesDescriptor(@Sweep Child.End by, Child child, Client client) {
    Client holder = new Client(child.rig());
    HeldQueue queue = HeldQueue.by(holder);
    holder.file().mmap(queue.info().cmplq().off(), queue.info().cmplq().size());
    holder.close();
    queue.assertTakenFor(client);

    child.end(by);

    queue.assertFreeFor(client);
  }

  @ZhpeTest(
      id = "entries-return",
      rule = "The ZMMU entries of a process that ends go to the next that asks.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range")
  void entriesReturn(@Sweep Child.End by, Rig rig, Child child, Client client) {
    long address = Addresses.vacant(rig);
    Client holder = new Client(child.rig());
    Registration region =
        Registration.of(holder, Addresses.pageAt(child.rig(), address), Registration.EXPORTED);
    Import imported = Import.page(child.rig(), holder, MadeUp.importedFam(holder), 0);

    child.end(by);

    Registration next =
        Registration.of(client, Addresses.pageAt(rig, address), Registration.EXPORTED);
    assertThatAddress("rsp_zaddr", next.rspZaddr()).isEqualTo(region.rspZaddr());
    // Another page, or a leaked entry would be shared and give the same address.
    Import again = Import.page(rig, client, MadeUp.importedFam(client), 1L << imported.pgPs());
    assertThatAddress("req_addr", again.reqAddr()).isEqualTo(imported.reqAddr());
  }

  @ZhpeTest(
      id = "rings-are-wiped",
      rule = "The next owner of a dead process's queue finds nothing of it in the ring.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC")
  void ringsAreWiped(@Sweep Child.End by, Rig rig, Child child, Sender sender, CommandQueue queue) {
    ReceiveQueue theirs = child.rig().sender().receiveQueue(new Request.RqAlloc(64, 0));
    queue.run(Messages.to(theirs, Messages.payload(rig)));
    assertThat(theirs.isEmpty()).isFalse();

    child.end(by);

    ReceiveQueue ours = sender.receiveQueue(new Request.RqAllocSpecific(64, theirs.context()));
    Response.Ring ring = ours.rdm().info().cmplq();
    assertThat(ours.isEmpty()).as("the queue is empty").isTrue();
    try (Memory entries = sender.device().raw().file().mmap(ring.off(), ring.size())) {
      assertThat(Bytes.of(entries)).hasSameBytesAs(Bytes.of(new byte[ring.size()]));
    }
  }

  @ZhpeTest(
      id = "commands-in-flight",
      rule =
          "A process may end just after it submits large PUTs, and its queue then serves the next.",
      sourced = "zhpe_queue.c zhpe_release_owned_xdm_queues",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.EXPENDABLE_QUEUE})
  void commandsInFlight(
      @Sweep Child.End by, @Sweep({1, 5, 63}) int commands, Rig rig, Child child, Client client) {
    long bytes = 256 << 10;
    Memory target = rig.memory(bytes);
    Registration region = Registration.of(client, target, Registration.EXPORTED);
    Sender sender = child.rig().sender();
    sender.device().importUuid(client.init().uuid());
    RemoteRegion remote =
        sender.device().importRegion(client.init().uuid(), region.rspZaddr(), bytes, Access.REMOTE);
    Command put = new Command().put(sender.buffer(rig.payload(bytes)).at(0), remote.at(0), bytes);
    CommandQueue queue = sender.commandQueue();
    queue.run(put);
    queue.submitTogether(Collections.nCopies(commands, put));

    child.end(by);

    Bytes afterwards = rig.background(bytes);
    afterwards.copyTo(target, 0);
    Response.XqInfo used = queue.xdm().info();
    int mask = QueueKind.demand(used.slice());
    // The same queue, if it is the lowest, so a command that had survived in it would run first.
    try (XdmQueue next = new XdmQueue(client.raw(), new Request.XqAlloc(64, mask))) {
      assertThat(next.info().queue()).as("the lowest free queue").isEqualTo(used.queue());
      RawQueue.succeed(rig, next, new Command().sync());
    }
    assertThat(Bytes.of(target)).hasSameBytesAs(afterwards);
  }

  @ZhpeTest(
      id = "commands-stop",
      rule = "The commands that a process leaves in its ring take no effect once it has gone.",
      sourced = "zhpe_queue.c zhpe_release_owned_xdm_queues",
      needs = {Need.LOOPBACK, Need.EXPENDABLE_QUEUE})
  void commandsStop(@Sweep Child.End by, Rig rig) throws InterruptedException {
    Exporter owner = Exporter.in(rig);
    // The children share this import's requester entry, so only stopping their queues can help.
    new RawLoopback(rig, owner.client()).reach(owner.region());
    long counted = ADDS;
    for (int attempt = 0; attempt < 5 && counted == ADDS; attempt++) {
      Child child = rig.child();
      startCounting(child.rig(), owner);
      child.end(by);
      counted = owner.page().getLongVolatile(0);
    }
    rig.require(
        counted < ADDS, "a process that ends before the bridge has run " + ADDS + " commands");

    Thread.sleep(STRAGGLER_MILLIS);

    assertThat(owner.page().getLongVolatile(0)).as("ADDs that have run").isEqualTo(counted);
  }

  /** Fills a ring with ADDs to the owner's first word. They need none of the process's memory. */
  private static void startCounting(Rig rig, Exporter owner) {
    Exporter process = Exporter.in(rig);
    long counter = process.reach(owner).reqAddr();
    owner.page().putLongVolatile(0, 0);
    XdmQueue queue = new XdmQueue(process.client().raw(), new Request.XqAlloc(ADDS + 1, 0));
    ByteBuffer entries = ByteBuffer.allocate(ADDS * 64).order(LITTLE_ENDIAN);
    for (int i = 0; i < ADDS; i++) {
      Command add = new Command().atomic(Operation.ADD, Width.BITS_64, counter, 1);
      Command command = i % 8 == 0 ? add.fenced() : add;
      IntStream.range(0, 8).forEach(word -> entries.putLong(command.word(word)));
    }
    Response.Ring ring = queue.info().cmdq();
    process.client().file().mmap(ring.off(), ring.size()).write(0, entries.flip());
    queue.registers().putLongVolatile(Register.XDM_COMMAND_TAIL.offset(), ADDS);
    if (!Deadline.spinUntil(rig.timeout(), () -> owner.page().getLongVolatile(0) != 0)) {
      throw rig.timedOut("No ADD ran", "\n" + queue.dump());
    }
  }

  @ZhpeTest(
      id = "many-deaths",
      rule =
          "Processes that end one after another, at any stage, leave the bridge working for the"
              + " rest.",
      sourced = RELEASE,
      needs = Need.LOOPBACK)
  void manyDeaths(Rig rig) {
    Exporter survivor = Exporter.in(rig);
    List<Child> children = new ArrayList<>();
    List<HeldQueue> queues = new ArrayList<>();
    for (int stage = 0; stage < 8; stage++) {
      Child child = rig.child();
      children.add(child);
      Exporter process = Exporter.in(child.rig());
      queues.add(HeldQueue.by(process.client()));
      if ((stage & 1) != 0) {
        process.reach(survivor);
      }
      if ((stage & 2) != 0) {
        survivor.reach(process);
      }
      if ((stage & 4) != 0) {
        // A request whose answer is never read.
        process.client().file().write(RawDriver.encode(QueueKind.XDM.request(2, 0), 0));
      }
    }

    while (!children.isEmpty()) {
      Child next = children.remove(rig.random().nextInt(children.size()));
      next.end(rig.random().nextBoolean() ? Child.End.KILL : Child.End.EXIT);
    }

    queues.forEach(queue -> queue.assertFreeFor(survivor.client()));
    Exporter.in(rig.child().rig()).reach(survivor);
  }
}
