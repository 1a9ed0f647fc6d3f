package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.target.BridgeControls.QueueNumber;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.core.target.PciControls.Flaw;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Asker;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/** What the driver writes into the slices and the bridge when it is loaded and unloaded. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class ProgrammingSuite {
  private static final int DEVICE_CONTROL_2 = 0x28;
  private static final int ATOMIC_OPS = 1 << 6;
  private static final int TPH_CONTROL = 0x08;
  private static final int TPH_ENABLE = 1 << 8;

  private static final long VALID = 1L << 63;
  private static final long PAGE_COUNT = (1 << 18) - 1;
  private static final int SMALL_RING = 64;

  /** A reserved bit of every queue register, which no driver writes. */
  private static final long MARK = 1L << 56;

  /** The registers that must be written once after a reset, to set their ECC. */
  private static final List<Integer> XDM_FILES =
      List.of(0, 0x08, 0x10, 0x18, 0x28, 0x40, 0x80, 0xc0, 0x100);

  private static final List<Integer> RDM_FILES = List.of(0, 0x08, 0x40, 0x80, 0xc0);

  @ZhpeTest(
      id = "functions-set-up",
      rule = "Each slice is a bus master, with 64-bit DMA, MSI, AtomicOps and processing hints on.",
      sourced = "zhpe_core.c zhpe_probe")
  void functions(Rig rig) {
    SliceLayout.requireSilicon(rig);
    PciControls pci = new ModelledBridge(rig).pci();
    for (int slice : rig.slices()) {
      check(SliceLayout.isBusMaster(pci, slice), "Slice %d is no bus master", slice);
      check(SliceLayout.hasMsiOn(pci, slice), "Slice %d has MSI off", slice);
      int control =
          pci.config(
              slice, SliceLayout.capability(pci, slice, SliceLayout.EXPRESS) + DEVICE_CONTROL_2);
      check((control & ATOMIC_OPS) != 0, "Slice %d may not send AtomicOps", slice);
      int hints =
          pci.config(
              slice, SliceLayout.extendedCapability(pci, slice, SliceLayout.TPH) + TPH_CONTROL);
      check((hints & TPH_ENABLE) != 0, "Slice %d has TLP processing hints off", slice);
      for (String mask : List.of("dma_mask_bits", "consistent_dma_mask_bits")) {
        assertThat(pci.kernel().attribute(slice, mask))
            .as("%s of slice %d", mask, slice)
            .isEqualTo("64");
      }
    }
  }

  @ZhpeTest(
      id = "load-over-leftovers",
      rule =
          "Unloading leaves the slices quiet and without page grids. Loading clears whatever is in"
              + " their ZMMUs and queues, and changes only its own bits of the CSRs.",
      sourced = "zhpe_core.c zhpe_probe")
  void leftovers(Rig rig) {
    ModelledBridge bridge = withHpesParameters(rig);
    PciControls pci = bridge.pci();
    bridge.module().unloadAfterOtherTests();
    rig.slices().forEach(slice -> assertGivenUp(pci, slice));
    List<Runnable> checks = new ArrayList<>();
    for (int slice : rig.slices()) {
      leaveTranslations(rig, pci, slice, checks);
      leaveQueues(rig, pci, slice, checks);
      pci.setFlaws(slice, Set.of(Flaw.SLOW_MAILBOX));
    }
    CsrSettings csrs = CsrSettings.scrambled(rig, pci);
    rig.step(
        "the slices hold an earlier driver's entries and queues, answer slowly, and interrupt at"
            + " stores");
    bridge.controls().interruptAtStores();

    bridge.module().load();

    bridge.reset();
    checks.forEach(Runnable::run);
    csrs.assertFollowParameters();
    assertThat(Host.linux().parameters().text("genz_gcid"))
        .as("the GCID")
        .isEqualTo(rig.parameters().text("genz_gcid"));
    new Asker(rig).assertAnswered();
  }

  @ZhpeTest(
      id = "load-with-parameters",
      rule =
          "The parameters reach the bridge: the CSRs, the write pusher, message rings that last"
              + " many laps, and rkeys that keep a reader from writing.",
      sourced = "zhpe_core.c probe_setup_slices",
      needs = {Need.LOOPBACK, Need.QUEUES_SURVIVE_ERRORS})
  void parameters(Rig rig) {
    ModelledBridge bridge = withHpesParameters(rig);
    bridge.module().unloadAfterOtherTests();
    CsrSettings csrs = CsrSettings.scrambled(rig, bridge.pci());

    bridge
        .module()
        .load(
            "xdm_priority_cfg_enable=Y",
            "xdm_priority_cfg1_bits=0x6300000000",
            "skw_shim_inb_cfg_bits=0xf6",
            "wr_pusher_phyaddr=0x123456000",
            "wr_pusher_dvsec_28=0x308081",
            "msg_qsize=" + SMALL_RING,
            "no_rkeys=0");

    csrs.assertFollowParameters();
    assertOwnQueues(rig, bridge.pci());
    Asker peer = new Asker(rig);
    // In odd batches, so that the rings wrap within one.
    for (int sent = 0, batch = 7; sent < 5 * SMALL_RING; sent += batch) {
      IntStream.range(0, batch).forEach(i -> peer.send());
      IntStream.range(0, batch).forEach(i -> peer.receive("A message got no reply"));
    }
    assertKeysHold(rig);
  }

  private static void assertOwnQueues(Rig rig, PciControls pci) {
    QueueNumber commands = SliceLayout.driversCommandQueue(pci, rig.slices());
    Map<Register, Integer> expected = new EnumMap<>(Register.class);
    Stream.of(Register.XDM_COMMAND_SIZE, Register.XDM_COMPLETION_SIZE, Register.RDM_SIZE)
        .forEach(size -> expected.put(size, SMALL_RING - 1));
    Stream.of(
            Register.XDM_PASID,
            Register.XDM_VIRTUAL,
            Register.XDM_TRAFFIC_CLASS,
            Register.XDM_PRIORITY,
            Register.RDM_PASID)
        .forEach(field -> expected.put(field, 0));
    expected.forEach(
        (field, value) -> {
          QueueNumber queue =
              field.name().startsWith("XDM")
                  ? commands
                  : new QueueNumber(true, rig.slices().get(0), 0);
          assertThat(SliceLayout.read(pci, queue, field))
              .as("register %s of the driver's own queue", field)
              .isEqualTo((long) value);
        });
  }

  static ModelledBridge withHpesParameters(Rig rig) {
    SliceLayout.requireSilicon(rig);
    ModelledBridge bridge = new ModelledBridge(rig);
    bridge.pci();
    rig.require(
        rig.parameters()
            .values()
            .keySet()
            .containsAll(List.of("xdm_priority_cfg_enable", "wr_pusher_phyaddr")),
        "a driver with HPE's parameters for the CSRs and the write pusher");
    return bridge;
  }

  private static void assertGivenUp(PciControls pci, int slice) {
    check(
        !SliceLayout.isBusMaster(pci, slice),
        "Slice %d is still a bus master after the unload",
        slice);
    check(!SliceLayout.hasMsiOn(pci, slice), "Slice %d still has MSI on after the unload", slice);
    for (long grid : gridOffsets()) {
      check(
          (pci.load(slice, grid + Long.BYTES) & PAGE_COUNT) == 0,
          "Slice %d still has a page grid after the unload",
          slice);
    }
  }

  private static List<Long> gridOffsets() {
    List<Long> offsets = new ArrayList<>();
    for (long zmmu : List.of(SliceLayout.REQUESTER_ZMMU, SliceLayout.RESPONDER_ZMMU)) {
      for (long grid = 0; grid < SliceLayout.GRIDS; grid++) {
        offsets.add(zmmu + SliceLayout.GRIDS_IN_ZMMU + grid * SliceLayout.GRID_BYTES);
      }
    }
    return offsets;
  }

  private static void leaveTranslations(
      Rig rig, PciControls pci, int slice, List<Runnable> checks) {
    // One page of 4 KiB, at an address that no driver's grid has.
    long shape = 12 << 24 | 1;
    for (long grid : gridOffsets()) {
      pci.store(slice, grid, -PAGE_BYTES, shape);
      checks.add(
          () ->
              check(
                  pci.load(slice, grid + Long.BYTES) != shape,
                  "Loading left an old page grid in slice %d",
                  slice));
    }
    boolean small = rig.parameters().text("platform").equals("pfslice");
    for (long zmmu : List.of(SliceLayout.REQUESTER_ZMMU, SliceLayout.RESPONDER_ZMMU)) {
      int entries = small ? 1024 : zmmu == SliceLayout.REQUESTER_ZMMU ? 128 << 10 : 64 << 10;
      String name = zmmu == SliceLayout.REQUESTER_ZMMU ? "requester" : "responder";
      for (long index : List.of(0, rig.random().nextInt(entries), entries - 1)) {
        long entry = zmmu + index * SliceLayout.ZMMU_ENTRY_BYTES;
        pci.store(slice, entry, 0, 0, 0, VALID);
        checks.add(
            () ->
                check(
                    (pci.load(slice, entry + 3 * Long.BYTES) & VALID) == 0,
                    "Loading left %s entry %d of slice %d valid",
                    name,
                    index,
                    slice));
      }
    }
  }

  private static void leaveQueues(Rig rig, PciControls pci, int slice, List<Runnable> checks) {
    int last = Hardware.QUEUES_PER_SLICE - 1;
    for (boolean receives : List.of(false, true)) {
      // Not queue 0, which the driver may take for itself.
      for (int number : List.of(1, rig.random().nextInt(2, last), last)) {
        QueueNumber queue = new QueueNumber(receives, slice, number);
        long page = SliceLayout.of(queue);
        long masterStop = page + SliceLayout.masterStop(receives);
        for (int register : receives ? RDM_FILES : XDM_FILES) {
          // Its owner has stopped it, so it reads no ring.
          pci.store(
              slice, page + register, register == Register.XDM_STOP.offset() ? MARK | 1 : MARK);
          checks.add(
              () ->
                  check(
                      (pci.load(slice, page + register) & MARK) == 0,
                      "Loading did not write register %#x of %s",
                      register,
                      queue));
        }
        pci.store(slice, masterStop, 0);
        checks.add(
            () -> check(pci.load(slice, masterStop) == 1, "Loading gave %s no master stop", queue));
      }
    }
  }

  private static void assertKeysHold(Rig rig) {
    Client client = rig.own(new Client(rig));
    Rig owner = rig.child().rig();
    Exporter other = Exporter.in(owner);
    client.ok(new Request.UuidImport(other.uuid(), 0));
    long open = Import.page(rig, client, other.uuid(), other.region().rspZaddr()).reqAddr();
    RawLoopback.assertLeadsTo(rig, client, open, other.page(), 0);

    // One that its importer, and one that its owner, has made read-only.
    Registration writable =
        Registration.of(other.client(), owner.memory(PAGE_BYTES), Registration.EXPORTED);
    long byImporter =
        Import.of(rig, client, other.uuid(), writable.rspZaddr(), PAGE_BYTES, Access.GET_REMOTE)
            .reqAddr();
    RawQueue.run(rig, client, new Command().getImmediate(byImporter, Long.BYTES));
    assertRefused(
        rig,
        client,
        new Command().putImmediate(byImporter, new byte[1]),
        "through a read-only import");
    Registration readable =
        Registration.of(
            other.client(), owner.memory(PAGE_BYTES), Access.GET_REMOTE | Access.INDIVIDUAL);
    long byOwner = Import.page(rig, client, other.uuid(), readable.rspZaddr()).reqAddr();
    assertRefused(
        rig, client, new Command().putImmediate(byOwner, new byte[1]), "to a read-only region");

    // An alias gives the client's own keys.
    Registration secret =
        Registration.of(other.client(), owner.memory(PAGE_BYTES), Registration.EXPORTED);
    long unkeyed =
        Import.page(rig, client, new RawLoopback(rig, client).uuid(), secret.rspZaddr()).reqAddr();
    assertRefused(
        rig,
        client,
        new Command().putImmediate(unkeyed, new byte[1]),
        "with another process's keys");
  }

  private static void assertRefused(Rig rig, Client client, Command write, String how) {
    try (XdmQueue queue = new XdmQueue(client.raw(), new Request.XqAlloc(2, 0))) {
      queue.submit(write);
      check(
          RawQueue.await(rig, queue, write).status() != Status.SUCCESS,
          "With rkeys on, a write %s succeeded",
          how);
    }
  }
}
