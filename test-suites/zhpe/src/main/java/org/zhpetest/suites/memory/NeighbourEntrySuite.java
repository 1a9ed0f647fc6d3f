package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Registration.EXPORTED;
import static org.zhpetest.suites.internal.Registration.ZMMU_ONLY;
import static org.zhpetest.suites.memory.ResponderSuite.USER_SPACE_BYTES;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/**
 * Where ZMMU entries and their grids end. A write of one entry too many shows only where the next
 * is in use.
 */
@Tag("memory")
@ZhpeSuite("memory")
final class NeighbourEntrySuite {

  @ZhpeTest(
      id = "entry-neighbours",
      rule = "Freeing and refilling a ZMMU entry leaves the entries on both sides of it alone.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = Need.LOOPBACK)
  void neighbours(Rig rig, Client client) {
    RawLoopback loopback = new RawLoopback(rig, client);
    List<Reached> row = Stream.generate(() -> Reached.of(rig, client, loopback)).limit(3).toList();

    client.ok(row.get(1).imported.free());
    client.ok(row.get(1).region.free());
    Reached between = Reached.of(rig, client, loopback);

    for (Reached each : List.of(row.get(0), between, row.get(2))) {
      loopback.assertLeadsTo(each.imported.reqAddr(), each.page, 0);
    }
  }

  @ZhpeTest(
      id = "entry-before-another",
      rule = "Filling a responder entry leaves the next one, of another process, alone.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void beforeAnother(Rig rig, Client client, Child child) {
    Grids.Grid grid = Grids.responder(rig).largest();
    Memory page = rig.memory(PAGE_BYTES);
    rig.require(
        grid.entries() > 1 && page.address() < grid.pageBytes(),
        "two responder pages that each span user space");
    Client other = new Client(child.rig());
    // The driver fills a gap only when nothing above it is free.
    Registration first = Registration.of(other, 0, grid.pageBytes(), ZMMU_ONLY);
    Registration.of(client, 0, grid.bytes() - grid.pageBytes(), ZMMU_ONLY);
    RawLoopback loopback = new RawLoopback(rig, client);
    long address = loopback.reach(Registration.of(client, page, Access.REMOTE));

    other.ok(first.free());
    Registration.of(other, 0, grid.pageBytes(), ZMMU_ONLY);

    loopback.assertLeadsTo(address, page, 0);
  }

  @ZhpeTest(
      id = "entry-ends-import",
      rule =
          "An import leads no further than its last requester page, although the region behind it"
              + " goes on.",
      inferred = "Does a read through an invalid requester entry complete with an error?",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void endsImport(Rig rig, Client client) {
    atEndOfImport(rig, client, end -> RawQueue.assertUnreachable(rig, client, end));
  }

  @ZhpeTest(
      id = "entry-ends-inside-read",
      rule = "A read that starts in an import's last requester page and ends beyond it fails.",
      inferred = "Does the bridge translate each requester page that one small read touches?",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void endsInsideRead(Rig rig, Client client) {
    atEndOfImport(rig, client, end -> RawQueue.assertUnreachable(rig, client, end - 1, 2));
  }

  // Two grids that overlapped would send one's accesses through the other's entries.
  @ZhpeTest(
      id = "grid-places",
      rule =
          "Each grid that the CPU does not see starts at the lowest aligned address from 256 TiB"
              + " that the grids named before it leave free.",
      sourced = "zhpe_zmmu.c zmmu_find_addr_range")
  void places(@Sweep boolean requester, Rig rig, Client client) {
    Uuid owner = MadeUp.importedFam(client);
    NavigableMap<Long, Long> endsByBase = new TreeMap<>();

    for (Grids.Grid grid : Grids.asNamed(rig, requester ? "req_page_grid" : "rsp_page_grid", ":")) {
      long base = Grids.LOWEST_HIDDEN_ADDRESS;
      for (Map.Entry<Long, Long> earlier : endsByBase.entrySet()) {
        if (base + grid.bytes() > earlier.getKey() && base < earlier.getValue()) {
          base = (earlier.getValue() + grid.pageBytes() - 1) & -grid.pageBytes();
        }
      }
      endsByBase.put(base, base + grid.bytes());

      long address;
      if (requester) {
        address = Import.of(rig, client, owner, 0, grid.pageBytes(), Access.REMOTE).reqAddr();
      } else {
        Registration page = Registration.of(client, 0, grid.pageBytes(), Registration.ZMMU_ONLY);
        client.ok(page.free());
        address = page.rspZaddr();
      }
      assertThatAddress("the first page of " + grid, address).isEqualTo(base);
    }
  }

  /** Gives the first address after an import, where the responder would allow both sides. */
  private static void atEndOfImport(Rig rig, Client client, LongConsumer check) {
    long pageBytes = Grids.requester(rig, false).smallest().pageBytes();
    rig.require(
        pageBytes <= 1L << 40 && pageBytes <= Grids.responder(rig).largest().pageBytes(),
        "a requester page of at most 1 TiB, and a responder page as large");
    long border = Addresses.vacant(rig) & -pageBytes;
    Memory before = Addresses.pageAt(rig, border - PAGE_BYTES);
    Memory after = Addresses.pageAt(rig, border);
    RawLoopback loopback = new RawLoopback(rig, client);
    Registration.of(client, 0, USER_SPACE_BYTES, ZMMU_ONLY);
    Registration beyond = Registration.of(client, after, Access.REMOTE);

    long end = loopback.reach(Registration.of(client, before, Access.REMOTE)) + PAGE_BYTES;

    loopback.assertLeadsTo(end - Long.BYTES, before, PAGE_BYTES - Long.BYTES);
    check.accept(end);
    loopback.assertLeadsTo(loopback.reach(beyond), after, 0);
  }

  private record Reached(Memory page, Registration region, Import imported) {
    static Reached of(Rig rig, Client client, RawLoopback loopback) {
      Memory page = rig.memory(PAGE_BYTES);
      Registration region = Registration.of(client, page, EXPORTED);
      return new Reached(
          page, region, Import.page(rig, client, loopback.uuid(), region.rspZaddr()));
    }
  }
}
