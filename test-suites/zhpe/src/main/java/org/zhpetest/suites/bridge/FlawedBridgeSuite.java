package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.core.target.BridgeControls.NEVER;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.core.target.BridgeControls.QueueNumber;
import org.zhpetest.core.target.KernelControls;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.core.target.PciControls.Flaw;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/**
 * Loading the driver on a bridge that lacks something. A load takes seconds, so each tries much.
 */
@Tag("bridge")
@ZhpeSuite("bridge")
final class FlawedBridgeSuite {
  private static final String PROBE = "zhpe_core.c zhpe_probe";

  static final int SUBNET_CSR = 0x400_00b8;
  static final int COMPONENT_CSR = 0x400_00c0;

  /** The default of genz_gcid. */
  private static final String NO_GCID = "0xffffffff";

  /** What the driver logs of the flaws themselves. */
  private static final String COMPLAINTS =
      "zhpe: (queue failed to .*|CSR access failed|slices inconsistent|slice found twice"
          + "|cannot enable PCIe AtomicOps|no DVSEC capability|no DMA above 4G)";

  @ZhpeTest(
      id = "flawed-slices",
      rule =
          "A slice with no DVSEC, AtomicOps, IOMMU, MSI or number of its own, or with a queue that"
              + " never stops, is left off. The device then does not open, and the module unloads.",
      sourced = PROBE,
      needs = {Need.IOMMU, Need.EXPENDABLE_KERNEL})
  void slices(Rig rig) {
    ModelledBridge bridge = unloaded(rig);
    List<Flaw> flaws = List.of(Flaw.NO_DVSEC, Flaw.NO_ATOMIC_OPS, Flaw.NO_IOMMU, Flaw.NO_MSI);
    rig.slices().forEach(slice -> bridge.setFlaws(slice, Set.of(flaws.get(slice))));
    assertRefusesToWork(rig, bridge, rig.slices());

    bridge.setFlaws(1, Set.of(Flaw.SAME_SLICE_NUMBER));
    bridge.delayStop(
        new QueueNumber(false, 2, rig.random().nextInt(Hardware.QUEUES_PER_SLICE)), NEVER, 0);
    bridge.delayStop(
        new QueueNumber(true, 3, rig.random().nextInt(Hardware.QUEUES_PER_SLICE)), NEVER, 0);
    assertRefusesToWork(rig, bridge, List.of(1, 2, 3));
  }

  @ZhpeTest(
      id = "flawed-mailbox",
      rule =
          "If the mailbox fails or never answers, or there is neither one nor a GCID as a"
              + " parameter, the device does not open, and the module unloads.",
      sourced = "zhpe_core.c csr_access",
      needs = Need.EXPENDABLE_KERNEL)
  void mailbox(Rig rig) {
    ModelledBridge bridge = unloaded(rig);
    for (Flaw flaw :
        List.of(
            Flaw.MAILBOX_FAILS_READS,
            Flaw.MAILBOX_FAILS_WRITES,
            Flaw.MAILBOX_NEVER_ANSWERS,
            Flaw.NO_DVSEC)) {
      rig.slices().forEach(slice -> bridge.setFlaws(slice, Set.of(flaw)));
      // With a GCID, a driver that overlooked the mailbox's failure could go on.
      String gcid = flaw == Flaw.NO_DVSEC ? NO_GCID : rig.parameters().text("genz_gcid");
      assertRefusesToWork(rig, bridge, List.of(), "genz_gcid=" + gcid);
    }
  }

  @ZhpeTest(
      id = "flawed-csr",
      rule =
          "If the mailbox fails for any one CSR, the device does not open, and the module unloads.",
      sourced = "zhpe_core.c csr_set_xdm",
      needs = Need.EXPENDABLE_KERNEL)
  void csr(Rig rig) {
    ModelledBridge bridge = unloaded(rig, ProgrammingSuite.withHpesParameters(rig));
    List<Integer> addresses = new ArrayList<>(List.of(SUBNET_CSR));
    // In either of the first chip's blocks.
    Stream.of(CsrSettings.Csr.values())
        .forEach(csr -> addresses.add(csr.address(false, rig.random().nextInt(2))));
    for (int address : addresses) {
      // With two slices a load takes half the time.
      List.of(2, 3).forEach(slice -> bridge.setFlaws(slice, Set.of(Flaw.ABSENT)));
      rig.step("the mailbox fails for CSR %#x".formatted(address));
      bridge.pci().failCsr(address);
      assertRefusesToWork(rig, bridge, List.of(), "genz_gcid=" + NO_GCID);
    }
  }

  @ZhpeTest(
      id = "flawed-kernel",
      rule =
          "A slice that the kernel cannot enable, or give 64-bit DMA, its fifth interrupt or its"
              + " fifth poll device, is left off. The device then does not open, and the module"
              + " unloads.",
      sourced = PROBE,
      needs = Need.EXPENDABLE_KERNEL)
  void kernel(Rig rig) {
    ModelledBridge bridge = unloaded(rig);
    bridge.reloadDriverAfterwards();
    // Each ends a probe, so the next is met by the next slice's.
    bridge.refuseCall("pci_enable_device", 1, -Errno.EIO.number());
    bridge.refuseCall("dma_set_mask", 1, -Errno.EIO.number());
    bridge.refuseCall("request_threaded_irq", 5, -Errno.EBUSY.number());
    bridge.refuseCall("device_create", 5, -Errno.ENOMEM.number());
    bridge.allowingFaults(COMPLAINTS, () -> loadIfItWill(rig, bridge.module()));
    long working =
        rig.slices().stream().filter(slice -> SliceLayout.isBusMaster(bridge.pci(), slice)).count();
    List<String> refused =
        bridge.kernel().takeCalls().stream().map(KernelControls.Call::function).toList();
    rig.require(!refused.isEmpty(), "a driver that sets its slices up with HPE's calls");
    check(
        working + refused.size() <= Hardware.SLICES,
        "A slice is a bus master although a call of its probe failed%n  refused: %s",
        refused);
    assertOnlyUnloads(rig, bridge);
  }

  @ZhpeTest(
      id = "other-gcid",
      rule = "Every bit of the bridge's GCID goes into the UUIDs that INIT gives.",
      sourced = "zhpe_core.c csr_get_gcid",
      needs = Need.EXPENDABLE_KERNEL)
  void otherGcid(Rig rig) {
    ModelledBridge bridge = unloaded(rig);
    PciControls pci = bridge.pci();
    long subnet = pci.csr(SUBNET_CSR);
    long component = pci.csr(COMPONENT_CSR);
    // The bits above the subnet and the component are other fields.
    pci.setCsr(SUBNET_CSR, ~subnet);
    pci.setCsr(COMPONENT_CSR, component ^ ~0xffL);
    rig.<AutoCloseable>own(
        () -> {
          if (bridge.module().isLoaded()) {
            bridge.module().unload();
          }
          pci.setCsr(SUBNET_CSR, subnet);
          pci.setCsr(COMPONENT_CSR, component);
        });
    bridge.module().load();

    try (Client client = new Client(rig)) {
      assertThat(client.gcid())
          .as("the GCID")
          .isEqualTo(rig.parameters().number("genz_gcid") ^ Uuid.MAX_GCID);
      assertThat(Host.linux().parameters().number("genz_gcid"))
          .as("genz_gcid")
          .isEqualTo(client.gcid());
    }
  }

  @ZhpeTest(
      id = "sparse-bridge",
      rule =
          "With one vector a slice, no IOMMU, GCID or processing hints, and slices that disagree on"
              + " the S-link, the driver does all but load/store, given no_iommu and genz_gcid.",
      sourced = PROBE,
      needs = {Need.LOOPBACK, Need.EXPENDABLE_KERNEL})
  void sparse(Rig rig) {
    ModelledBridge bridge = unloaded(rig);
    Set<Flaw> flaws =
        Set.of(Flaw.ONE_VECTOR, Flaw.NO_IOMMU, Flaw.NO_GCID, Flaw.NO_TPH, Flaw.OTHER_SLINK);
    rig.slices().forEach(slice -> bridge.setFlaws(slice, flaws));
    long gcid = rig.parameters().number("genz_gcid");

    bridge.allowingFaults(
        COMPLAINTS, () -> bridge.module().load("no_iommu=1", "genz_gcid=" + gcid));

    Client client = rig.own(new Client(rig));
    assertThat(client.gcid()).as("the GCID").isEqualTo(gcid);
    Memory page = rig.memory(PAGE_BYTES);
    Registration region = Registration.of(client, page, Access.LOCAL | Registration.EXPORTED);
    RawLoopback loopback = new RawLoopback(rig, client);
    long remote = loopback.reach(region);
    loopback.assertLeadsTo(remote, page, 0);
    RawQueue.run(rig, client, new Command().put(region.physaddr(), remote + 64, Long.BYTES));
    assertThat(page.getLong(64))
        .as("what a PUT from a physical address moved")
        .isEqualTo(page.getLong(0));
    Request.RmrImport window =
        new Request.RmrImport(loopback.uuid(), 0, PAGE_BYTES, Import.CPU_VISIBLE);
    assertThat(client.call(window)).hasStatus(Errno.ENODEV);
    rig.slices().forEach(slice -> assertOneVectorServes(rig, client, slice));
  }

  private static void assertOneVectorServes(Rig rig, Client client, int slice) {
    int vector = slice * Hardware.VECTORS_PER_SLICE;
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());
    int context = (Hardware.QUEUES_PER_SLICE - 1) * Hardware.SLICES + slice;
    try (Memory triggered = counters.triggeredPage();
        Memory handled = counters.handledPage();
        RdmQueue any = new RdmQueue(client.raw(), new Request.RqAlloc(2, QueueKind.demand(slice)));
        RdmQueue last = new RdmQueue(client.raw(), new Request.RqAllocSpecific(2, context));
        DeviceFile poll = rig.host().openPoll(vector)) {
      for (RdmQueue queue : List.of(any, last)) {
        assertThat(List.of(queue.info().irqVector(), queue.info().clump()))
            .as("the vector and the clump of %s", queue)
            .containsExactly(vector, Hardware.QUEUES_PER_SLICE);
        counters.setHandled(vector, counters.triggered(vector));
        RawQueue.run(
            rig, client, new Command().enqueue(client.gcid(), queue.context(), new byte[1]));
        if (poll.poll(DeviceFile.POLLIN, rig.timeout()) == 0) {
          throw rig.timedOut("No interrupt", "for " + queue);
        }
      }
    }
    assertFailsWith(Errno.ENOENT, () -> rig.own(rig.host().openPoll(vector + 1)));
  }

  private static ModelledBridge unloaded(Rig rig) {
    return unloaded(rig, new ModelledBridge(rig));
  }

  static ModelledBridge unloaded(Rig rig, ModelledBridge bridge) {
    bridge.pci();
    boolean whole =
        rig.parameters().text("platform").equals("wildcat")
            && rig.slices().size() == Hardware.SLICES;
    rig.require(whole, "a wildcat with all four slices");
    bridge.module().unloadAfterOtherTests();
    return bridge;
  }

  /** Loads and unloads the module, and ends the flaws. A driver may also refuse to load. */
  private static void assertRefusesToWork(
      Rig rig, ModelledBridge bridge, List<Integer> flawed, String... parameters) {
    bridge.allowingFaults(COMPLAINTS, () -> loadIfItWill(rig, bridge.module(), parameters));
    for (int slice : flawed) {
      check(
          !SliceLayout.isBusMaster(bridge.pci(), slice),
          "Slice %d is a bus master despite its flaw",
          slice);
    }
    assertOnlyUnloads(rig, bridge);
  }

  private static void assertOnlyUnloads(Rig rig, ModelledBridge bridge) {
    if (bridge.module().isLoaded()) {
      assertFailsWith(Errno.ENODEV, () -> rig.own(rig.host().open()));
      bridge.module().unload();
    }
    for (int slice : rig.slices()) {
      check(
          !SliceLayout.hasMsiOn(bridge.pci(), slice),
          "Slice %d still has MSI on after the unload",
          slice);
    }
    assertThat(bridge.module().registrations()).as("what is still registered").isEmpty();
    bridge.reset();
  }

  private static void loadIfItWill(Rig rig, DriverModule module, String... parameters) {
    try {
      module.load(parameters);
    } catch (ErrnoException refused) {
      rig.step(String.valueOf(refused.getMessage()));
    }
  }
}
