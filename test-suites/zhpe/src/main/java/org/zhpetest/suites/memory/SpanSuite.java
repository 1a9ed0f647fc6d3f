package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.SliceProbe;

/** Regions and imports that take more than one ZMMU entry, or share one. */
@Tag("memory")
@ZhpeSuite("memory")
final class SpanSuite {
  private static final long LARGEST_AFFORDABLE_PAGE = 1L << 40;
  private static final int WINDOWS = 8;
  private static final int ROUNDS = 5;

  @ZhpeTest(
      id = "span-two-entries",
      rule =
          "A region and an import across a ZMMU page's end are exact to the byte at both ends, and"
              + " both entries go when they are freed.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write and zmmu_req_pte_write",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS})
  void twoEntries(@Sweep boolean pinned, Rig rig, Client client) {
    long page =
        Math.max(
            Grids.responder(rig).smallest().pageBytes(),
            Grids.requester(rig, false).smallest().pageBytes());
    Memory memory = aroundBorder(rig, page);
    long first = 0xe01;
    long last = 3 * PAGE_BYTES + 0x1fe;
    long access = pinned ? Registration.EXPORTED : Registration.ZMMU_ONLY;
    Registration region =
        Registration.of(client, memory.address() + first, last + 1 - first, access);
    Uuid alias = new RawLoopback(rig, client).uuid();
    Import imported = Import.of(rig, client, alias, region.rspZaddr(), region.len(), Access.REMOTE);
    SliceProbe probe = new SliceProbe(rig, client);
    long start = imported.reqAddr() - first;
    List<Long> sides = List.of(PAGE_BYTES, 2 * PAGE_BYTES);

    for (long at : List.of(first, 2 * PAGE_BYTES - 1, last)) {
      probe.assertLeadsTo(start + at, memory, at);
    }
    sides.forEach(at -> probe.assertLinesLeadTo(start + at, memory, at));
    probe.assertUnreachable(start + first - 1);
    probe.assertUnreachable(start + last + 1);

    client.ok(imported.free());
    sides.forEach(at -> probe.assertLinesUnreachable(start + at));

    long again = client.ok(region.importFrom(alias)).reqAddr() - first;
    client.ok(region.free());
    sides.forEach(at -> probe.assertLinesUnreachable(again + at));
  }

  @ZhpeTest(
      id = "span-window",
      rule =
          "A window across a requester page's end leads to the right memory on both sides, and so"
              + " does the next window.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.LOAD_STORE})
  void window(Rig rig, Client client) {
    Grids.Grid grid = Grids.requester(rig, true).smallest();
    rig.require(grid.entries() >= 3, "three CPU-visible requester entries");
    Uuid alias = new RawLoopback(rig, client).uuid();
    List<Memory> memories = List.of(aroundBorder(rig, grid.pageBytes()), rig.memory(PAGE_BYTES));
    List<Memory> windows = new ArrayList<>();
    for (Memory memory : memories) {
      long address = Registration.of(client, memory, Registration.EXPORTED).rspZaddr();
      Import imported = Import.of(rig, client, alias, address, memory.length(), Import.CPU_VISIBLE);
      windows.add(rig.own(client.file().mmap(imported.offset(), memory.length())));
    }

    for (int i = 0; i < windows.size(); i++) {
      Bytes payload = rig.payload(memories.get(i).length());
      payload.copyTo(windows.get(i), 0);
      windows.get(i).commit(0, payload.length());

      assertThat(Bytes.of(memories.get(i))).hasSameBytesAs(payload);
    }
  }

  @ZhpeTest(
      id = "import-shared-entry",
      rule =
          "Two processes that import one address get the same page size, and each keeps its import"
              + " when the other frees its own.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc",
      needs = Need.LOOPBACK)
  void sharedEntry(@Sweep boolean firstFrees, Rig rig, Child child) {
    Exporter owner = Exporter.in(rig);
    Exporter other = Exporter.in(child.rig());
    Import first = owner.reachItself();
    Import second = other.reach(owner);
    assertThat(second.pgPs()).as("pg_ps of the second import").isEqualTo(first.pgPs());
    Exporter leaver = firstFrees ? owner : other;
    Exporter stayer = firstFrees ? other : owner;
    Import kept = firstFrees ? second : first;

    leaver.client().ok((firstFrees ? first : second).free());

    stayer.assertReaches(kept, owner);
    stayer.client().ok(kept.free());
    RawQueue.assertUnreachable(rig, owner.client(), kept.reqAddr());
  }

  @ZhpeTest(
      id = "import-many",
      rule =
          "Imports that differ in address or length are separate, and the last of a UUID's keeps it"
              + " busy.",
      sourced = "zhpe_memreg.c rmr_insert")
  void many(Rig rig, Client client) {
    Grids grids = Grids.requester(rig, false);
    rig.require(
        grids.bySize().size() > 1
            && grids.smallest().entries() >= 16
            && grids.largest().entries() >= 16,
        "two requester grids of 16 entries");
    Uuid fam = MadeUp.importedFam(client);
    List<Request.RmrImport> wanted = new ArrayList<>();
    // Lengths of one grid would share an entry, which 12797ec gets wrong.
    for (long length : List.of(PAGE_BYTES, grids.largest().pageBytes() / 2)) {
      for (long address : List.of(0L, 1L, 1L << 31, 1L << 32, 1L << 33, 1L << 63, 3L << 62)) {
        wanted.add(new Request.RmrImport(fam, address, length, Access.REMOTE));
      }
    }
    Random order = new Random(rig.random().nextLong());
    Collections.shuffle(wanted, order);
    List<Import> imports = new ArrayList<>();
    wanted.forEach(
        each ->
            imports.add(Import.of(rig, client, fam, each.rspZaddr(), each.len(), each.access())));

    assertThat(imports).extracting(Import::reqAddr).doesNotHaveDuplicates();
    Collections.shuffle(imports, order);
    for (Import imported : imports) {
      assertThat(client.call(new Request.UuidFree(fam))).hasStatus(Errno.EBUSY);
      assertThat(client.call(imported.free())).succeeded();
      assertThat(client.call(imported.free())).hasStatus(Errno.ENOENT);
    }
  }

  @ZhpeTest(
      id = "zmmu-only-empty",
      rule = "A ZMMU_ONLY entry of no bytes, granted or not, keeps nobody from registering.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range",
      needs = Need.EXPENDABLE_KERNEL)
  void emptyEntry(Rig rig, Child child, Client client) {
    rig.require(DriverModule.canBeUnloaded(rig), "a real driver in a guest (--target vm)");
    client.call(new Request.MrReg(0, 0, Registration.ZMMU_ONLY));

    Request.MrReg next =
        new Request.MrReg(
            child.rig().memory(PAGE_BYTES).address(), PAGE_BYTES, Registration.EXPORTED);
    assertThat(new Client(child.rig()).call(next)).succeeded();
  }

  @ZhpeTest(
      id = "window-free-on-every-processor",
      rule = "Freeing a window's last import has every processor write its caches back.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_free",
      needs = {Need.LOOPBACK, Need.LOAD_STORE})
  void freeOnEveryProcessor(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    int others = process.crossCalls().size() - 1;
    rig.require(others > 0, "a guest with two processors");
    rig.require(
        Grids.requester(rig, true).smallest().entries() >= WINDOWS,
        WINDOWS + " CPU-visible requester entries");
    Uuid alias = new RawLoopback(rig, client).uuid();
    List<Registration> regions =
        Stream.generate(
                () -> Registration.of(client, rig.memory(PAGE_BYTES), Registration.EXPORTED))
            .limit(WINDOWS)
            .toList();
    List<Long> calls = new ArrayList<>();

    for (int round = 0; round < ROUNDS; round++) {
      List<Import> imports = new ArrayList<>();
      for (Registration region : regions) {
        Import imported =
            Import.of(rig, client, alias, region.rspZaddr(), PAGE_BYTES, Import.CPU_VISIBLE);
        imports.add(imported);
        try (Memory window = client.file().mmap(imported.offset(), PAGE_BYTES)) {
          window.putLong(0, round);
        }
      }
      long before = sum(process.crossCalls());
      imports.forEach(imported -> client.ok(imported.free()));
      calls.add(sum(process.crossCalls()) - before);
    }

    // A guest has no caches, so only the calls show. The kernel makes a few of its own, and an idle
    // processor may take one without an interrupt.
    rig.step("calls between processors during each " + WINDOWS + " frees: " + calls);
    check(
        calls.stream().filter(count -> count < (WINDOWS - 1L) * others).count() <= 1,
        "RMR_FREE of a window that was written ran nothing on the other processors");
  }

  private static long sum(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }

  /** Four pages that are present, with the end of a ZMMU page of this size in their middle. */
  private static Memory aroundBorder(Rig rig, long pageBytes) {
    rig.require(pageBytes <= LARGEST_AFFORDABLE_PAGE, "a ZMMU page of at most 1 TiB");
    long border = Addresses.vacant(rig) & -pageBytes;
    Memory memory = Addresses.memoryAt(rig, border - 2 * PAGE_BYTES, 4 * PAGE_BYTES);
    rig.background(memory.length()).copyTo(memory, 0);
    return memory;
  }
}
