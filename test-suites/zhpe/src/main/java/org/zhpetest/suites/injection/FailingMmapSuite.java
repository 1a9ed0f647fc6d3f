package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/** Failed steps of mmap, for each kind of mapping. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingMmapSuite {
  /** What one page table maps. */
  private static final long TABLE_BYTES = Memory.HUGE_PAGE_BYTES;

  /** A ring of two pages. */
  private static final int RING_ENTRIES = 128;

  /** What the driver maps that is not an import. */
  enum Area {
    TRIGGERED_COUNTERS,
    HANDLED_COUNTERS,
    XDM_REGISTERS,
    XDM_RING,
    RDM_REGISTERS,
    RDM_RING;

    QueueKind.Area in(Client client) {
      Response.Init init = client.init();
      return switch (this) {
        case TRIGGERED_COUNTERS ->
            new QueueKind.Area(init.globalSharedOffset(), init.globalSharedSize());
        case HANDLED_COUNTERS ->
            new QueueKind.Area(init.localSharedOffset(), init.localSharedSize());
        case XDM_REGISTERS -> QueueKind.XDM.allocate(client, 0).areas().get(0);
        case RDM_REGISTERS -> QueueKind.RDM.allocate(client, 0).areas().get(0);
        case XDM_RING -> ringOf(QueueKind.XDM, client);
        case RDM_RING -> ringOf(QueueKind.RDM, client);
      };
    }

    private static QueueKind.Area ringOf(QueueKind kind, Client client) {
      return kind.describe(client.ok(kind.request(RING_ENTRIES, 0))).rings().get(0);
    }
  }

  @ZhpeTest(
      id = "mmap",
      rule =
          "An mmap that lacks memory fails, and can be made again. One that succeeds has its"
              + " pages.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = EXPENDABLE_KERNEL)
  void mmap(@Sweep Area of, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Client client = new Client(child.rig());
    QueueKind.Area area = of.in(client);
    Set<Protection> protection =
        of == Area.TRIGGERED_COUNTERS ? Protection.READ_ONLY : Protection.READ_WRITE;
    boolean isInserted = of == Area.HANDLED_COUNTERS && canBePinned(client, area);
    long address = lastPageOfATable(child.rig()) + (isInserted ? PAGE_BYTES : 0);
    sweep.run(
        Steps.ALL,
        call -> {
          try (Memory mapping = map(call, child, client, area, protection, address)) {
            switch (of) {
              case XDM_REGISTERS -> Register.XDM_STOP.assertHolds(mapping, 1);
              case RDM_REGISTERS -> Register.RDM_STOP.assertHolds(mapping, 1);
              case TRIGGERED_COUNTERS -> mapping.getInt(0);
              default -> checkSharesItsLastWord(rig, client, area, mapping);
            }
          }
        });
  }

  /** What remap_pfn_range has mapped cannot. */
  private static boolean canBePinned(Client client, QueueKind.Area area) {
    try (Memory page = area.map(client)) {
      Reply<Response.MrReg> reply = client.call(new Request.MrReg(page.address(), 1, Access.LOCAL));
      if (reply.status().isOk()) {
        client.ok(new Request.MrFree(page.address(), 1, Access.LOCAL, reply.body().rspZaddr()));
      }
      return reply.status().isOk();
    }
  }

  private static void checkSharesItsLastWord(
      Rig rig, Client client, QueueKind.Area area, Memory mapping) {
    long word = rig.random().nextLong();
    long last = area.size() - Long.BYTES;
    mapping.putLong(last, word);
    try (Memory other = area.map(client)) {
      assertThat(other.getLong(last)).as("a word, through a second mapping").isEqualTo(word);
    }
  }

  @ZhpeTest(
      id = "mmap-window",
      rule = "An mmap of an import that lacks memory fails, and can be made again.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = {LOOPBACK, Need.LOAD_STORE, EXPENDABLE_KERNEL})
  void window(@Sweep boolean uncached, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Client client = new Client(child.rig());
    Memory page = child.rig().memory(PAGE_BYTES);
    long zaddr = Registration.of(client, page, Registration.EXPORTED).rspZaddr();
    long access = Import.CPU_VISIBLE | (uncached ? Access.REQ_CPU_UC : 0);
    Uuid owner = new RawLoopback(child.rig(), client).uuid();
    Import imported = Import.of(child.rig(), client, owner, zaddr, PAGE_BYTES, access);
    QueueKind.Area area = new QueueKind.Area(imported.offset(), PAGE_BYTES);
    long address = lastPageOfATable(child.rig());
    sweep.run(
        Steps.ALL,
        call -> {
          try (Memory window = map(call, child, client, area, Protection.READ_WRITE, address)) {
            long word = rig.random().nextLong();
            page.putLong(0, word);
            window.invalidate(0, Long.BYTES);
            assertThat(window.getLong(0)).as("a word, through the window").isEqualTo(word);
          }
        });
  }

  /**
   * A free page that has its page table, before one that has none. Linux 6.1 itself gives a WARNING
   * if remap_pfn_range cannot get the table of a mapping's first page. So only a ring's second page
   * lacks one, and counters that the driver inserts as pages.
   */
  private static long lastPageOfATable(Rig process) {
    long table;
    try (Memory room = process.memory(0, 4 * TABLE_BYTES, Set.of(), Set.of(MapFlag.PRIVATE))) {
      table = (room.address() & -TABLE_BYTES) + TABLE_BYTES;
    }
    Set<MapFlag> flags = Set.of(MapFlag.PRIVATE, MapFlag.FIXED, MapFlag.POPULATE);
    process.memory(table, PAGE_BYTES, Protection.READ_WRITE, flags);
    return table + TABLE_BYTES - PAGE_BYTES;
  }

  private static Memory map(
      FailingCall call,
      Child child,
      Client client,
      QueueKind.Area area,
      Set<Protection> protection,
      long address) {
    child.useAddress(DeviceCall.MMAP, address);
    // remap_pfn_range gives the one, and many drivers make the other of its failure.
    Memory mapping =
        call.orFailsWith(Errno.EINVAL)
            .orFailsWith(Errno.EAGAIN)
            .make(
                child,
                DeviceCall.MMAP,
                () ->
                    client
                        .file()
                        .mmap(area.offset(), area.size(), protection, Set.of(MapFlag.SHARED)));
    check(!child.rig().loadFaults(mapping), "An mmap succeeded, but its first page is not there");
    return mapping;
  }
}
