package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.SliceProbe;

/** Which regions an unmap overlaps, and how far a lock-down reaches. */
@Tag("memory")
@ZhpeSuite("memory")
final class OverlapReachSuite {
  private static final String SEARCH = "zhpe_memreg.c umem_range_search_and_unmap";
  private static final Request.Feature CHECKING =
      new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING);
  private static final int PAGES = 12;

  /** A region that is registered with a counter, by its offsets in a row of pages. */
  private record Counted(long start, long end) {
    boolean touches(long page) {
      return start < (page + 1) * PAGE_BYTES && page * PAGE_BYTES < end;
    }
  }

  @ZhpeTest(
      id = "overlap-among-many",
      rule =
          "Each unmap marks exactly those regions that have a byte in its range, wherever the"
              + " ZMMU_ONLY entry lies among them.",
      sourced = SEARCH)
  void amongMany(Rig rig) {
    BooleanSupplier signalled = rig.trapOverlapSignal();
    Client client = new Client(rig);
    long start = Addresses.vacant(rig);
    List<Memory> pages =
        LongStream.range(0, PAGES)
            .mapToObj(page -> Addresses.pageAt(rig, start + page * PAGE_BYTES))
            .toList();
    Memory counters = rig.memory(PAGE_BYTES);
    List<Counted> regions = new ArrayList<>();
    for (long at = PAGE_BYTES; at < (PAGES - 2) * PAGE_BYTES; at += 3 * PAGE_BYTES) {
      regions.add(new Counted(at, at + PAGE_BYTES));
      regions.add(new Counted(at - 1, at + PAGE_BYTES + 1));
      regions.add(new Counted(at + 1, at + 3 * PAGE_BYTES));
    }
    Random order = new Random(rig.random().nextLong());
    Collections.shuffle(regions, order);
    for (int i = 0; i < regions.size(); i++) {
      Counted region = regions.get(i);
      client.ok(
          new Request.MrRegExt(
              start + region.start,
              region.end - region.start,
              Access.LOCAL,
              counters.address() + (long) i * Long.BYTES));
    }
    // Lower than all, so that it comes early in any walk.
    Registration.of(client, start, PAGES * PAGE_BYTES, Registration.ZMMU_ONLY);
    client.ok(CHECKING);
    List<Integer> turns = new ArrayList<>(IntStream.range(0, PAGES).boxed().toList());
    Collections.shuffle(turns, order);

    for (int page : turns) {
      pages.get(page).close();

      for (int i = 0; i < regions.size(); i++) {
        assertThat(counters.getLongVolatile((long) i * Long.BYTES))
            .as("the counter of %s after the unmap of page %d", regions.get(i), page)
            .isEqualTo(regions.get(i).touches(page) ? 1 : 0);
        counters.putLongVolatile((long) i * Long.BYTES, 0);
      }
    }
    check(!signalled.getAsBoolean(), "The overlap signal came for idle regions");
  }

  @ZhpeTest(
      id = "overlap-stops-every-slice",
      rule =
          "A lock-down stops the process's command queues on every slice, and no other process's."
              + " It signals once.",
      sourced = "zhpe_queue.c zhpe_stop_owned_xdm_queues")
  void stopsEverySlice(Rig rig, Child child) {
    BooleanSupplier signalled = rig.trapOverlapSignal();
    Client client = new Client(rig);
    Client bystander = new Client(child.rig());
    long start = Addresses.vacant(rig);
    List<Memory> pages =
        List.of(Addresses.pageAt(rig, start), Addresses.pageAt(rig, start + PAGE_BYTES));
    pages.forEach(page -> Registration.of(client, page, Access.LOCAL));
    Registration.of(bystander, Addresses.pageAt(child.rig(), start), Access.LOCAL);
    List<Memory> ours = new ArrayList<>();
    List<Memory> theirs = new ArrayList<>();
    for (int slice : rig.slices()) {
      for (Client owner : List.of(client, client, bystander, client)) {
        Memory registers =
            QueueKind.XDM.allocate(owner, QueueKind.demand(slice)).mapRegisters(owner);
        (owner.equals(client) ? ours : theirs).add(registers);
      }
    }
    client.ok(CHECKING);
    bystander.ok(CHECKING);

    pages.get(0).close();

    assertThat(signalled.getAsBoolean())
        .as("the overlap signal came")
        .isEqualTo(rig.parameters().isSet("signal_mr_overlap"));
    ours.forEach(queue -> Register.XDM_MASTER_STOP.assertHolds(queue, 1));
    theirs.forEach(queue -> Register.XDM_MASTER_STOP.assertHolds(queue, 0));
    assertThat(bystander.call(CHECKING)).succeeded();
    pages.get(1).close();
    check(!signalled.getAsBoolean(), "A process that was locked down got the overlap signal again");
  }

  @ZhpeTest(
      id = "overlap-closes-every-entry",
      rule =
          "A lock-down closes the ZMMU_ONLY entry and each region's own on every slice, and leaves"
              + " other processes' open.",
      sourced = SEARCH,
      needs = {Need.LOOPBACK, Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS})
  void closesEveryEntry(Rig rig, Child child) {
    rig.trapOverlapSignal();
    Client client = new Client(rig);
    Exporter other = Exporter.in(child.rig());
    other.client().ok(new Request.UuidImport(client.init().uuid(), 0));
    SliceProbe probe = new SliceProbe(child.rig(), other.client());
    long start = Addresses.vacant(rig);
    Memory unmapped = Addresses.pageAt(rig, start + 2 * PAGE_BYTES);
    Registration.of(client, unmapped, Access.LOCAL);
    List<Long> addresses = new ArrayList<>();
    for (long page : List.of(0L, 1L, 3L, 4L, 5L)) {
      Memory memory = Addresses.pageAt(rig, start + page * PAGE_BYTES);
      Registration region =
          Registration.of(
              client, memory, page == 3 ? Registration.ZMMU_ONLY : Registration.EXPORTED);
      long address = other.client().ok(region.importFrom(client.init().uuid())).reqAddr();
      probe.assertLeadsTo(address, memory, 0);
      addresses.add(address);
    }
    long own = other.reachItself().reqAddr();
    client.ok(CHECKING);

    unmapped.close();

    addresses.forEach(probe::assertLinesUnreachable);
    probe.assertLinesLeadTo(own, other.page(), 0);
  }
}
