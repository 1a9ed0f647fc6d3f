package org.zhpetest.suites.loading;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.SliceProbe;

/** Page grids other than the usual ones, whose few and small pages can be used up. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class GridSuite {
  private static final int SMALLEST_SHIFT = 12;
  private static final int LARGEST_SHIFT = 48;

  /** None of these is a grid, and no other grid has one of their sizes. */
  private static final String MALFORMED = "junk,24K:4,2K:4,512T:4,16K,32K:,128K:4x,256K:1M,";

  private static final int ENTRIES = 24;
  private static final long ENTRY_BYTES = 2 * PAGE_BYTES;
  private static final int LONGEST_RUN = 5;
  private static final int STEPS = 60;

  /** How far a region's ends lie within its first and last entries. */
  private static final long INSET = 0x123;

  @ZhpeTest(
      id = "module-many-grids",
      rule =
          "Up to 16 grids of any page size carry data, to a ZMMU's last entry. One that is"
              + " malformed, repeated, or too large for the entries or the window is skipped.",
      sourced = "zhpe_core.c parse_page_grid_opt",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.CPU_VISIBLE_IMPORTS, Need.QUEUES_SURVIVE_ERRORS})
  void manyGrids(Rig rig) {
    DriverModule module = new DriverModule(rig);
    List<Integer> responder =
        List.of(12, 30, 13, 21, 47, 16, 40, 19, 24, 27, 33, 36, 43, 45, 26, 48);
    List<Integer> requester = List.of(21, 12, 47, 13, 30, 40, 24, 34, 44, 26, 48);
    long requesterEntries = entries(rig, 128 << 10);
    module.unloadAfterOtherTests();
    module.load(
        // The debugging output of a load is tried on the way.
        "debug=0xffff",
        "rsp_page_grid=" + MALFORMED + "1M*4," + grids(responder, entries(rig, 64 << 10)) + ",4M:1",
        "req_page_grid="
            + MALFORMED
            + "4K*4,2M*4,2M*9,1T*14,512K:"
            + requesterEntries
            + ","
            + grids(requester, requesterEntries - 12).replaceFirst(",", ",64K*4,"));
    new RealProcess(rig).setParameter("debug", "0");
    Client client = rig.own(new Client(rig));
    Uuid alias = new RawLoopback(rig, client).uuid();
    SliceProbe probe = new SliceProbe(rig, client);
    Memory page = Addresses.pageAt(rig, Addresses.vacant(rig));

    for (int shift = SMALLEST_SHIFT; shift <= LARGEST_SHIFT; shift++) {
      long start = page.address() & -(1L << shift);
      Registration entry = Registration.of(client, start, 1L << shift, Registration.ZMMU_ONLY);
      assertThat(entry.pgPs())
          .as("pg_ps of a region of 2^%d bytes", shift)
          .isEqualTo(choice(responder, shift));
      Import imported = Import.page(rig, client, alias, entry.rspZaddr() + page.address() - start);
      probe.assertLeadsTo(imported.reqAddr(), page, 0);
      client.ok(imported.free());
      client.ok(entry.free());
    }
    long target =
        Registration.of(client, 0, 1L << LARGEST_SHIFT, Registration.ZMMU_ONLY).rspZaddr()
            + page.address();
    for (boolean visible : List.of(false, true)) {
      // The last CPU-visible import takes two pages.
      for (int shift = SMALLEST_SHIFT; shift <= (visible ? 22 : LARGEST_SHIFT); shift++) {
        long start = target & -(1L << shift);
        Import imported =
            Import.of(
                rig,
                client,
                alias,
                start,
                1L << shift,
                visible ? Import.CPU_VISIBLE : Access.REMOTE);
        assertThat(imported.pgPs())
            .as("pg_ps of an import of 2^%d bytes", shift)
            .isEqualTo(choice(visible ? List.of(12, 16, 21) : requester, shift));
        probe.assertLeadsTo(imported.reqAddr() + target - start, page, 0);
        client.ok(imported.free());
      }
    }
  }

  /** Grids that take exactly so many entries: the last has one, and the one before it the bulk. */
  private static String grids(List<Integer> shifts, long entries) {
    StringJoiner text = new StringJoiner(",");
    int bulk = shifts.size() - 2;
    for (int i = 0; i < shifts.size(); i++) {
      long count = i < bulk ? 2 : i == bulk ? entries - 2L * bulk - 1 : 1;
      text.add((1L << shifts.get(i)) + ":" + count);
    }
    return text.toString();
  }

  private static long entries(Rig rig, long usually) {
    return rig.parameters().text("platform").equals("pfslice") ? 1024 : usually;
  }

  /** The smallest page that is large enough, or else the largest. */
  private static int choice(List<Integer> shifts, int wanted) {
    return shifts.stream()
        .filter(shift -> shift >= wanted)
        .min(Integer::compare)
        .orElse(Collections.max(shifts));
  }

  @ZhpeTest(
      id = "module-small-grids",
      rule =
          "Regions and imports of many entries fill any gap that is long enough, ENOSPC comes only"
              + " when there is none, and no two share an entry.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range",
      needs = {Need.LOOPBACK, Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS})
  void smallGrids(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.unloadAfterOtherTests();
    // The grid of 1 GiB pages finds too few entries left.
    module.load(
        "rsp_page_grid=4K:3,1G:" + entries(rig, 64 << 10) + ",8K:" + ENTRIES,
        "req_page_grid=4K:5,8K:" + ENTRIES);
    Client client = rig.own(new Client(rig));
    Tenants tenants = new Tenants(rig, client);

    for (int step = 0; step < STEPS; step++) {
      int gap = tenants.responder.longestGap();
      Request.MrReg tooLong = new Request.MrReg(0, (gap + 1) * ENTRY_BYTES, Registration.ZMMU_ONLY);
      assertThat(client.call(tooLong)).hasStatus(Errno.ENOSPC);
      // 12797ec uses freed memory when an import finds no room.
      int room = Math.min(gap, tenants.requester.longestGap());
      if (room == 0 || (room < LONGEST_RUN && rig.random().nextInt(3) == 0)) {
        tenants.removeOne();
      } else {
        tenants.add(Math.min(room, rig.random().nextInt(1, LONGEST_RUN + 1)));
      }
    }
    tenants.all.forEach(tenants::assertReached);
  }

  /** The entries of one grid that the driver has given out, going by its addresses. */
  private record Taken(String zmmu, long base, BitSet entries) {
    int longestGap() {
      int longest = 0;
      for (int entry = 0, run = 0; entry < ENTRIES; entry++) {
        run = entries.get(entry) ? 0 : run + 1;
        longest = Math.max(longest, run);
      }
      return longest;
    }

    void take(long address, int count) {
      long first = Math.floorDiv(address - base, ENTRY_BYTES);
      check(
          first >= 0
              && first + count <= ENTRIES
              && entries.get((int) first, (int) first + count).isEmpty(),
          "The driver gave out %s entries that are in use or beyond their grid\n"
              + "  %d from entry %d, while these are in use: %s",
          zmmu,
          count,
          first,
          entries);
      entries.set((int) first, (int) first + count);
    }

    void giveBack(long address, int count) {
      int first = (int) ((address - base) / ENTRY_BYTES);
      entries.clear(first, first + count);
    }
  }

  private record Tenant(Memory memory, int entries, Registration region, Import imported) {
    /** The requester address of an offset in its memory. */
    long at(long offset) {
      return imported.reqAddr() - INSET + offset;
    }
  }

  /** Regions that are each imported whole. */
  private static final class Tenants {
    final List<Tenant> all = new ArrayList<>();
    final Taken responder;
    final Taken requester;
    private final Rig rig;
    private final Client client;
    private final Uuid alias;
    private final SliceProbe probe;
    private long vacant;

    Tenants(Rig rig, Client client) {
      this.rig = rig;
      this.client = client;
      alias = new RawLoopback(rig, client).uuid();
      probe = new SliceProbe(rig, client);
      vacant = Addresses.vacant(rig);
      Registration whole =
          Registration.of(client, 0, ENTRIES * ENTRY_BYTES, Registration.ZMMU_ONLY);
      Import imported = Import.of(rig, client, alias, whole.rspZaddr(), whole.len(), Access.REMOTE);
      client.ok(imported.free());
      client.ok(whole.free());
      responder = new Taken("responder", whole.rspZaddr(), new BitSet());
      requester = new Taken("requester", imported.reqAddr(), new BitSet());
    }

    void add(int entries) {
      Memory memory = Addresses.memoryAt(rig, vacant, entries * ENTRY_BYTES);
      vacant += memory.length();
      Registration region =
          Registration.of(
              client, memory.address() + INSET, memory.length() - 2 * INSET, Registration.EXPORTED);
      responder.take(region.rspZaddr(), entries);
      Import imported =
          Import.of(rig, client, alias, region.rspZaddr(), region.len(), Access.REMOTE);
      requester.take(imported.reqAddr(), entries);
      Tenant tenant = new Tenant(memory, entries, region, imported);
      all.add(tenant);
      assertReached(tenant);
    }

    void assertReached(Tenant tenant) {
      long end = tenant.memory.length() - INSET;
      for (long at = 0; at < end; at += ENTRY_BYTES) {
        for (long edge : List.of(Math.max(at, INSET), Math.min(at + ENTRY_BYTES, end) - 1)) {
          probe.assertLeadsTo(tenant.at(edge), tenant.memory, edge);
        }
      }
      probe.assertUnreachable(tenant.at(INSET - 1));
      probe.assertUnreachable(tenant.at(end));
    }

    /** Either end of the translation goes first, so that each is seen to go whole. */
    void removeOne() {
      Tenant tenant = all.remove(rig.random().nextInt(all.size()));
      boolean regionFirst = rig.random().nextBoolean();
      client.ok(regionFirst ? tenant.region.free() : tenant.imported.free());
      for (long at = PAGE_BYTES; at < tenant.memory.length(); at += ENTRY_BYTES) {
        probe.assertLinesUnreachable(tenant.at(at));
      }
      client.ok(regionFirst ? tenant.imported.free() : tenant.region.free());
      responder.giveBack(tenant.region.rspZaddr(), tenant.entries);
      requester.giveBack(tenant.imported.reqAddr(), tenant.entries);
    }
  }
}
