package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EEXIST;
import static org.zhpetest.api.os.Errno.EFAULT;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENOMEM;
import static org.zhpetest.api.os.Errno.EPERM;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.Release;

/** The limit on locked memory. */
@Tag("memory")
@ZhpeSuite("memory")
final class LockedMemorySuite {
  private static final long LIMIT_PAGES = 16;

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

  private static Request.MrReg pages(long vaddr, long count) {
    return new Request.MrReg(vaddr, count * PAGE_BYTES, Access.LOCAL);
  }
}
