package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Set;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Buffer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.DeviceMemory;
import org.zhpetest.rdma.verbs.MemoryRegion;

/** Device memory through the public calls, on an adapter that has some. */
@VerbsTests
final class DeviceMemorySuite {
  private static final String MANUAL = "ibv_alloc_dm(3)";
  private static final int BYTES = 4096;
  private static final Set<Access> ACCESS =
      Set.of(Access.ZERO_BASED, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);

  /** An adapter without device memory must refuse, and the test is then not run. */
  private static DeviceMemory allocate(Rig rig, Adapter adapter) {
    long most = adapter.device().maxDeviceMemory();
    if (most == 0) {
      assertFailsWith(Errno.EOPNOTSUPP, () -> adapter.context().allocateDeviceMemory(BYTES, 0));
    }
    rig.require(most >= BYTES, "an adapter with device memory");
    return adapter.context().allocateDeviceMemory(BYTES, 0);
  }

  /** Its contents as they are now, and as they were at first. */
  private record Contents(DeviceMemory memory, Bytes initial) implements Buffer {
    static Contents of(DeviceMemory memory, Bytes initial) {
      memory.write(0, initial.toArray());
      return new Contents(memory, initial);
    }

    @Override
    public long length() {
      return BYTES;
    }

    /** All of it at once, since a provider may copy only whole words. */
    @Override
    public void read(long offset, ByteBuffer into) {
      into.put(memory.read(0, BYTES), (int) offset, into.remaining());
    }

    @Override
    public String toString() {
      return memory.toString();
    }
  }

  @ZhpeTest(
      id = "dm-beyond-limit",
      rule =
          "More device memory than max_dm_size is refused, with EOPNOTSUPP if the adapter has"
              + " none.",
      sourced = MANUAL)
  void beyondLimit(Adapter adapter) {
    long most = adapter.device().maxDeviceMemory();
    Runnable allocation = () -> adapter.context().allocateDeviceMemory(most + BYTES, 0);

    if (most == 0) {
      assertFailsWith(Errno.EOPNOTSUPP, allocation);
    } else {
      assertRefused("more than max_dm_size", allocation);
    }
  }

  @ZhpeTest(
      id = "dm-copy",
      rule = "Bytes that are copied into device memory come out again, and their neighbours stay.",
      sourced = MANUAL)
  void copy(@Sweep({4, 64, 3968}) int bytes, Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    Bytes data = rig.payload(bytes);

    contents.memory.write(64, data.toArray());

    assertThat(contents).changedOnlyTo(64, data);
    assertThat(Bytes.of(contents.memory.read(64, bytes))).hasSameBytesAs(data);
  }

  @ZhpeTest(
      id = "dm-copy-past-end",
      rule = "A copy that runs past the end of device memory is refused, and writes nothing.",
      sourced = "rdma-core test_device.py test_dm_write_bad_flow")
  void pastEnd(Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));

    assertRefused("a copy in", () -> contents.memory.write(BYTES - 4, rig.payload(8).toArray()));
    assertRefused("a copy out", () -> contents.memory.read(BYTES - 4, 8));

    assertThat(contents).isUnchanged();
  }

  @ZhpeTest(
      id = "dm-register",
      rule =
          "Device memory registers only as zero-based, and cannot be freed while it is registered.",
      sourced = MANUAL)
  void register(Rig rig, Adapter adapter) {
    DeviceMemory memory = allocate(rig, adapter);

    assertFailsWith(
        Errno.EINVAL, () -> memory.register(adapter.pd(), 0, BYTES, Set.of(Access.LOCAL_WRITE)));
    MemoryRegion region = memory.register(adapter.pd(), 0, BYTES, ACCESS);

    assertThat(region.start()).isZero();
    assertThat(memory.tryDestroy()).isEqualTo(Errno.EBUSY);
    region.close();
    assertThat(memory.tryDestroy()).isEqualTo(Errno.OK);
  }

  @ZhpeTest(
      id = "dm-traffic",
      rule =
          "Device memory can be the source and the target of a transfer, addressed from the start"
              + " of its region.",
      sourced = MANUAL)
  void traffic(@Sweep Move op, Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    MemoryRegion region = contents.memory.register(adapter.pd(), 1024, 2048, ACCESS);
    Connection connection = adapter.connection();
    RegisteredBuffer source = adapter.buffer(rig.payload(1500));
    RegisteredBuffer target = adapter.buffer(rig.background(2000));

    op.run(connection, source.region(), 0, region, 64, 1500);
    op.run(connection, region, 64, target.region(), 100, 1500);

    assertThat(contents).changedOnlyTo(1024 + 64, source.initial());
    assertThat(target).changedOnlyTo(100, source.initial());
  }
}
