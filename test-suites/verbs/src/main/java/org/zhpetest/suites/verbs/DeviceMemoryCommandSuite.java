package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.DeviceMemoryDriver;
import org.zhpetest.rdma.adapter.DeviceMemoryDriver.Reading;
import org.zhpetest.rdma.adapter.DeviceMemoryTestbed;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.Context;
import org.zhpetest.rdma.verbs.DeviceMemoryCommands;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.ProtectionDomain;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.suites.infiniband.Infiniband;

/** The device-memory commands of libibverbs and the kernel's uverbs core, over our test driver. */
@Infiniband
@Tag("verbs")
@ZhpeSuite(value = "verbs", on = DeviceMemoryTestbed.class)
final class DeviceMemoryCommandSuite {
  private static final String ALLOCATE = "rdma-core cmd_dm.c ibv_cmd_alloc_dm";
  private static final String REGISTER = "rdma-core cmd_dm.c ibv_cmd_reg_dm_mr";
  private static final String CORE = "Linux uverbs_std_types_mr.c UVERBS_METHOD_DM_MR_REG";
  private static final long BYTES = 4096;
  private static final Set<Access> PLAIN = Set.of(Access.ZERO_BASED, Access.LOCAL_WRITE);

  static final List<Access> WRITING = RegionSuite.WRITING;

  /** A range that does not lie within {@link #BYTES}. */
  enum Outside {
    ONE_TOO_LONG(0, BYTES + 1),
    OVER_THE_END(BYTES - 1, 2),
    AFTER_THE_END(BYTES + 1, 0),
    WRAPPING(-8, 16);

    final long offset;
    final long length;

    Outside(long offset, long length) {
      this.offset = offset;
      this.length = length;
    }
  }

  private static DeviceMemoryCommands allocate(DeviceMemoryDriver driver) {
    return DeviceMemoryCommands.allocate(driver.context(), BYTES, 0);
  }

  private static void assertRegistrationInvalid(
      DeviceMemoryDriver driver, long offset, long length, Set<Access> access) {
    DeviceMemoryCommands memory = allocate(driver);
    ProtectionDomain pd = driver.context().allocatePd();

    assertFailsWith(Errno.EINVAL, () -> memory.register(pd, offset, length, access));

    assertThat(driver.read(Reading.REGIONS)).as("regions in the driver").isZero();
    assertThat(memory.tryDestroy()).as("freeing it afterwards").isEqualTo(Errno.OK);
  }

  @ZhpeTest(
      id = "dm-command-allocate",
      rule =
          "An allocation hands its length and alignment to the driver, and gets a handle of its"
              + " own from rdma-core 35 on; a free reaches the driver too.",
      sourced = ALLOCATE)
  void allocation(
      @Sweep({1, 4096, 65537}) long bytes,
      @Sweep({0, 6}) int logAlignment,
      DeviceMemoryDriver driver) {
    DeviceMemoryCommands other = allocate(driver);

    DeviceMemoryCommands memory =
        DeviceMemoryCommands.allocate(driver.context(), bytes, logAlignment);

    assertThat(driver.read(Reading.DM_LENGTH)).isEqualTo(bytes);
    assertThat(driver.read(Reading.DM_ALIGNMENT)).isEqualTo(logAlignment);
    if (DeviceMemoryCommands.hasHandles()) {
      assertThat(memory.handle()).isPresent().isNotEqualTo(other.handle());
    }
    assertThat(driver.read(Reading.ALLOCATIONS)).isEqualTo(2);
    memory.close();
    assertThat(driver.read(Reading.ALLOCATIONS)).isEqualTo(1);
  }

  @ZhpeTest(
      id = "dm-command-exhausted",
      rule = "The driver's refusal reaches the caller as its errno, and a free makes room again.",
      sourced = ALLOCATE)
  void exhausted(DeviceMemoryDriver driver) {
    Context context = driver.context();
    DeviceMemoryCommands all =
        DeviceMemoryCommands.allocate(context, driver.read(Reading.CAPACITY), 0);

    assertFailsWith(Errno.ENOMEM, () -> DeviceMemoryCommands.allocate(context, 1, 0));
    all.close();

    allocate(driver);
    assertThat(driver.read(Reading.ALLOCATIONS)).isEqualTo(1);
  }

  @ZhpeTest(
      id = "dm-command-register",
      rule =
          "A registration hands its range and access to the driver, and gives a region at address 0"
              + " with the driver's keys.",
      sourced = REGISTER)
  void registration(
      @Sweep({0, 64, 4095}) long offset, @Sweep boolean remote, DeviceMemoryDriver driver) {
    Set<Access> access = EnumSet.copyOf(remote ? Access.ALL : PLAIN);
    access.add(Access.ZERO_BASED);

    MemoryRegion region =
        allocate(driver).register(driver.context().allocatePd(), offset, BYTES - offset, access);

    assertThat(driver.read(Reading.MR_OFFSET)).isEqualTo(offset);
    assertThat(driver.read(Reading.MR_LENGTH)).isEqualTo(BYTES - offset);
    assertThat(driver.read(Reading.MR_ACCESS))
        .isEqualTo(access.stream().mapToInt(Access::value).sum());
    assertThat(region.length()).isEqualTo(BYTES - offset);
    assertThat(region.segment(0, 1))
        .isEqualTo(new Segment(0, 1, (int) driver.read(Reading.MR_LKEY)));
    assertThat(region.remote(0))
        .isEqualTo(new RemoteAddress(0, (int) driver.read(Reading.MR_RKEY)));
  }

  @ZhpeTest(
      id = "dm-command-not-zero-based",
      rule = "A registration without the zero-based flag fails with EINVAL.",
      sourced = REGISTER)
  void notZeroBased(@Sweep boolean remote, DeviceMemoryDriver driver) {
    assertRegistrationInvalid(driver, 0, BYTES, remote ? Access.ALL : Access.NONE);
  }

  @ZhpeTest(
      id = "dm-command-outside",
      rule = "A registration that leaves its device memory fails with EINVAL.",
      sourced = CORE)
  void outside(@Sweep Outside range, DeviceMemoryDriver driver) {
    assertRegistrationInvalid(driver, range.offset, range.length, PLAIN);
  }

  @ZhpeTest(
      id = "dm-command-needs-local-write",
      rule =
          "Remote write and remote atomic access to device memory are refused without local write.",
      sourced = CORE)
  void needsLocalWrite(@Sweep(from = "WRITING") Access access, DeviceMemoryDriver driver) {
    assertRegistrationInvalid(driver, 0, BYTES, Set.of(Access.ZERO_BASED, access));
  }

  @ZhpeTest(
      id = "dm-command-busy",
      rule =
          "Device memory and a protection domain cannot be freed until their last region is gone.",
      sourced = "Linux uverbs_std_types_dm.c uverbs_free_dm")
  void busy(DeviceMemoryDriver driver) {
    DeviceMemoryCommands memory = allocate(driver);
    ProtectionDomain pd = driver.context().allocatePd();

    for (MemoryRegion region :
        List.of(memory.register(pd, 0, BYTES, PLAIN), memory.register(pd, 64, 64, PLAIN))) {
      assertThat(memory.tryDestroy()).isEqualTo(Errno.EBUSY);
      assertThat(pd.tryDestroy()).isEqualTo(Errno.EBUSY);
      region.close();
    }

    assertThat(memory.tryDestroy()).isEqualTo(Errno.OK);
    assertThat(pd.tryDestroy()).isEqualTo(Errno.OK);
    assertThat(driver.read(Reading.ALLOCATIONS)).isZero();
  }

  @ZhpeTest(
      id = "dm-command-free-twice",
      rule = "A second free fails with ENOENT, and does not reach the driver.",
      sourced = "Linux rdma_core.c lookup_get_idr_uobject")
  void freeTwice(DeviceMemoryDriver driver) {
    allocate(driver);

    assertThat(allocate(driver).freeTwice()).isEqualTo(Errno.ENOENT);

    assertThat(driver.read(Reading.ALLOCATIONS)).isEqualTo(1);
  }

  @ZhpeTest(
      id = "dm-command-close",
      rule = "Closing the context frees its regions and its device memory.",
      sourced = "rdma-core cmd_dm.c ibv_cmd_free_dm")
  void close(DeviceMemoryDriver driver) {
    DeviceMemoryCommands memory = allocate(driver);
    memory.register(driver.context().allocatePd(), 0, BYTES, PLAIN);
    assertThat(driver.read(Reading.REGIONS)).isEqualTo(1);

    driver.context().close();

    assertThat(driver.read(Reading.REGIONS)).isZero();
    assertThat(driver.read(Reading.ALLOCATIONS)).isZero();
    assertFailsWith(Errno.EBADF, memory::handle);
  }
}
