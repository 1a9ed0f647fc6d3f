package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENODEV;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENOSPC;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Import.CPU_VISIBLE;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Area;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/**
 * The addresses and mmap offsets of CPU-visible imports. Only those with memory behind them are
 * mapped, since a CPU may load from any mapping unasked.
 */
@Tag("memory")
@ZhpeSuite("memory")
final class CpuVisibleImportSuite {
  private static final long WINDOW_END = 13312L << 30;

  @ZhpeTest(
      id = "window-grid",
      rule = "A CPU-visible import takes its page from a CPU-visible grid, inside the window.",
      sourced = "zhpe_zmmu.c zmmu_pg_page_size",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void grid(@Sweep Grids.Shape shape, Rig rig, Client client) {
    Grids.Span span = shape.in(Grids.requester(rig, true));

    Uuid fam = MadeUp.importedFam(client);

    Import window = Import.of(rig, client, fam, span.address(), span.length(), CPU_VISIBLE);

    span.assertPlacedAt(window.reqAddr(), window.pgPs());
    assertThatAddress("req_addr", window.reqAddr()).isBetween(0L, WINDOW_END - span.length());
    assertThat(client.call(window.free())).succeeded();
  }

  @ZhpeTest(
      id = "window-offsets",
      rule = "Each CPU-visible import gets an mmap offset of its own, and RMR_FREE gives it back.",
      sourced = "zhpe_memreg.c rmr_zmap_alloc",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void offsets(Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import first = Import.of(rig, client, fam, 0, 3 * PAGE_BYTES, CPU_VISIBLE);
    Import second = Import.of(rig, client, fam, 4 * PAGE_BYTES, PAGE_BYTES, CPU_VISIBLE);

    assertThatAddress("the first offset", first.offset())
        .isEqualTo(client.init().globalSharedOffset() + 2 * PAGE_BYTES);
    assertThatAddress("the second offset", second.offset())
        .isEqualTo(first.offset() + 4 * PAGE_BYTES);

    client.ok(first.free());
    Import third = Import.of(rig, client, fam, 8 * PAGE_BYTES, PAGE_BYTES, CPU_VISIBLE);
    assertThatAddress("the offset after RMR_FREE", third.offset()).isEqualTo(first.offset());
  }

  @ZhpeTest(
      id = "window-offset-hole",
      rule = "A hole among the mmap offsets takes a mapping that is at least a page shorter.",
      sourced = "zhpe_core.c _zmap_alloc",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void offsetHole(@Sweep({2, 3}) long pages, Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import freed = Import.of(rig, client, fam, 0, PAGE_BYTES, CPU_VISIBLE);
    Import kept = Import.of(rig, client, fam, PAGE_BYTES, PAGE_BYTES, CPU_VISIBLE);
    // With the unused page on each side, that leaves a hole of three.
    client.ok(freed.free());

    Import next = Import.of(rig, client, fam, 4 * PAGE_BYTES, pages * PAGE_BYTES, CPU_VISIBLE);

    assertThatAddress("the offset", next.offset())
        .isEqualTo(pages < 3 ? freed.offset() : kept.offset() + 2 * PAGE_BYTES);
  }

  @ZhpeTest(
      id = "window-beside-hidden",
      rule = "One address can be imported both CPU-visible and not, and each is freed alone.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void besideHidden(Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import hidden = Import.of(rig, client, fam, 0, PAGE_BYTES, Access.REMOTE);
    Import window = Import.of(rig, client, fam, 0, PAGE_BYTES, CPU_VISIBLE);

    assertThatAddress("req_addr", window.reqAddr()).isNotEqualTo(hidden.reqAddr());
    assertThat(client.call(hidden.free())).succeeded();
    assertThat(client.call(window.free())).succeeded();
  }

  @ZhpeTest(
      id = "window-mmap",
      rule = "A CPU-visible import can be mapped whole and shared, until it is freed.",
      sourced = "zhpe_memreg.c rmr_free",
      needs = {Need.LOOPBACK, Need.LOAD_STORE})
  void mmap(Rig rig, Client client) {
    Import window = ownPage(rig, client);
    DeviceFile file = client.file();

    assertFailsWith(ENOENT, () -> file.mmap(window.offset(), 2 * PAGE_BYTES));
    Set<MapFlag> unshared = Set.of(MapFlag.PRIVATE);
    assertFailsWith(
        EINVAL, () -> file.mmap(window.offset(), PAGE_BYTES, Protection.READ_WRITE, unshared));
    file.mmap(window.offset(), PAGE_BYTES).close();

    client.ok(window.free());
    assertFailsWith(ENOENT, () -> file.mmap(window.offset(), PAGE_BYTES));
  }

  @ZhpeTest(
      id = "window-mmap-forbidden",
      rule =
          "On wildcat, mapping an import fails with ENODEV unless only slices 2 and 3 are there or"
              + " allow_mmap is set.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = {Need.LOOPBACK, Need.CPU_VISIBLE_IMPORTS})
  void mmapForbidden(Rig rig, Client client) {
    boolean allowed = rig.parameters().isSet("allow_mmap") || rig.slices().equals(List.of(2, 3));
    rig.require(
        isWildcat(rig) && !allowed, "allow_mmap=0 on a wildcat with more than slices 2 and 3");
    Import window = ownPage(rig, client);

    assertFailsWith(ENODEV, () -> client.file().mmap(window.offset(), PAGE_BYTES));
  }

  /** The other window tests take ENODEV for a missing need, so this one holds the driver to it. */
  @ZhpeTest(
      id = "window-with-slink",
      rule = "A CPU-visible import succeeds on any bridge but a wildcat that lacks slice 2 or 3.",
      sourced = "zhpe_core.c probe_setup_slices",
      needs = Need.CPU_VISIBLE_GRID)
  void withSlink(Rig rig, Client client) {
    rig.require(hasSlink(rig), "a wildcat with slices 2 and 3");
    Uuid fam = MadeUp.importedFam(client);

    Reply<Response.RmrImport> window =
        client.call(new Request.RmrImport(fam, 0, PAGE_BYTES, CPU_VISIBLE));

    assertThat(window)
        .as("if the S-link is off on purpose, list this test as a known failure")
        .succeeded();
    client.ok(new Request.RmrFree(fam, 0, PAGE_BYTES, CPU_VISIBLE, window.body().reqAddr()));
  }

  @ZhpeTest(
      id = "window-without-slink",
      rule =
          "On a wildcat that lacks slice 2 or 3, a CPU-visible import gives ENODEV and takes no"
              + " entry.",
      sourced = "zhpe_memreg.c rmr_zmap_alloc",
      needs = Need.CPU_VISIBLE_GRID)
  void withoutSlink(Rig rig, Client client) {
    rig.require(!hasSlink(rig), "a wildcat that lacks slice 2 or 3");
    Uuid fam = MadeUp.importedFam(client);

    // Only the largest grid can be filled by one import.
    Grids.Grid largest = Grids.requester(rig, true).largest();
    long page = largest.pageBytes();
    long grid = largest.bytes();
    for (int attempt = 0; attempt < 2; attempt++) {
      assertFailsWith(ENODEV, () -> Import.of(rig, client, fam, 0, page, CPU_VISIBLE));
    }
    // Entries that the refusals had kept would make this ENOSPC.
    assertFailsWith(ENODEV, () -> Import.of(rig, client, fam, grid, grid, CPU_VISIBLE));
  }

  @ZhpeTest(
      id = "window-without-grid",
      rule = "With no CPU-visible grid, a CPU-visible import gives ENOSPC.",
      sourced = "zhpe_zmmu.c zmmu_pg_page_size",
      needs = Need.EXPENDABLE_KERNEL)
  void withoutGrid(Rig rig, Client client) {
    rig.require(!rig.has(Need.CPU_VISIBLE_GRID), "a req_page_grid without a SIZE*COUNT grid");
    Uuid fam = MadeUp.importedFam(client);

    assertFailsWith(ENOSPC, () -> Import.of(rig, client, fam, 0, PAGE_BYTES, CPU_VISIBLE));
  }

  @ZhpeTest(
      id = "window-odd-length",
      rule = "A CPU-visible import that is not whole pages leaves later allocations mappable.",
      sourced = "zhpe_core.c _zmap_alloc",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void oddLength(Rig rig, Client client) {
    Import.of(rig, client, MadeUp.importedFam(client), 0, 100, CPU_VISIBLE);

    for (Area area : QueueKind.XDM.allocate(client, 0).areas()) {
      boolean aligned = area.offset() % PAGE_BYTES == 0;
      Checks.check(aligned, "A queue's offset, %#x, is not at a page boundary", area.offset());
      area.map(client);
    }
  }

  @ZhpeTest(
      id = "window-twice",
      rule = "Repeating a CPU-visible import gives the same mmap offset.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_IMPORT",
      needs = {Need.CPU_VISIBLE_IMPORTS, Need.EXPENDABLE_KERNEL})
  void twice(Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import first = Import.of(rig, client, fam, 0, PAGE_BYTES, CPU_VISIBLE);

    Import second = Import.of(rig, client, fam, 0, PAGE_BYTES, CPU_VISIBLE);

    assertThatAddress("mmap offset", second.offset()).isEqualTo(first.offset());
  }

  @ZhpeTest(
      id = "window-left-to-close",
      rule = "Close frees a CPU-visible import that is still outstanding.",
      sourced = "zhpe_core.c zhpe_release",
      needs = {Need.CPU_VISIBLE_IMPORTS, Need.EXPENDABLE_KERNEL})
  void leftToClose(Rig rig, Client client) {
    long page = Grids.requester(rig, true).smallest().pageBytes();
    Uuid fam = MadeUp.importedFam(client);
    long address = client.ok(new Request.RmrImport(fam, 0, PAGE_BYTES, CPU_VISIBLE)).reqAddr();

    client.close();

    Client next = new Client(rig);
    Import again = Import.of(rig, next, MadeUp.importedFam(next), page, PAGE_BYTES, CPU_VISIBLE);
    assertThatAddress("req_addr of the next import", again.reqAddr()).isEqualTo(address);
  }

  private static boolean isWildcat(Rig rig) {
    return rig.parameters().text("platform").equals("wildcat");
  }

  private static boolean hasSlink(Rig rig) {
    return !isWildcat(rig) || rig.slices().containsAll(List.of(2, 3));
  }

  private static Import ownPage(Rig rig, Client client) {
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), EXPORTED);
    Uuid alias = new RawLoopback(rig, client).uuid();
    return Import.of(rig, client, alias, region.rspZaddr(), PAGE_BYTES, CPU_VISIBLE);
  }
}
