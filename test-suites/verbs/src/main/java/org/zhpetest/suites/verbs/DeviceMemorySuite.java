package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Buffer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.DeviceMemoryStandIn;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.DeviceMemory;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/**
 * Device memory through the public calls, on an adapter that has some or on our stand-in. The
 * manual names no errno, and providers differ, so only the uverbs core's EBUSY is asserted.
 */
@VerbsTests
final class DeviceMemorySuite {
  private static final String MANUAL = "ibv_alloc_dm(3)";
  private static final String BAD_ACCESS = "rdma-core test_mr.py test_dm_bad_access";
  private static final int BYTES = 4096;

  /** Where a region lies in its device memory, so that an escape lands on guards. */
  private static final int START = 1024;

  private static final int LENGTH = 2048;
  private static final Set<Access> ACCESS =
      Set.of(Access.ZERO_BASED, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);

  /** A copy that is not of whole words. */
  enum Unaligned {
    OFFSET(65, 8),
    LENGTH(64, 7);

    final int offset;
    final int length;

    Unaligned(int offset, int length) {
      this.offset = offset;
      this.length = length;
    }
  }

  /** What is wrong with a WRITE to a region. */
  enum Trespass {
    PAST_END,
    NO_PERMISSION
  }

  /** max_dm_size. Like rdma-core's tests, ours ask for at most half, since others may hold some. */
  private static long capacity(Rig rig, Adapter adapter) {
    DeviceMemoryStandIn.offerTo(adapter);
    long most = adapter.context().queryDevice().maxDeviceMemory();
    rig.require(most / 2 >= 2 * BYTES, "an adapter with device memory");
    return most;
  }

  private static DeviceMemory allocate(Rig rig, Adapter adapter) {
    capacity(rig, adapter);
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
      rule = "More device memory than max_dm_size is refused, also by an adapter that has none.",
      sourced = "rdma-core test_device.py test_create_dm_bad_flow")
  void beyondLimit(Rig rig, Adapter adapter) {
    long most = adapter.device().maxDeviceMemory();
    assertRefused(
        "more than max_dm_size",
        () -> {
          adapter.context().allocateDeviceMemory(most + BYTES, 0);
          // mana has device memory, but leaves the attribute unset.
          rig.require(most > 0, "an adapter that reports how much device memory it has");
        });
  }

  @ZhpeTest(
      id = "dm-capacity",
      rule =
          "A free gives device memory back, so that more than max_dm_size can be had in turn, but"
              + " not at once.",
      sourced = MANUAL)
  void inTurn(Rig rig, Adapter adapter) {
    long most = capacity(rig, adapter);

    for (int turn = 0; turn < 5; turn++) {
      adapter.context().allocateDeviceMemory(most / 4, 0).close();
    }
    assertRefused(
        "one byte more than max_dm_size",
        () -> adapter.context().allocateDeviceMemory(most + 1, 0));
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
      id = "dm-copy-apart",
      rule = "Each allocation of device memory has bytes of its own, which outlast the others.",
      sourced = MANUAL)
  void apart(Rig rig, Adapter adapter) {
    Contents first = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    Contents second =
        Contents.of(adapter.context().allocateDeviceMemory(BYTES, 0), rig.payload(BYTES));

    assertThat(first).isUnchanged();
    first.memory.close();
    assertThat(second).isUnchanged();
  }

  @ZhpeTest(
      id = "dm-copy-unaligned",
      rule = "A copy that is not of whole words is either exact, or refused with nothing written.",
      sourced = MANUAL + "; " + BAD_ACCESS)
  void unaligned(@Sweep Unaligned part, Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    Bytes data = rig.payload(part.length);

    if (isAccepted(rig, () -> contents.memory.write(part.offset, data.toArray()))) {
      assertThat(contents).changedOnlyTo(part.offset, data);
    } else {
      assertThat(contents).isUnchanged();
    }
    byte[] held =
        Arrays.copyOfRange(contents.memory.read(0, BYTES), part.offset, part.offset + part.length);
    isAccepted(
        rig,
        () ->
            assertThat(Bytes.of(contents.memory.read(part.offset, part.length)))
                .hasSameBytesAs(Bytes.of(held)));
  }

  private static boolean isAccepted(Rig rig, Runnable copy) {
    try {
      copy.run();
      return true;
    } catch (ErrnoException refusal) {
      rig.step(String.valueOf(refusal.getMessage()));
      return false;
    }
  }

  @ZhpeTest(
      id = "dm-copy-past-end",
      rule = "A copy that runs past the end of device memory is refused, and writes nothing.",
      sourced = BAD_ACCESS)
  void pastEnd(Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));

    assertRefused("a copy in", () -> contents.memory.write(BYTES - 4, rig.payload(8).toArray()));
    assertRefused("a copy out", () -> contents.memory.read(BYTES - 4, 8));

    assertThat(contents).isUnchanged();
  }

  @ZhpeTest(
      id = "dm-register",
      rule =
          "Device memory registers only as zero-based and within its length, and a free fails with"
              + " EBUSY while it is registered.",
      sourced = MANUAL + "; Linux uverbs_std_types_dm.c uverbs_free_dm")
  void register(Rig rig, Adapter adapter) {
    DeviceMemory memory = allocate(rig, adapter);

    assertRefused(
        "a region that is not zero-based",
        () -> memory.register(adapter.pd(), 0, BYTES, Set.of(Access.LOCAL_WRITE)));
    assertRefused("a region past the end", () -> memory.register(adapter.pd(), 4, BYTES, ACCESS));
    MemoryRegion region = memory.register(adapter.pd(), 0, BYTES, ACCESS);

    assertThat(region.start()).as("the region's address").isZero();
    assertThat(region.length()).as("the region's length").isEqualTo(BYTES);
    assertThat(memory.tryDestroy()).as("a free while it is registered").isEqualTo(Errno.EBUSY);
    region.close();
    assertThat(memory.tryDestroy()).as("a free afterwards").isEqualTo(Errno.OK);
  }

  @ZhpeTest(
      id = "dm-traffic",
      rule =
          "Device memory can be the source and the target of a transfer, addressed from the start"
              + " of its region.",
      sourced = MANUAL)
  void traffic(@Sweep Move op, Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    MemoryRegion region = contents.memory.register(adapter.pd(), START, LENGTH, ACCESS);
    Connection connection = adapter.connection();
    // Not a short message: mlx5's provider would copy that to its address with the processor.
    RegisteredBuffer source = adapter.buffer(rig.payload(1500));
    RegisteredBuffer target = adapter.buffer(rig.background(2000));

    op.run(connection, source.region(), 0, region, 64, 1500);
    op.run(connection, region, 64, target.region(), 100, 1500);

    assertThat(contents).changedOnlyTo(START + 64, source.initial());
    assertThat(target).changedOnlyTo(100, source.initial());
  }

  @ZhpeTest(
      id = "dm-traffic-refused",
      rule =
          "A WRITE that breaks the rules of a region of device memory ends with REM_ACCESS_ERR, and"
              + " changes nothing.",
      sourced = Sources.TRANSPORT)
  void refused(@Sweep Trespass fault, Rig rig, Adapter adapter) {
    Contents contents = Contents.of(allocate(rig, adapter), rig.background(BYTES));
    boolean pastEnd = fault == Trespass.PAST_END;
    Set<Access> access =
        pastEnd ? ACCESS : Set.of(Access.ZERO_BASED, Access.LOCAL_WRITE, Access.REMOTE_READ);
    MemoryRegion region = contents.memory.register(adapter.pd(), START, LENGTH, access);
    Segment source = adapter.buffer(rig.payload(128)).whole();

    WorkCompletion completion =
        adapter
            .connection()
            .requester()
            .attempt(SendRequest.write(region.remote(pastEnd ? LENGTH - 124 : 0), source));

    assertThat(contents).isUnchanged();
    assertThat(completion).hasStatus(CompletionStatus.REM_ACCESS_ERR);
  }
}
