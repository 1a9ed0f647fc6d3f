package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.Region;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Status;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Buffer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.Slices;

/** The IOMMU's cache, its page requests, and its bindings. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class IommuSuite {
  private static final String FLUSH = "zhpe_memreg.c zhpe_dma_map_sg_attrs";
  private static final String ASKS = "Does the bridge ask for a page that is absent or read-only?";
  private static final int BYTES = 256;

  /** One more than HPE's driver pins at a time. */
  private static final long MANY_PAGES = 513;

  /** What the bridge does with memory, and the access that it must be registered with for that. */
  enum Use {
    PUT_SOURCE(Access.PUT),
    GET_TARGET(Access.GET),
    REMOTE_SOURCE(Access.GET_REMOTE),
    REMOTE_TARGET(Access.PUT_REMOTE);

    final long access;

    Use(long access) {
      this.access = access;
    }

    boolean isRemote() {
      return (access & Access.REMOTE) != 0;
    }

    /** Moves bytes between {@code subject}, which is so used, and the other side's address. */
    Command command(long subject, long other, long bytes) {
      return switch (this) {
        case PUT_SOURCE -> new Command().put(subject, other, bytes);
        case GET_TARGET -> new Command().get(other, subject, bytes);
        case REMOTE_SOURCE -> new Command().get(subject, other, bytes);
        case REMOTE_TARGET -> new Command().put(other, subject, bytes);
      };
    }
  }

  /** What the process has done with its memory. */
  enum History {
    UNTOUCHED,
    /** Its pages are the kernel's one page of zeros, to be copied at a write. */
    READ
  }

  /** The side of a transfer that is not in question: an import, or local memory if that is one. */
  private record OtherSide(Buffer buffer, long address, Uuid alias) {
    static OtherSide of(Rig rig, Use use, Responder responder, long bytes) {
      FarBuffer far = responder.buffer(rig.payload(use.isRemote() ? 1 : bytes));
      if (!use.isRemote()) {
        return new OtherSide(far, rig.sender().importRegion(far).at(0), far.owner());
      }
      LocalBuffer local = rig.sender().buffer(rig.payload(bytes));
      return new OtherSide(local, local.at(0), far.owner());
    }
  }

  @ZhpeTest(
      id = "refusal-is-flushed",
      rule =
          "Once memory is registered, every slice reaches it, although the IOMMU had refused its"
              + " address before.",
      sourced = FLUSH,
      needs = {Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS, Need.IOMMU_FAULTS})
  void refusalIsFlushed(@Sweep Use use, Rig rig, Sender sender, Responder responder) {
    OtherSide other = OtherSide.of(rig, use, responder, BYTES);
    long address = Addresses.vacant(rig);
    long subject = address;
    if (use.isRemote()) {
      Request.MrReg entry = new Request.MrReg(address, PAGE_BYTES, Registration.ZMMU_ONLY);
      long responderAddress = sender.device().raw().call(entry).orThrow().rspZaddr();
      subject =
          sender
              .device()
              .importRegion(other.alias, responderAddress, PAGE_BYTES, Access.REMOTE)
              .at(0);
    }
    List<CommandQueue> queues = Slices.spread(rig, rig.slices().size(), 2);
    List<Command> commands = new ArrayList<>();
    for (long i = 0; i < queues.size(); i++) {
      // The responder's slices take turns at lines of 64 bytes.
      commands.add(use.command(subject + i * 64, other.address + i * 64, 64));
      queues.get((int) i).submit(commands.get((int) i)).awaitError();
    }

    Memory memory = Addresses.pageAt(rig, address);
    // Written, so that no later copy of the page makes the kernel flush.
    rig.background(PAGE_BYTES).copyTo(memory, 0);
    sender.device().register(memory, use.access);

    for (int i = 0; i < queues.size(); i++) {
      int status = queues.get(i).submit(commands.get(i)).awaitAnyStatus();
      check(
          status == Status.SUCCESS,
          "The IOMMU still refuses an address that has been registered since: the driver must flush"
              + " each slice's cache%n  %s on %s => %s",
          commands.get(i),
          queues.get(i),
          Status.describe(status));
      queues.get(i).sync();
    }
    long moved = queues.size() * 64L;
    assertThat(Bytes.of(memory)).holds(0, other.buffer.range(0, moved));
  }

  @ZhpeTest(
      id = "registered-is-present",
      rule = "The bridge need not ask for any page of registered memory.",
      sourced = "zhpe_memreg.c zhpe_umem_get",
      needs = Need.IOMMU)
  void registeredIsPresent(
      @Sweep Use use,
      @Sweep History was,
      Rig rig,
      Sender sender,
      Responder responder,
      CommandQueue queue) {
    PciControls pci = new ModelledBridge(rig).pci();
    long bytes = was == History.UNTOUCHED ? MANY_PAGES * PAGE_BYTES : 3 * PAGE_BYTES;
    // The region starts and ends within a page.
    Memory memory = memoryThat(was, rig, bytes);
    long length = bytes - PAGE_BYTES + 2;
    Region region =
        sender
            .device()
            .register(
                memory,
                PAGE_BYTES / 2,
                length,
                use.access | (use.isRemote() ? Access.INDIVIDUAL : 0));
    OtherSide other = OtherSide.of(rig, use, responder, BYTES);
    long subject =
        use.isRemote()
            ? sender
                .device()
                .importRegion(other.alias, region.responderAddress(), length, use.access)
                .at(0)
            : region.at(0);
    long before = pci.pageRequests();

    for (long at : List.of(0L, length / 2, length - BYTES)) {
      queue.run(use.command(subject + at, other.address, BYTES));
    }

    check(
        pci.pageRequests() == before,
        "The bridge had to ask for a page of registered memory, which the driver must fault in and"
            + " pin");
  }

  @ZhpeTest(
      id = "page-request",
      rule =
          "A GET into memory that is not registered has its pages faulted in, also after a request"
              + " was refused.",
      inferred = ASKS,
      needs = {Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS, Need.IOMMU_FAULTS})
  void pageRequest(@Sweep History was, Rig rig, Sender sender, Responder responder) {
    // More than the bridge moves at a time.
    long bytes = 18 * PAGE_BYTES;
    FarBuffer far = responder.buffer(rig.payload(bytes));
    long remote = sender.importRegion(far).at(0);
    for (CommandQueue queue : Slices.spread(rig, rig.slices().size(), 2)) {
      Memory memory = memoryThat(was, rig, bytes);
      queue.submit(new Command().get(remote, Addresses.vacant(rig), BYTES)).awaitError();

      queue.run(new Command().get(remote, memory.address(), bytes));
      queue.sync();

      assertThat(Bytes.of(memory)).hasSameBytesAs(far.initial());
    }
  }

  @ZhpeTest(
      id = "page-request-after-fork",
      rule =
          "A GET into registered memory that a fork has left copy-on-write arrives in the process's"
              + " own copy.",
      inferred = ASKS,
      needs = {Need.IOMMU, Need.LOOPBACK, Need.IOMMU_FAULTS})
  void afterFork(Rig rig, Child child) {
    Exporter process = Exporter.in(child.rig());
    long remote = process.reachItself().reqAddr();
    Bytes payload = rig.payload(PAGE_BYTES);
    payload.copyTo(process.page(), 0);
    Memory target = child.rig().memory(PAGE_BYTES);
    Registration.of(process.client(), target, Access.GET);
    Runnable killCopy = child.forkIdleCopy();

    RawQueue.run(rig, process.client(), new Command().get(remote, target.address(), PAGE_BYTES));

    killCopy.run();
    assertThat(Bytes.of(target)).hasSameBytesAs(payload);
  }

  @ZhpeTest(
      id = "binding-refused",
      rule =
          "If a slice cannot have the PASID, open fails and leaves it bound to none. The next open"
              + " works.",
      sourced = "zhpe_core.c zhpe_bind_iommu",
      needs = {Need.IOMMU, Need.LOOPBACK})
  void bindingRefused(@Sweep({0, 1, 2, 3}) int slice, Rig rig) {
    rig.require(rig.slices().contains(slice), "a slice that this bridge lacks");
    ModelledBridge bridge = new ModelledBridge(rig);
    Set<Integer> before = bridge.pci().boundPasids();
    rig.step("the IOMMU has no memory for a binding of slice " + slice);
    bridge.pci().refuseBindings(slice);

    assertFailsWith(Errno.ENOMEM, () -> rig.host().open());

    assertThat(bridge.pci().boundPasids()).as("the PASIDs that are bound").isEqualTo(before);
    bridge.reset();
    Exporter.in(rig).reachItself();
  }

  private static Memory memoryThat(History was, Rig rig, long bytes) {
    Memory memory = rig.memory(bytes);
    for (long at = 0; was == History.READ && at < bytes; at += PAGE_BYTES) {
      memory.getLong(at);
    }
    return memory;
  }
}
