package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EEXIST;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENOSPC;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Registration.EXPORTED;
import static org.zhpetest.suites.internal.Registration.ZMMU_ONLY;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/** The responder ZMMU's entries: a region's own, and the ZMMU_ONLY one that regions share. */
@Tag("memory")
@ZhpeSuite("memory")
final class ResponderSuite {

  /** What libzhpeq's ZMMU_ONLY entry spans. */
  static final long USER_SPACE_BYTES = 1L << 47;

  private static final long AFFORDABLE_ENTRIES = 1024;
  private static final String INVALID_ENTRY =
      "Does a read through an invalid responder entry complete with an error?";

  @ZhpeTest(
      id = "responder-grid",
      rule =
          "A region takes the smallest page that holds its length, rounded up to a power of two and"
              + " doubled if unaligned, or else the largest.",
      sourced = "zhpe_zmmu.c zmmu_pg_page_size")
  void grid(@Sweep Grids.Shape shape, Rig rig, Client client) {
    Grids.Span span = shape.in(Grids.responder(rig));

    Registration entry = Registration.of(client, span.address(), span.length(), ZMMU_ONLY);

    span.assertPlacedAt(entry.rspZaddr(), entry.pgPs());
    assertThatAddress("rsp_zaddr", entry.rspZaddr())
        .isGreaterThanOrEqualTo(Grids.LOWEST_HIDDEN_ADDRESS);
  }

  @ZhpeTest(
      id = "responder-address",
      rule = "Each INDIVIDUAL region gets a page of its own, and keeps its offset in that page.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_pte_addr")
  void address(Rig rig, Client client) {
    long start = rig.memory(PAGE_BYTES).address();
    List<Long> pages = new ArrayList<>();

    for (long offset : List.of(0L, 1L, 0x242L, PAGE_BYTES - 1)) {
      Registration region = Registration.of(client, start + offset, 1, EXPORTED);
      new Grids.Span(region.local(rig), 1, Grids.responder(rig).smallest())
          .assertPlacedAt(region.rspZaddr(), region.pgPs());
      pages.add(region.rspZaddr() >>> region.pgPs());
    }
    assertThat(pages).as("page numbers").doesNotHaveDuplicates();
  }

  @ZhpeTest(
      id = "responder-unaligned",
      rule = "A region may start and end anywhere, and its address leads to its first byte.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = Need.LOOPBACK)
  void unaligned(Rig rig, Client client) {
    long offset = 0x1242;
    long length = Memory.HUGE_PAGE_BYTES - 0x5000;
    rig.requireLockedMemory(length);
    Memory memory = rig.memory(Memory.HUGE_PAGE_BYTES);
    RawLoopback loopback = new RawLoopback(rig, client);
    Registration region = Registration.of(client, memory.address() + offset, length, EXPORTED);

    long address = loopback.reach(region);

    loopback.assertLeadsTo(address, memory, offset);
    // Without an IOMMU, what follows the first page is not the test's.
    if (!rig.parameters().isSet("no_iommu")) {
      loopback.assertLeadsTo(address + length - 8, memory, offset + length - 8);
    }
    assertThat(client.call(region.free())).succeeded();
  }

  @ZhpeTest(
      id = "responder-after-duplicate",
      rule = "A refused duplicate gives its entry back and leaves the first region's alone.",
      sourced = "zhpe_memreg.c do_mr_reg",
      needs = Need.LOOPBACK)
  void afterDuplicate(Rig rig, Client client) {
    Memory page = rig.memory(PAGE_BYTES);
    RawLoopback loopback = new RawLoopback(rig, client);
    Registration first = Registration.of(client, page, EXPORTED);
    Registration probe = Registration.of(client, page, EXPORTED | Access.GET);
    client.ok(probe.free());

    assertThat(client.call(first.request())).hasStatus(EEXIST);

    Registration next = Registration.of(client, page, probe.access());
    assertThatAddress("the next free entry", next.rspZaddr()).isEqualTo(probe.rspZaddr());
    loopback.assertLeadsTo(loopback.reach(first), page, 0);
  }

  @ZhpeTest(
      id = "responder-exhausted",
      rule = "A full responder grid gives ENOSPC, and takes a region again for each one freed.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range")
  void exhausted(Rig rig, Client client) {
    long entries = Grids.responder(rig).smallest().entries();
    String need = "a responder grid of at most " + AFFORDABLE_ENTRIES + " small pages";
    rig.require(entries <= AFFORDABLE_ENTRIES, need);
    rig.requireLockedMemory((entries + 1) * PAGE_BYTES);
    long start = rig.memory(PAGE_BYTES).address();
    List<Registration> regions = new ArrayList<>();
    for (long i = 0; i < entries; i++) {
      regions.add(Registration.of(client, start + i, 1, EXPORTED));
    }
    Request.MrReg oneMore = new Request.MrReg(start, 2, EXPORTED);

    assertThat(client.call(oneMore)).hasStatus(ENOSPC);
    assertThat(client.call(new Request.MrReg(start, 2, Access.LOCAL))).succeeded();

    client.ok(regions.get(regions.size() / 2).free());
    assertThat(client.call(oneMore)).succeeded();
    assertThat(client.call(new Request.MrReg(start, 3, EXPORTED))).hasStatus(ENOSPC);
  }

  @ZhpeTest(
      id = "responder-whole-grid",
      rule =
          "A region may take a whole grid but no more, and MR_FREE and close give all of it back.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range")
  void wholeGrid(Rig rig, Client client) {
    long bytes = Grids.responder(rig).largest().bytes();

    assertThat(client.call(new Request.MrReg(0, bytes + 1, ZMMU_ONLY))).hasStatus(ENOSPC);
    assertThat(client.call(new Request.MrReg(1, bytes, ZMMU_ONLY))).hasStatus(ENOSPC);
    client.ok(Registration.of(client, 0, bytes, ZMMU_ONLY).free());
    assertThat(client.call(new Request.MrReg(0, bytes, ZMMU_ONLY))).succeeded();

    client.close();
    assertThat(new Client(rig).call(new Request.MrReg(0, bytes, ZMMU_ONLY))).succeeded();
  }

  @ZhpeTest(
      id = "responder-largest-page",
      rule = "An entry may fill a page of 256 TiB, although its window field then holds 0.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void largestPage(Rig rig, Client client) {
    long pageBytes = 2 * USER_SPACE_BYTES;
    rig.require(
        Grids.responder(rig).largest().pageBytes() == pageBytes, "a 256T grid in rsp_page_grid");
    Memory page = rig.memory(PAGE_BYTES);
    RawLoopback loopback = new RawLoopback(rig, client);

    Registration.of(client, 0, pageBytes, ZMMU_ONLY);

    loopback.assertLeadsTo(loopback.reach(Registration.of(client, page, Access.REMOTE)), page, 0);
  }

  @ZhpeTest(
      id = "responder-gone-after-free",
      rule = "A freed region can no longer be reached.",
      inferred = INVALID_ENTRY,
      needs = Need.LOOPBACK)
  void goneAfterFree(Rig rig) {
    Exporter process = Exporter.in(rig);
    long address = process.reachItself().reqAddr();

    process.client().ok(process.region().free());

    RawQueue.assertUnreachable(rig, process.client(), address);
  }

  @ZhpeTest(
      id = "responder-gone-after-close",
      rule = "A region can no longer be reached once its owner has closed the device.",
      inferred = INVALID_ENTRY,
      needs = Need.LOOPBACK)
  void goneAfterClose(Rig rig) {
    Exporter process = Exporter.in(rig);
    process.reachItself();

    process.client().close();

    Client next = new Client(rig);
    RawQueue.assertUnreachable(rig, next, new RawLoopback(rig, next).reach(process.region()));
  }

  @ZhpeTest(
      id = "zmmu-only-access",
      rule = "ZMMU_ONLY gives EINVAL unless the access is remote and not local.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void zmmuOnlyAccess(Client client) {
    for (long bits = 0; bits <= (Access.LOCAL | Access.REMOTE); bits++) {
      long access = bits | Access.ZMMU_ONLY;
      if (bits != 0 && (bits & Access.LOCAL) == 0) {
        client.ok(Registration.of(client, 0, PAGE_BYTES, access).free());
      } else {
        assertThat(client.call(new Request.MrReg(0, PAGE_BYTES, access))).hasStatus(EINVAL);
      }
    }
  }

  @ZhpeTest(
      id = "zmmu-only-pins-nothing",
      rule = "A ZMMU_ONLY entry needs no memory behind it and counts against no limit.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void zmmuOnlyPinsNothing(Rig rig, Client client) {
    Memory page = rig.memory(PAGE_BYTES);
    rig.limitLockedMemory(2 * PAGE_BYTES);

    assertThat(client.call(new Request.MrReg(0, USER_SPACE_BYTES, ZMMU_ONLY))).succeeded();
    assertThat(client.call(new Request.MrReg(page.address(), PAGE_BYTES, Access.LOCAL)))
        .succeeded();
  }

  @ZhpeTest(
      id = "zmmu-only-single",
      rule = "A second ZMMU_ONLY entry gives EEXIST until the first is freed.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void zmmuOnlySingle(Client client) {
    Registration first = Registration.of(client, 0, PAGE_BYTES, ZMMU_ONLY);
    Request.MrReg second = new Request.MrReg(8 * PAGE_BYTES, 2 * PAGE_BYTES, ZMMU_ONLY);

    assertThat(client.call(second)).hasStatus(EEXIST);
    assertThat(client.call(first.free())).succeeded();
    assertThat(client.call(second)).succeeded();
  }

  @ZhpeTest(
      id = "zmmu-only-regions",
      rule =
          "A remote region without INDIVIDUAL is an offset into the ZMMU_ONLY entry, while there is"
              + " one.",
      sourced = "zhpe_memreg.c umem_rsp_zaddr")
  void zmmuOnlyRegions(Rig rig, Client client) {
    Memory memory = rig.memory(4 * PAGE_BYTES);
    Registration entry = Registration.of(client, memory, ZMMU_ONLY);

    Registration inside = Registration.of(client, memory.address() + 0x1242, 100, Access.REMOTE);
    Registration apart = Registration.of(client, inside.vaddr(), 100, EXPORTED);

    assertThatAddress("rsp_zaddr", inside.rspZaddr()).isEqualTo(entry.rspZaddr() + 0x1242);
    assertThat(inside.pgPs()).as("pg_ps of a region without an entry").isZero();
    assertThatAddress("rsp_zaddr with INDIVIDUAL", apart.rspZaddr())
        .isNotEqualTo(inside.rspZaddr());
    Request.MrFree wrong = new Request.MrFree(inside.vaddr(), 100, Access.REMOTE, entry.rspZaddr());
    assertThat(client.call(wrong)).hasStatus(ENOENT);
    assertThat(client.call(inside.free())).succeeded();
    assertThat(client.call(entry.free())).succeeded();
    assertThat(client.call(inside.request())).hasStatus(ENOENT);
  }

  // Without an IOMMU the bridge would take the entry's virtual addresses for physical ones.
  @ZhpeTest(
      id = "zmmu-only-transfer",
      rule =
          "Regions are read and written through the ZMMU_ONLY entry, and freeing one leaves the"
              + " others.",
      sourced = "zhpe_memreg.c umem_free_zmmu",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void zmmuOnlyTransfer(Rig rig, Client client) {
    Memory first = rig.memory(2 * PAGE_BYTES);
    Memory second = rig.memory(PAGE_BYTES);
    RawLoopback loopback = new RawLoopback(rig, client);
    Registration.of(client, 0, USER_SPACE_BYTES, ZMMU_ONLY);
    Registration freed = Registration.of(client, first.address() + 0x1242, 100, Access.REMOTE);
    Registration kept = Registration.of(client, second, Access.REMOTE);

    loopback.assertLeadsTo(loopback.reach(freed), first, 0x1242);
    client.ok(freed.free());
    loopback.assertLeadsTo(loopback.reach(kept) + PAGE_BYTES - 8, second, PAGE_BYTES - 8);
  }
}
