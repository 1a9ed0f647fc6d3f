package org.zhpetest.suites.protocol;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.EPERM;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.QueueKind.Area;

/** What can be mapped, and how. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class MmapSuite {
  private static final Set<MapFlag> SHARED = Set.of(MapFlag.SHARED);
  private static final Set<MapFlag> PRIVATE = Set.of(MapFlag.PRIVATE);

  /** Rings of four pages, so that a part of one is still whole pages. */
  private static final int ENTRIES = 256;

  /** Each kind of thing that the driver maps in a way of its own. */
  enum Mapped {
    HANDLED,
    TRIGGERED,
    REGISTERS,
    RING;

    Area of(Client client) {
      Response.Init init = client.init();
      return switch (this) {
        case HANDLED -> new Area(init.localSharedOffset(), init.localSharedSize());
        case TRIGGERED -> new Area(init.globalSharedOffset(), init.globalSharedSize());
        case REGISTERS -> queue(client, QueueKind.XDM, ENTRIES).areas().get(0);
        case RING -> queue(client, QueueKind.XDM, ENTRIES).areas().get(1);
      };
    }
  }

  @ZhpeTest(
      id = "mmap-exact",
      rule = "A mapping whose offset and length are not exactly an allocation's fails with ENOENT.",
      sourced = "zhpe_core.c zhpe_mmap")
  void exact(@Sweep Mapped what, Client client) {
    Area area = what.of(client);
    DeviceFile file = client.file();

    assertFailsWith(ENOENT, () -> file.mmap(area.offset(), area.size() + PAGE_BYTES));
    assertFailsWith(ENOENT, () -> file.mmap(area.offset() + PAGE_BYTES, area.size()));
    if (area.size() > PAGE_BYTES) {
      assertFailsWith(ENOENT, () -> file.mmap(area.offset(), PAGE_BYTES));
      assertFailsWith(
          ENOENT, () -> file.mmap(area.offset() + PAGE_BYTES, area.size() - PAGE_BYTES));
    }
    area.map(client);
  }

  @ZhpeTest(
      id = "mmap-shared-only",
      rule = "A private or executable mapping fails with EINVAL, once its offset has been found.",
      sourced = "zhpe_core.c zhpe_mmap")
  void sharedOnly(@Sweep Mapped what, Client client) {
    Area area = what.of(client);
    DeviceFile file = client.file();

    long offset = area.offset();
    long size = area.size();

    assertFailsWith(EINVAL, () -> file.mmap(offset, size, Protection.READ_WRITE, PRIVATE));
    assertFailsWith(EINVAL, () -> file.mmap(offset, size, Protection.READ_ONLY, PRIVATE));
    assertFailsWith(ENOENT, () -> file.mmap(offset + size, size, Protection.READ_ONLY, PRIVATE));
    // Where /dev is mounted noexec, the kernel gives EPERM without asking the driver.
    Set<Protection> executable = Set.of(Protection.READ, Protection.EXEC);
    assertThatExceptionOfType(ErrnoException.class)
        .as("an executable mapping")
        .isThrownBy(() -> file.mmap(offset, size, executable, SHARED))
        .extracting(ErrnoException::errno)
        .isIn(EINVAL, EPERM);
  }

  @ZhpeTest(
      id = "mmap-freed-queue",
      rule = "The offsets of a freed queue give ENOENT, and those of other queues stay.",
      sourced = "zhpe_queue.c zhpe_req_XQFREE")
  void freedQueue(@Sweep QueueKind kind, Client client) {
    Allocated freed = kind.allocate(client, 0);
    Allocated kept = kind.allocate(client, 0);

    client.ok(freed.free());

    freed.areas().forEach(area -> assertFailsWith(ENOENT, () -> area.map(client)));
    kept.areas().forEach(area -> area.map(client));
  }

  @ZhpeTest(
      id = "mmap-earlier-open",
      rule = "Offsets do not outlive the open that they were given to.",
      sourced = "zhpe_core.c zhpe_release")
  void earlierOpen(Rig rig, Client client) {
    Allocated queue = QueueKind.XDM.allocate(client, 0);
    client.close();

    Client next = new Client(rig);

    queue.areas().forEach(area -> assertFailsWith(ENOENT, () -> area.map(next)));
  }

  @ZhpeTest(
      id = "mmap-offsets",
      rule = "An allocation takes the lowest offset that fits, a page after the one before it.",
      sourced = "zhpe_core.c _zmap_alloc")
  void offsets(Client client) {
    Allocated first = QueueKind.XDM.allocate(client, 0);
    Allocated second = queue(client, QueueKind.RDM, ENTRIES);
    List<Area> areas = new ArrayList<>(List.of(Mapped.TRIGGERED.of(client)));
    areas.addAll(first.areas());
    areas.addAll(second.areas());
    for (int i = 1; i < areas.size(); i++) {
      assertThatAddress("offset after " + areas.get(i - 1), areas.get(i).offset())
          .isEqualTo(after(areas.get(i - 1)));
    }

    client.ok(first.free());
    Allocated third = queue(client, QueueKind.RDM, 2 * ENTRIES);

    assertThatAddress("offset of registers that fit the hole", third.areas().get(0).offset())
        .isEqualTo(first.areas().get(0).offset());
    assertThatAddress("offset of a ring that does not", third.areas().get(1).offset())
        .isEqualTo(after(second.areas().get(1)));
  }

  @ZhpeTest(
      id = "mmap-twice",
      rule = "Two mappings of one ring show the same memory, and other rings do not.",
      sourced = "zhpe_core.c zhpe_dma_mmap")
  void twice(Rig rig, Client client) {
    List<Area> areas = queue(client, QueueKind.XDM, ENTRIES).areas();
    Area commands = areas.get(1);
    Bytes payload = rig.payload(commands.size());

    payload.copyTo(commands.map(client), 0);

    assertThat(Bytes.of(commands.map(client))).hasSameBytesAs(payload);
    areas.get(2).assertZeros(client);
  }

  @ZhpeTest(
      id = "shared-pages",
      rule = "INIT names two different pages of counters, and both may be asked for as writable.",
      sourced = "zhpe_core.c alloc_map_shared_data")
  void sharedPages(Client client) {
    Area handled = Mapped.HANDLED.of(client);
    Area triggered = Mapped.TRIGGERED.of(client);
    assertThat(List.of(handled.size(), triggered.size())).as("sizes").containsOnly(PAGE_BYTES);
    long beyondCounters = PAGE_BYTES - Long.BYTES;

    handled.map(client).putLong(beyondCounters, 1);

    assertThat(handled.map(client).getLong(beyondCounters)).as("handled page").isOne();
    assertThat(triggered.map(client).getLong(beyondCounters)).as("triggered page").isZero();
  }

  @ZhpeTest(
      id = "handled-page-fresh",
      rule = "The handled counters of each open start at 0.",
      sourced = "zhpe_core.c alloc_map_shared_data")
  void handledPageFresh(Rig rig) {
    for (int open = 0; open < 2; open++) {
      try (Client client = new Client(rig);
          Memory page = Mapped.HANDLED.of(client).map(client)) {
        assertThat(Bytes.of(page)).hasSameBytesAs(Bytes.of(new byte[(int) PAGE_BYTES]));
        rig.background(PAGE_BYTES).copyTo(page, 0);
      }
    }
  }

  @ZhpeTest(
      id = "triggered-page-read-only",
      rule = "A store to the triggered counters faults, even if they were asked for as writable.",
      sourced = "zhpe_core.c zhpe_mmap")
  void triggeredPageReadOnly(Rig rig, Client client) {
    boolean faults = rig.storeFaults(Mapped.TRIGGERED.of(client).map(client));
    Checks.check(faults, "A store to the triggered counters, which all processes share, succeeded");
  }

  private static Allocated queue(Client client, QueueKind kind, int entries) {
    return kind.describe(client.ok(kind.request(entries, 0)));
  }

  private static long after(Area area) {
    return area.offset() + area.size() + PAGE_BYTES;
  }
}
