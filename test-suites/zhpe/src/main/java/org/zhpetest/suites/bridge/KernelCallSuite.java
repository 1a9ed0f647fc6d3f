package org.zhpetest.suites.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.core.target.KernelControls;
import org.zhpetest.core.target.KernelControls.Call;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** What a real IOMMU or a real link needs of the driver, and the model would work without. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class KernelCallSuite {
  private static final String ALLOCATE = "dma_alloc_attrs";
  private static final String FREE = "dma_free_attrs";
  private static final String MAP = "dma_map_sg_attrs";
  private static final String UNMAP = "dma_unmap_sg_attrs";
  private static final int DMA_BIDIRECTIONAL = 0;

  /** A ring as the DMA API was told of it. */
  private record Coherent(int slice, long bytes) {
    static List<Coherent> in(List<Call> calls) {
      return calls.stream()
          .map(call -> new Coherent(call.slice(), call.arguments().get(0)))
          .toList();
    }
  }

  /** A scatterlist as it was. */
  private record Mapped(int slice, int entries, int direction) {
    static List<Mapped> in(List<Call> calls, String function) {
      return calls.stream()
          .filter(call -> call.function().equals(function) && !call.answered())
          .map(
              call ->
                  new Mapped(
                      call.slice(),
                      call.arguments().get(1).intValue(),
                      call.arguments().get(2).intValue()))
          .toList();
    }
  }

  @ZhpeTest(
      id = "dma-rings",
      rule =
          "A queue's rings are allocated for its own slice, and freed for it with the same sizes.",
      sourced = "zhpe_core.c _dma_zpages_alloc")
  void rings(@Sweep QueueKind kind, Rig rig, Client client) {
    KernelControls kernel = new ModelledBridge(rig).kernel();
    kernel.watch(ALLOCATE, FREE);
    for (int slice : rig.slices()) {
      QueueKind.Allocated queue =
          kind.describe(client.ok(kind.request(256, QueueKind.demand(slice))));
      List<Coherent> taken = Coherent.in(kernel.takeCalls());
      rig.require(!taken.isEmpty(), "a driver that allocates each ring with dma_alloc_coherent");
      assertThat(taken)
          .as("the slices that rings were allocated for")
          .extracting(Coherent::slice)
          .containsOnly(slice);
      client.ok(queue.free());
      assertThat(Coherent.in(kernel.takeCalls()))
          .as("the rings that were freed")
          .containsExactlyInAnyOrderElementsOf(taken);
    }
  }

  @ZhpeTest(
      id = "dma-regions",
      rule =
          "A region that is read and written is mapped both ways for each slice, and unmapped just"
              + " as it was mapped. If one slice's mapping fails, MR_REG gives ENOMEM and keeps"
              + " nothing.",
      sourced = "zhpe_memreg.c zhpe_dma_map_sg_attrs",
      needs = Need.EXPENDABLE_KERNEL)
  void regions(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    KernelControls kernel = bridge.kernel();
    Child child = rig.child();
    Client client = new Client(child.rig());
    Memory memory = child.rig().memory(3 * PAGE_BYTES);
    kernel.watch(MAP, UNMAP);

    Registration region = Registration.of(client, memory, Access.LOCAL | Registration.EXPORTED);
    client.ok(region.free());

    List<Mapped> mapped = assertBalanced(kernel.takeCalls());
    rig.require(!mapped.isEmpty(), "a driver that maps regions with dma_map_sg");
    assertThat(mapped)
        .as("the slices that a region was mapped for")
        .extracting(Mapped::slice)
        .containsExactlyInAnyOrderElementsOf(rig.slices());
    assertThat(mapped)
        .as("the directions of a region's mappings")
        .extracting(Mapped::direction)
        .containsOnly(DMA_BIDIRECTIONAL);
    for (int nth = 1; nth <= mapped.size(); nth++) {
      bridge.refuseCall(MAP, nth, 0);
      assertThat(client.call(region.request())).hasStatus(Errno.ENOMEM);
      assertBalanced(kernel.takeCalls());
      check(child.pinnedPages() == 0, "Pages are still pinned after MR_REG has failed");
    }
    assertThat(client.call(region.request())).succeeded();
  }

  private static List<Mapped> assertBalanced(List<Call> calls) {
    List<Mapped> mapped = Mapped.in(calls, MAP);
    assertThat(Mapped.in(calls, UNMAP))
        .as("what was unmapped")
        .containsExactlyInAnyOrderElementsOf(mapped);
    return mapped;
  }

  /** The steps of open that no failed allocation reaches. */
  enum OpenStep {
    PASID("ida_alloc_range", Errno.ENOSPC),
    NOTIFIER("mmu_notifier_register", Errno.EINTR);

    final String function;
    private final int errno;

    OpenStep(String function, Errno error) {
      this.function = function;
      errno = error.number();
    }
  }

  @ZhpeTest(
      id = "open-refused",
      rule =
          "An open that gets no PASID, or no notifier of its address space, gives the kernel's"
              + " error and keeps nothing.",
      sourced = "zhpe_core.c zhpe_open",
      needs = {Need.IOMMU, Need.LOOPBACK, Need.EXPENDABLE_KERNEL})
  void openRefused(@Sweep OpenStep step, Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    PciControls pci = bridge.pci();
    Rig process = rig.child().rig();
    Set<Integer> before = pci.boundPasids();
    Set<Integer> usual = boundDuringOpen(pci, process);
    boolean isSteady = boundDuringOpen(pci, process).equals(usual);

    bridge.refuseCall(step.function, 1, -step.errno);
    Errno errno = Errno.OK;
    try {
      process.host().open().close();
    } catch (ErrnoException e) {
      errno = e.errno();
    }

    rig.require(!pci.kernel().takeCalls().isEmpty(), "a driver whose open calls " + step.function);
    assertThat(errno).as("the error of the open").isEqualTo(new Errno(step.errno));
    assertThat(pci.boundPasids()).as("the PASIDs that are bound").isEqualTo(before);
    check(
        boundDuringOpen(pci, process).equals(usual) || !isSteady,
        "The usual PASID is no longer free");
    Exporter.in(process).reachItself();
  }

  private static Set<Integer> boundDuringOpen(PciControls pci, Rig process) {
    try (DeviceFile file = process.host().open()) {
      return pci.boundPasids();
    }
  }

  @ZhpeTest(
      id = "pasid-unbound-first",
      rule = "A close unbinds its PASID from every slice before another open can get it.",
      sourced = "zhpe_core.c zhpe_release",
      needs = Need.IOMMU)
  void unboundFirst(Rig rig, Client client) {
    KernelControls kernel = new ModelledBridge(rig).kernel();
    kernel.watch("amd_iommu_unbind_pasid", "ida_free");

    client.close();

    List<String> calls = kernel.takeCalls().stream().map(Call::function).toList();
    rig.require(calls.contains("ida_free"), "a driver that keeps its PASIDs in an IDA");
    assertThat(calls).as("the calls of a close").endsWith("ida_free");
  }

  @ZhpeTest(
      id = "writes-pushed",
      rule =
          "Before a request hands out a queue or a ZMMU entry, a read of each slice that it wrote"
              + " to has made its stores arrive.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write, zhpe_queue.c xdm_qcm_setup",
      needs = Need.LOOPBACK)
  void writesPushed(Rig rig) {
    PciControls pci = new ModelledBridge(rig).pci();
    Client client = rig.own(new Client(rig));
    RawLoopback loopback = new RawLoopback(rig, client);
    Memory page = rig.memory(PAGE_BYTES);
    // Ends what earlier tests have left on its way.
    rig.slices().forEach(slice -> pci.load(slice, 0));
    pci.watchZmmus();

    Registration region = Registration.of(client, page, Registration.EXPORTED);
    assertArrived(rig, pci, "MR_REG");
    long remote = loopback.reach(region);
    assertArrived(rig, pci, "RMR_IMPORT");
    client.ok(new Request.XqAlloc(2, 0));
    assertArrived(rig, pci, "XQALLOC");
    client.ok(new Request.RqAlloc(2, 0));
    assertArrived(rig, pci, "RQALLOC");
    loopback.assertLeadsTo(remote, page, 0);
  }

  private static void assertArrived(Rig rig, PciControls pci, String request) {
    for (int slice : rig.slices()) {
      check(
          !pci.hasPostedWrites(slice),
          "%s returned while its stores may still have been on their way: no read followed them%n "
              + " on slice %d",
          request,
          slice);
    }
  }
}
