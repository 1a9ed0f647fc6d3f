package org.zhpetest.suites.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.core.target.PciControls.Flaw;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Asker;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/** Bridges of other shapes than the run's own, which a whole wildcat can pass for. */
@Tag("bridge")
@ZhpeSuite("bridge")
final class OtherBridgeSuite {
  private static final long SUBNET_VALID = 0x80;
  private static final int COMPONENT_IDS = 1 << 12;
  private static final int LINE_BYTES = 64;

  @ZhpeTest(
      id = "two-slices",
      rule =
          "A wildcat with only slices 2 and 3 does everything on those, takes its GCID from"
              + " genz_gcid, and allows windows without allow_mmap.",
      sourced = "zhpe_core.c autodetect_platform and probe_setup_slices",
      needs = {
        Need.LOOPBACK,
        Need.IOMMU,
        Need.LOAD_STORE,
        Need.QUEUES_SURVIVE_ERRORS,
        Need.EXPENDABLE_KERNEL
      })
  void twoSlices(Rig rig) {
    List<Integer> slices = List.of(2, 3);
    ModelledBridge bridge = withOnly(rig, slices);
    CsrSettings csrs = CsrSettings.scrambled(rig, bridge.pci(), false, slices);
    long gcid = rig.parameters().number("genz_gcid");

    bridge.module().load("req_page_grid=default", "allow_mmap=N", "genz_gcid=" + gcid);

    csrs.assertFollowParameters();
    assertThat(Host.linux().parameters().values())
        .containsEntry("platform", "wildcat")
        .containsEntry("req_page_grid", "128M*104K,1G:8K,128T:16K");
    new Asker(rig, 2).assertAnswered();
    try (Client client = new Client(rig)) {
      assertThat(client.gcid()).as("the GCID").isEqualTo(gcid);
      assertHasOnly(rig, client, slices);
      assertMovesData(rig, client);
      // The close waits for snapshots.
      Registration.of(client, rig.memory(PAGE_BYTES), Registration.EXPORTED);
    }
    bridge.pci().refuseBindings(3);
    assertFailsWith(Errno.ENOMEM, () -> rig.host().open());
    assertThat(bridge.pci().boundPasids()).as("the PASIDs that are bound").isEmpty();
  }

  @ZhpeTest(
      id = "pfslice",
      rule =
          "A lone slice that states no size for its S-link is a pfslice, with CSRs and page grids"
              + " of its own. A subnet that is not marked as valid is no part of the GCID.",
      sourced = "zhpe_core.c autodetect_platform and csr_get_gcid",
      needs = {
        Need.LOOPBACK,
        Need.IOMMU,
        Need.LOAD_STORE,
        Need.QUEUES_SURVIVE_ERRORS,
        Need.EXPENDABLE_KERNEL
      })
  void pfslice(Rig rig) {
    List<Integer> slices = List.of(0);
    ModelledBridge bridge = withOnly(rig, slices);
    PciControls pci = bridge.pci();
    bridge.setFlaws(0, Set.of(Flaw.NO_SLINK_SIZE));
    CsrSettings csrs = CsrSettings.scrambled(rig, pci, true, slices);
    String[] grids = {"req_page_grid=default", "rsp_page_grid=default"};

    bridge.module().load(grids);

    csrs.assertFollowParameters();
    assertThat(Host.linux().parameters().values())
        .containsEntry("platform", "pfslice")
        .containsEntry("req_page_grid", "1G*800,1G:16,128T:128")
        .containsEntry("rsp_page_grid", "1G:896,128T:128");
    new Asker(rig).assertAnswered();
    try (Client client = new Client(rig)) {
      assertHasOnly(rig, client, slices);
      assertMovesData(rig, client);
    }

    bridge.module().unload();
    long subnet = pci.csr(FlawedBridgeSuite.SUBNET_CSR);
    rig.<AutoCloseable>own(() -> pci.setCsr(FlawedBridgeSuite.SUBNET_CSR, subnet));
    pci.setCsr(FlawedBridgeSuite.SUBNET_CSR, 0xffff);
    pci.setCsr(
        FlawedBridgeSuite.COMPONENT_CSR, pci.csr(FlawedBridgeSuite.COMPONENT_CSR) & ~SUBNET_VALID);
    bridge.module().load(grids);
    assertThatAddress("genz_gcid", Host.linux().parameters().number("genz_gcid"))
        .isEqualTo(rig.parameters().number("genz_gcid") % COMPONENT_IDS);
  }

  private static ModelledBridge withOnly(Rig rig, List<Integer> slices) {
    ModelledBridge bridge =
        FlawedBridgeSuite.unloaded(rig, ProgrammingSuite.withHpesParameters(rig));
    rig.slices().stream()
        .filter(slice -> !slices.contains(slice))
        .forEach(slice -> bridge.setFlaws(slice, Set.of(Flaw.ABSENT)));
    return bridge;
  }

  private static void assertHasOnly(Rig rig, Client client, List<Integer> slices) {
    Response.Attributes limits = client.init().attr();
    int queues = slices.size() * Hardware.QUEUES_PER_SLICE;
    assertThat(List.of(limits.numSlices(), limits.maxTxQueues(), limits.maxRxQueues()))
        .as("the numbers of slices and queues")
        .containsExactly(slices.size(), queues, queues);
    for (int slice = 0; slice < Hardware.SLICES; slice++) {
      Errno expected = slices.contains(slice) ? Errno.OK : Errno.ENOENT;
      Reply<Response.RqAlloc> specific =
          client.call(new Request.RqAllocSpecific(2, 200 * Hardware.SLICES + slice));
      assertThat(specific).hasStatus(expected);
      if (expected.isOk()) {
        int vector = specific.body().info().irqVector();
        assertThat(vector / Hardware.VECTORS_PER_SLICE).as("the vector's slice").isEqualTo(slice);
        rig.host().openPoll(vector).close();
      }
      for (QueueKind kind : QueueKind.values()) {
        assertThat(client.call(kind.request(2, QueueKind.demand(slice)))).hasStatus(expected);
        QueueKind.Allocated hinted = kind.allocate(client, 1 << slice);
        assertThat(hinted.slice()).as("the slice for a hint at %d", slice).isIn(slices);
        try (Memory registers = hinted.mapRegisters(client)) {
          assertThat(Bytes.of(new RealProcess(rig).peek(registers.address(), Long.BYTES)))
              .hasSameBytesAs(Bytes.littleEndian(registers.getLongVolatile(0), Long.BYTES));
        }
      }
    }
  }

  /** By commands and through a window. Its import has the driver look for its own queue. */
  private static void assertMovesData(Rig rig, Client client) {
    Memory page = rig.memory(PAGE_BYTES);
    RawLoopback loopback = new RawLoopback(rig, client);
    Registration region = Registration.of(client, page, Registration.EXPORTED);
    long remote = loopback.reach(region);
    Response.RmrImport answer =
        client.ok(
            new Request.RmrImport(
                loopback.uuid(), region.rspZaddr(), PAGE_BYTES, Import.CPU_VISIBLE));
    try (Memory window = client.file().mmap(answer.offset(), PAGE_BYTES)) {
      // The slices take turns at lines.
      for (long at : List.of(0, LINE_BYTES)) {
        loopback.assertLeadsTo(remote + at, page, at);
        assertThat(window.getLong(at)).as("a word, through the window").isEqualTo(page.getLong(at));
      }
    } finally {
      // 12797ec corrupts the kernel's heap if close finds a CPU-visible import.
      client.ok(
          new Request.RmrFree(
              loopback.uuid(),
              region.rspZaddr(),
              PAGE_BYTES,
              Import.CPU_VISIBLE,
              answer.reqAddr()));
    }
    client.ok(region.free());
    RawQueue.assertUnreachable(rig, client, remote);
    RawQueue.assertUnreachable(rig, client, remote + LINE_BYTES);
  }
}
