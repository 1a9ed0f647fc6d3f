package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.core.target.PciControls.Caching;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;

/** A process reaches its own queues' application pages and rings, and nothing else. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class ReachSuite {
  private static final String READ_ONLY =
      "Are bases, sizes, PASIDs and the master stop read-only in a queue's application page?";
  private static final String REAL_MAPPINGS = "a real driver, whose mappings can be taken back";
  private static final Duration LONG_ENOUGH_TO_RUN = Duration.ofMillis(30);

  static final List<Caching> MODES =
      List.of(Caching.WRITE_COMBINING, Caching.WRITE_THROUGH, Caching.UNCACHED);

  @ZhpeTest(
      id = "own-pages",
      rule =
          "A queue's mappings are its application page, uncached, and the rings that the bridge was"
              + " given.",
      sourced = "zhpe_queue.c zhpe_req_XQALLOC",
      needs = Need.IOMMU)
  void ownPages(@Sweep QueueKind kind, Rig rig, Client client) {
    PciControls pci = new ModelledBridge(rig).pci();
    int pasid = pasidOf(client);
    for (int slice : rig.slices()) {
      Allocated queue = kind.describe(client.ok(kind.request(256, QueueKind.demand(slice))));
      long kernels = SliceLayout.of(Leaver.numberOf(queue));

      PciControls.Translation registers = translate(pci, pasid, queue.mapRegisters(client), 0);
      long offset = registers.physical() - SliceLayout.barAddress(pci, slice);
      check(offset != kernels, "The process was given the kernel's page of %s", queue.name());
      Addresses.assertThatAddress("the offset of the registers in the slice's BAR", offset)
          .isEqualTo(kernels + SliceLayout.APPLICATION_PAGE);
      assertThat(registers.caching()).as("the registers' caching").isEqualTo(Caching.UNCACHED);
      for (int i = 0; i < queue.rings().size(); i++) {
        Memory ring = queue.rings().get(i).map(client);
        long base = pci.load(slice, kernels + SliceLayout.ringBases(kind).get(i));
        for (long at = 0; at < ring.length(); at += PAGE_BYTES) {
          Addresses.assertThatAddress("a ring's page", translate(pci, pasid, ring, at).physical())
              .isEqualTo(base + at);
        }
      }
    }
  }

  @ZhpeTest(
      id = "window-caching",
      rule = "A load/store window is cached as its import asked.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = {Need.IOMMU, Need.LOOPBACK, Need.LOAD_STORE})
  void windowCaching(@Sweep(from = "MODES") Caching mode, Rig rig) {
    PciControls pci = new ModelledBridge(rig).pci();
    Exporter process = Exporter.in(rig);
    long access =
        switch (mode) {
          case WRITE_COMBINING -> Access.REQ_CPU_WC;
          case WRITE_THROUGH -> Access.REQ_CPU_WT;
          default -> Access.REQ_CPU_UC;
        };
    Client client = process.client();
    Uuid alias = new RawLoopback(rig, client).uuid();
    for (long rights : List.of(Access.REMOTE, Access.GET_REMOTE)) {
      Import imported =
          Import.of(
              rig,
              client,
              alias,
              process.region().rspZaddr(),
              PAGE_BYTES,
              rights | Access.REQ_CPU | access);
      try (Memory window = client.file().mmap(imported.offset(), PAGE_BYTES)) {
        assertThat(translate(pci, pasidOf(client), window, 0).caching())
            .as("the caching of a window with access %#x", rights)
            .isEqualTo(mode);
      }
      client.ok(imported.free());
    }
  }

  @ZhpeTest(
      id = "privileged-stores",
      rule =
          "A process's stores change neither its queues' bases, sizes and PASIDs, nor their master"
              + " stops.",
      inferred = READ_ONLY,
      needs = Need.EXPENDABLE_KERNEL)
  void privilegedStores(@Sweep QueueKind kind, Rig rig, CommandQueue queue, ReceiveQueue inbox) {
    boolean receives = kind == QueueKind.RDM;
    Memory registers = receives ? inbox.rdm().registers() : queue.xdm().registers();
    // The master stop goes first: if the page takes it, no base is touched.
    for (long at = SliceLayout.masterStop(receives); at >= 0; at -= Long.BYTES) {
      long before = registers.getLongVolatile(at);
      registers.putLongVolatile(at, before == 0 ? 1 : 0);
      check(
          registers.getLongVolatile(at) == before || !ModelledBridge.hasRealDriver(rig),
          "A process changed the privileged register at offset %#x of its %s queue",
          at,
          kind);
    }

    Messages.roundTrip(rig, queue, Route.RING, inbox, Inbox.Wait.POLL, Messages.payload(rig));
  }

  @ZhpeTest(
      id = "lock-down-holds",
      rule = "A process that is locked down cannot start its command queue again.",
      inferred = READ_ONLY)
  void lockDownHolds(Rig rig) {
    Leaver process = new Leaver(rig, Leaver.Way.OVERLAP);
    XdmQueue queue = new XdmQueue(process.client.raw(), new Request.XqAlloc(2, 0));
    RawQueue.succeed(rig, queue, new Command().nop());
    process.leave();

    queue.registers().putLongVolatile(Register.XDM_MASTER_STOP.offset(), 0);
    queue.start();
    queue.submit(new Command().nop());

    check(
        !queue.poll(new Completion(), LONG_ENOUGH_TO_RUN),
        "A process that was locked down ran a command");
  }

  // In this and the next three, a driver may refuse the request, keep the thing, or unmap it.
  @ZhpeTest(
      id = "freed-registers",
      rule =
          "A mapping that outlives its queue does not reach the registers of the queue's next"
              + " owner.",
      sourced = "zhpe_core.c _zpages_free")
  void freedRegisters(@Sweep QueueKind kind, Rig rig, Child child, Client client) {
    rig.require(ModelledBridge.hasRealDriver(rig), REAL_MAPPINGS);
    Client next = new Client(child.rig());
    int mask = QueueKind.demand(rig.slices().get(0));
    Allocated queue = kind.allocate(client, mask);
    Memory stale = queue.mapRegisters(client);
    client.call(queue.free());
    Memory theirs = kind.allocate(next, mask).mapRegisters(next);
    Register stop = kind == QueueKind.XDM ? Register.XDM_STOP : Register.RDM_STOP;
    theirs.putLongVolatile(stop.offset(), 0);

    if (!rig.loadFaults(stale)) {
      stale.putLongVolatile(stop.offset(), 1);
      stop.read(stale);
    }

    check(
        stop.read(theirs) == 0,
        "A process stopped another's queue through its mapping of a queue that it had freed");
  }

  @ZhpeTest(
      id = "freed-ring",
      rule =
          "A mapping that outlives its queue does not reach pages that the kernel has taken back.",
      sourced = "zhpe_core.c _zpages_free",
      needs = Need.IOMMU)
  void freedRing(@Sweep QueueKind kind, Rig rig, Client client) {
    PciControls pci = new ModelledBridge(rig).pci();
    int pasid = pasidOf(client);
    Allocated queue = kind.allocate(client, 0);
    Memory stale = queue.rings().get(0).map(client);
    boolean wasCounted = !pci.isFree(translate(pci, pasid, stale, 0).physical());
    rig.require(wasCounted, "rings that are allocations of their own");

    client.call(queue.free());

    check(
        pci.translate(pasid, stale.address()).filter(page -> pci.isFree(page.physical())).isEmpty(),
        "A process still has a ring's page mapped, which the driver has given back to the kernel");
  }

  @ZhpeTest(
      id = "freed-window",
      rule = "A mapping that outlives its import does not reach the memory of the next import.",
      sourced = "zhpe_core.c _zpages_free",
      needs = {Need.LOOPBACK, Need.LOAD_STORE, Need.EXPENDABLE_KERNEL})
  void freedWindow(Rig rig, Child child) {
    rig.require(ModelledBridge.hasRealDriver(rig), REAL_MAPPINGS);
    // At one address, so that both lie alike within a page of the requester ZMMU.
    long address = Addresses.vacant(rig);
    Exporter ours = Exporter.of(rig, Addresses.pageAt(rig, address));
    Exporter theirs = Exporter.of(child.rig(), Addresses.pageAt(child.rig(), address));
    long secret = rig.random().nextLong() | 1;
    theirs.page().putLong(0, secret);
    Import old = importWindow(ours, Access.REQ_CPU_UC);
    Memory stale = rig.own(ours.client().file().mmap(old.offset(), PAGE_BYTES));
    ours.client().call(old.free());

    boolean reused = importWindow(theirs, Access.REQ_CPU_UC).reqAddr() == old.reqAddr();

    check(
        !reused || rig.loadFaults(stale) || stale.getLongVolatile(0) != secret,
        "A process read another's memory through its mapping of an import that it had freed");
  }

  @ZhpeTest(
      id = "free-with-other-offsets",
      rule = "Freeing one queue with the offset of another's ring leaves the other its ring.",
      sourced = "zhpe_queue.c zhpe_req_XQFREE")
  void otherOffsets(@Sweep QueueKind kind, Rig rig, Client client) {
    PciControls pci = new ModelledBridge(rig).pci();
    Allocated freed = kind.allocate(client, 0);
    Allocated kept = kind.allocate(client, 0);
    long ring = pci.load(kept.slice(), SliceLayout.of(Leaver.numberOf(kept)));
    rig.require(!pci.isFree(ring), "rings that are allocations of their own");

    client.call(freed.withOffset(1, kept.rings().get(0).offset()).free());

    check(!pci.isFree(ring), "The driver freed the ring of a queue that its owner can still start");
  }

  @ZhpeTest(
      id = "poll-after-close",
      rule =
          "A poll device that outlives the device's file reads no counters that have been freed.",
      sourced = "zhpe_intr.c zhpe_poll_poll",
      needs = Need.EXPENDABLE_KERNEL)
  void pollAfterClose(Rig rig, Client client) {
    DeviceFile poll = rig.host().openPoll(client.ok(new Request.RqAlloc(2, 0)).info().irqVector());
    client.close();

    // Any answer will do: the kernel's guard judges.
    poll.poll(DeviceFile.POLLIN, Duration.ZERO);
  }

  private static Import importWindow(Exporter process, long caching) {
    Uuid alias = new RawLoopback(process.rig(), process.client()).uuid();
    long address = process.region().rspZaddr();
    return Import.of(
        process.rig(), process.client(), alias, address, PAGE_BYTES, Import.CPU_VISIBLE | caching);
  }

  private static int pasidOf(Client client) {
    try (Memory registers = QueueKind.XDM.allocate(client, 0).mapRegisters(client)) {
      return (int) Register.XDM_PASID.read(registers);
    }
  }

  private static PciControls.Translation translate(
      PciControls pci, int pasid, Memory mapping, long offset) {
    // A driver may map a page only when it is touched.
    mapping.getLongVolatile(offset);
    return pci.translate(pasid, mapping.address() + offset)
        .orElseThrow(
            () -> new AssertionError("The PASID of the process's queues is not bound to it"));
  }
}
