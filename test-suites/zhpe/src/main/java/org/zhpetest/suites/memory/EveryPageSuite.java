package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/** What the driver does for each page of a region, however long that is. */
@Tag("memory")
@ZhpeSuite("memory")
final class EveryPageSuite {
  /** The driver pins 512 pages at a time. */
  private static final long LONG_REGION_PAGES = 1026;

  private static final int WRITTEN_PAGES = 3;

  /** The one access bit that lets the bridge write a region. */
  enum Writer {
    GET,
    PUT_REMOTE
  }

  /** How a region goes. */
  enum Going {
    FREE,
    CLOSE,
    EXIT
  }

  @ZhpeTest(
      id = "pin-long-with-hole",
      rule =
          "A long region gives EFAULT if any one page is missing. That counts against no limit, and"
              + " with the page it is pinned whole.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void hole(@Sweep({511, 512, LONG_REGION_PAGES - 1}) long page, Rig rig, Client client) {
    long start = Addresses.vacant(rig);
    long length = LONG_REGION_PAGES * PAGE_BYTES;
    long hole = start + page * PAGE_BYTES;
    Addresses.memoryAt(rig, start, hole - start);
    // It goes on for a page behind the region.
    Addresses.memoryAt(rig, hole + PAGE_BYTES, start + length - hole);
    rig.limitLockedMemory(length + PAGE_BYTES);
    Request.MrReg onePage = new Request.MrReg(start, 1, Access.LOCAL);

    assertThat(client.call(new Request.MrReg(start, length, Access.LOCAL))).hasStatus(Errno.EFAULT);

    Addresses.pageAt(rig, hole);
    Registration whole = Registration.of(client, start, length, Access.LOCAL);
    assertThat(client.call(onePage)).hasStatus(Errno.ENOMEM);
    client.ok(whole.free());
    assertThatAddress("physaddr of the long region", whole.physaddr())
        .isEqualTo(client.ok(onePage).physaddr());
  }

  @ZhpeTest(
      id = "pin-written",
      rule =
          "What the bridge wrote to each page stays when its region goes, whichever access allowed"
              + " it. On vm, each page is seen to be marked dirty.",
      sourced = "zhpe_memreg.c _zhpe_umem_release",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void written(@Sweep Writer access, @Sweep Going by, Child child) {
    Rig rig = child.rig();
    Exporter process = Exporter.in(rig);
    RawLoopback loopback = new RawLoopback(rig, process.client());
    Bytes payload = rig.payload(Long.BYTES);
    payload.copyTo(process.page(), 0);
    // Untouched, so that nothing but the driver makes it dirty.
    Memory target = rig.memory(WRITTEN_PAGES * PAGE_BYTES);
    boolean local = access == Writer.GET;
    Registration region =
        Registration.of(
            process.client(), target, local ? Access.GET : Access.PUT_REMOTE | Access.INDIVIDUAL);
    long remote = loopback.reach(local ? process.region() : region);
    for (long at = 0; at < target.length(); at += PAGE_BYTES) {
      Command write =
          local
              ? new Command().get(remote, target.address() + at, Long.BYTES)
              : new Command().putImmediate(remote + at, payload.toArray());
      RawQueue.run(rig, process.client(), write);
    }

    if (by == Going.FREE) {
      process.client().ok(region.free());
    } else if (by == Going.CLOSE) {
      process.client().close();
    }

    for (long at = 0; at < target.length(); at += PAGE_BYTES) {
      assertThat(Bytes.of(target)).holds(at, payload);
    }
    child.end(Child.End.EXIT);
  }
}
