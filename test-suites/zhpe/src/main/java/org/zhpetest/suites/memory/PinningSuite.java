package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EEXIST;
import static org.zhpetest.api.os.Errno.EFAULT;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENOMEM;
import static org.zhpetest.api.os.Errno.EPERM;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.core.process.TempFolder;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Area;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.Release;
import org.zhpetest.suites.internal.TransferOp;

/** Which memory can be pinned and how much of it, and its physical address. */
@Tag("memory")
@ZhpeSuite("memory")
final class PinningSuite {
  private static final long LIMIT_PAGES = 16;
  private static final long KERNEL_SPACE = 0xffff_8880_0000_0000L;

  /** Where writable memory comes from. */
  enum Source {
    PRIVATE,
    SHARED,
    HEAP,
    PRIVATE_FILE,
    SHARED_FILE
  }

  @ZhpeTest(
      id = "pin-source",
      rule = "Anonymous, heap and file memory can all be registered, read and written.",
      sourced = "zhpe_memreg.c zhpe_umem_get",
      needs = Need.LOOPBACK)
  void source(@Sweep Source from, Rig rig, Client client) throws IOException {
    Memory memory =
        switch (from) {
          case PRIVATE -> anonymous(rig, Protection.READ_WRITE, MapFlag.PRIVATE);
          case SHARED -> anonymous(rig, Protection.READ_WRITE, MapFlag.SHARED);
          case HEAP -> rig.allocate(() -> NativeMemory.allocate(100, 128));
          case PRIVATE_FILE -> file(rig, Protection.READ_WRITE, MapFlag.PRIVATE);
          case SHARED_FILE -> file(rig, Protection.READ_WRITE, MapFlag.SHARED);
        };
    RawLoopback loopback = new RawLoopback(rig, client);

    long address = loopback.reach(memory);

    loopback.assertLeadsTo(address + 40, memory, 40);
  }

  @ZhpeTest(
      id = "pin-huge-page",
      rule =
          "A region in a huge page has that page's offset in its physical address, and can be"
              + " reached.",
      sourced = "zhpe_memreg.c zhpe_umem_get",
      needs = {Need.LOOPBACK, Need.HUGE_PAGES})
  void hugePage(Rig rig, Client client) {
    long offset = 0x101242;
    long length = 3 * PAGE_BYTES;
    Memory memory = rig.memory(Memory.HUGE_PAGE_BYTES, MapFlag.HUGETLB);
    RawLoopback loopback = new RawLoopback(rig, client);

    Registration region = Registration.of(client, memory.address() + offset, length, EXPORTED);

    assertThatAddress("physaddr's offset", region.physaddr() % Memory.HUGE_PAGE_BYTES)
        .isEqualTo(offset);
    loopback.assertLeadsTo(loopback.reach(region) + length - 8, memory, offset + length - 8);
  }

  @ZhpeTest(
      id = "pin-read-only",
      rule =
          "Read-only private memory gives EFAULT exactly when the access lets the bridge write it.",
      recorded = "registration.txt read-only-memory-put")
  void readOnly(@Sweep boolean file, Rig rig, Client client) throws IOException {
    Set<Protection> readOnly = Protection.READ_ONLY;
    Memory memory =
        file ? file(rig, readOnly, MapFlag.PRIVATE) : anonymous(rig, readOnly, MapFlag.PRIVATE);

    for (long access = 0; access <= (Access.LOCAL | Access.REMOTE); access++) {
      boolean writes = (access & (Access.GET | Access.PUT_REMOTE)) != 0;
      Request.MrReg request =
          new Request.MrReg(memory.address(), PAGE_BYTES, access | Access.INDIVIDUAL);
      assertThat(client.call(request)).hasStatus(writes ? EFAULT : Errno.OK);
    }
  }

  @ZhpeTest(
      id = "pin-read-only-shared",
      rule = "A read-only shared mapping of a file gives EFAULT for any access.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void readOnlyShared(Rig rig, Client client) throws IOException {
    Memory memory = file(rig, Protection.READ_ONLY, MapFlag.SHARED);

    for (long access : List.of(Access.GET, Access.PUT, EXPORTED)) {
      assertThat(client.call(new Request.MrReg(memory.address(), PAGE_BYTES, access)))
          .hasStatus(EFAULT);
    }
  }

  @ZhpeTest(
      id = "pin-unmapped",
      rule = "Memory that is unmapped, inaccessible or the kernel's gives EFAULT.",
      recorded = "registration.txt range-unmapped")
  void unmapped(Rig rig, Client client) {
    long noAccess = anonymous(rig, Set.of(), MapFlag.PRIVATE).address();

    for (long vaddr : List.of(0L, Addresses.vacant(rig), noAccess, KERNEL_SPACE)) {
      // Without INDIVIDUAL, remote access would give ENOENT, but only after the pinning.
      for (long access : List.of(Access.LOCAL, EXPORTED, Access.REMOTE)) {
        assertThat(client.call(new Request.MrReg(vaddr, PAGE_BYTES, access))).hasStatus(EFAULT);
      }
    }
  }

  @ZhpeTest(
      id = "pin-partly-mapped",
      rule = "A region that reaches one byte into an unmapped page gives EFAULT.",
      recorded = "registration.txt range-past-the-end")
  void partlyMapped(Rig rig, Client client) {
    long page = Addresses.pageAt(rig, Addresses.vacant(rig) + PAGE_BYTES).address();

    assertThat(client.call(new Request.MrReg(page, PAGE_BYTES + 1, Access.LOCAL)))
        .hasStatus(EFAULT);
    assertThat(client.call(new Request.MrReg(page + 1, PAGE_BYTES, Access.LOCAL)))
        .hasStatus(EFAULT);
    assertThat(client.call(new Request.MrReg(page - 1, 2, Access.LOCAL))).hasStatus(EFAULT);
    assertThat(client.call(new Request.MrReg(page, PAGE_BYTES, Access.LOCAL))).succeeded();
  }

  @ZhpeTest(
      id = "pin-queue-memory",
      rule = "A queue's registers and rings give EFAULT.",
      recorded = "mmap.txt registering-a-ring")
  void queueMemory(Client client) {
    for (Area area : QueueKind.XDM.allocate(client, 0).areas()) {
      long vaddr = area.map(client).address();
      assertThat(client.call(new Request.MrReg(vaddr, area.size(), Access.LOCAL)))
          .hasStatus(EFAULT);
    }
  }

  @ZhpeTest(
      id = "physaddr",
      rule = "The physical address of a region is that of its first byte.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void physaddr(Rig rig, Client client) {
    long start = rig.memory(2 * PAGE_BYTES).address();
    long first = Registration.of(client, start, 2 * PAGE_BYTES, Access.LOCAL).physaddr();
    long second = Registration.of(client, start + PAGE_BYTES, 1, Access.LOCAL).physaddr();

    assertThatAddress("offset of an aligned region's physaddr", first % PAGE_BYTES).isZero();
    assertThatAddress("physaddr of the second page", second).isNotEqualTo(first);
    long last = Registration.of(client, start + PAGE_BYTES - 1, 2, Access.LOCAL).physaddr();
    assertThatAddress("physaddr of the first page's last byte", last)
        .isEqualTo(first + PAGE_BYTES - 1);
    long within = Registration.of(client, start + 0x1242, 1, EXPORTED).physaddr();
    assertThatAddress("physaddr within the second page", within).isEqualTo(second + 0x242);
  }

  @ZhpeTest(
      id = "physaddr-transfer",
      rule = "Without an IOMMU, PUT and GET take a region's physical address.",
      sourced = "zhpe_queue.c xdm_qcm_setup",
      needs = {Need.NO_IOMMU, Need.LOOPBACK})
  void physaddrTransfer(@Sweep TransferOp op, Rig rig, Client client) {
    long offset = 0x242;
    Bytes payload = rig.payload(1000);
    Memory local = rig.memory(PAGE_BYTES);
    Memory far = rig.memory(PAGE_BYTES);
    payload.copyTo(op == TransferOp.PUT ? local : far, offset);
    long vaddr = local.address() + offset;
    long physaddr = Registration.of(client, vaddr, payload.length(), Access.LOCAL).physaddr();
    long remote = new RawLoopback(rig, client).reach(far);

    RawQueue.run(rig, client, op.command(physaddr, remote + offset, payload.length()));

    assertThat(Bytes.of(local)).holds(offset, payload).hasSameBytesAs(Bytes.of(far));
  }

  @ZhpeTest(
      id = "limit",
      rule =
          "MR_REG gives ENOMEM unless all pinned pages and one more fit the limit on locked"
              + " memory.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void limit(Rig rig, Client client) {
    long start = rig.memory(LIMIT_PAGES * PAGE_BYTES).address();
    rig.limitLockedMemory(LIMIT_PAGES * PAGE_BYTES);

    assertThat(client.call(pages(start, LIMIT_PAGES))).hasStatus(ENOMEM);
    assertThat(client.call(pages(start + 1, LIMIT_PAGES - 1))).hasStatus(ENOMEM);
    assertThat(client.call(pages(start, LIMIT_PAGES - 2))).succeeded();
    // A page counts once for each region that it is in.
    assertThat(client.call(pages(start, 2))).hasStatus(ENOMEM);
    assertThat(client.call(pages(start, 1))).succeeded();
    assertThat(client.call(pages(start + PAGE_BYTES, 1))).hasStatus(ENOMEM);
  }

  @ZhpeTest(
      id = "limit-lifted",
      rule =
          "A process with CAP_IPC_LOCK, or with a higher limit, can pin more than Linux's usual 8"
              + " MiB.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void limitLifted(Rig rig, Client client) {
    long pages = 512;
    int regions = 5;
    rig.requireLockedMemory((regions * pages + 1) * PAGE_BYTES);
    long start = rig.memory(pages * PAGE_BYTES).address();
    for (int region = 0; region < regions; region++) {
      assertThat(client.call(pages(start, pages - region))).succeeded();
    }
  }

  @ZhpeTest(
      id = "limit-given-back",
      rule = "MR_FREE and close give pinned pages back.",
      sourced = "zhpe_memreg.c _zhpe_umem_release")
  void limitGivenBack(@Sweep Release by, Rig rig, Client client) {
    Memory memory = rig.memory((LIMIT_PAGES - 1) * PAGE_BYTES);
    rig.limitLockedMemory(LIMIT_PAGES * PAGE_BYTES);
    Registration region = Registration.of(client, memory, EXPORTED);
    assertThat(client.call(pages(memory.address(), 1))).hasStatus(ENOMEM);

    Client next = by.apply(rig, client, region.free());

    assertThat(next.call(pages(memory.address(), LIMIT_PAGES - 1))).succeeded();
  }

  @ZhpeTest(
      id = "limit-after-errors",
      rule = "A refused MR_REG leaves no page pinned.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void limitAfterErrors(Rig rig, Client client) {
    long start = rig.memory(LIMIT_PAGES * PAGE_BYTES).address();
    long lonePage = Addresses.pageAt(rig, Addresses.vacant(rig)).address();
    rig.limitLockedMemory(LIMIT_PAGES * PAGE_BYTES);
    client.ok(pages(start, 1));

    assertThat(client.call(pages(start, 1))).hasStatus(EEXIST);
    assertThat(client.call(pages(lonePage, 2))).hasStatus(EFAULT);
    assertThat(client.call(new Request.MrReg(start, PAGE_BYTES, Access.REMOTE))).hasStatus(ENOENT);

    assertThat(client.call(pages(start, LIMIT_PAGES - 2))).succeeded();
  }

  @ZhpeTest(
      id = "limit-zero",
      rule = "A process that may lock no memory gets EPERM, even for a ZMMU_ONLY entry.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void limitZero(Rig rig, Client client) {
    long page = rig.memory(PAGE_BYTES).address();
    rig.limitLockedMemory(0);

    assertThat(client.call(pages(page, 1))).hasStatus(EPERM);
    assertThat(client.call(new Request.MrReg(page, PAGE_BYTES, Registration.ZMMU_ONLY)))
        .hasStatus(EPERM);
    assertThat(client.call(new Request.MrReg(page, -1, Access.LOCAL))).hasStatus(EINVAL);
  }

  private static Memory anonymous(Rig rig, Set<Protection> protection, MapFlag sharing) {
    return rig.allocate(() -> NativeMemory.map(0, PAGE_BYTES, protection, Set.of(sharing)));
  }

  private static Memory file(Rig rig, Set<Protection> protection, MapFlag sharing)
      throws IOException {
    try (TempFolder folder = TempFolder.create("page")) {
      Path path = Files.write(folder.path().resolve("page"), new byte[(int) PAGE_BYTES]);
      return rig.allocate(
          () -> NativeMemory.mapFile(path, 0, PAGE_BYTES, protection, Set.of(sharing)));
    }
  }

  private static Request.MrReg pages(long vaddr, long count) {
    return new Request.MrReg(vaddr, count * PAGE_BYTES, Access.LOCAL);
  }
}
