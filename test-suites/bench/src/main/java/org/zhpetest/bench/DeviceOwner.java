package org.zhpetest.bench;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.Device;
import org.zhpetest.api.Region;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.puppet.PuppetHost;

/** A process that has the device open: this one, or a puppet on another node. */
final class DeviceOwner implements AutoCloseable {
  private static final long MACHINE_BYTES =
      ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();

  /** The driver sets a page aside, and a region may have a part of one at its end. */
  private static final long SPARE_BYTES = 2 * Memory.PAGE_BYTES;

  private final Host host;
  private final Device device;
  private final boolean needsContiguousMemory;
  private final long lockableBytes;
  private final List<Memory> memories = new ArrayList<>();
  private long pinnedBytes;

  DeviceOwner(Host host, long lockableBytes) {
    this.host = host;
    this.lockableBytes = lockableBytes;
    needsContiguousMemory = host.parameters().isSet("no_iommu");
    device = Device.open(host);
  }

  Device device() {
    return device;
  }

  boolean isThisProcess() {
    return !(host instanceof PuppetHost);
  }

  /** Memory that PUT may read and GET may write. */
  Area localArea(long bytes) {
    Memory memory = memory(bytes);
    return Area.of(device.register(memory, 0, bytes, Access.LOCAL).at(0), memory);
  }

  /** Memory of this process, as {@code importer} reaches it under the name {@code owner}. */
  Area exportedArea(long bytes, Device importer, Uuid owner) {
    Memory memory = memory(bytes);
    Region region = device.register(memory, 0, bytes, Access.REMOTE | Access.INDIVIDUAL);
    return Area.of(
        importer.importRegion(owner, region.responderAddress(), bytes, Access.REMOTE).at(0),
        memory);
  }

  XdmQueue commandQueue(int entries, @Nullable Integer slice) {
    int slices = slice == null ? 0 : Request.SLICE_DEMAND | (1 << slice);
    String where = slice == null ? "" : " on slice " + slice + ", if the bridge has that";
    return queue(
        () -> device.xdmQueue(new Request.XqAlloc(entries, slices)),
        "more free command queues" + where);
  }

  RdmQueue receiveQueue(int entries) {
    return queue(() -> device.rdmQueue(entries), "more free receive queues");
  }

  private static <T> T queue(Supplier<T> allocation, String need) {
    try {
      return allocation.get();
    } catch (ErrnoException e) {
      throw e.errno().equals(Errno.ENOENT) ? new UnmetNeed(need) : e;
    }
  }

  static void requireMemory(long bytes) {
    if (bytes > MACHINE_BYTES / 2) {
      throw new UnmetNeed("more than half of this machine's memory");
    }
  }

  private Memory memory(long bytes) {
    pinnedBytes += bytes + SPARE_BYTES;
    boolean huge = needsContiguousMemory && bytes > Memory.PAGE_BYTES;
    if (pinnedBytes > lockableBytes) {
      throw new UnmetNeed(
          "a higher limit on locked memory (ulimit -l)" + (isThisProcess() ? "" : " on the peer"));
    }
    requireMemory(pinnedBytes);
    if (huge && bytes > Memory.HUGE_PAGE_BYTES) {
      throw new UnmetNeed("an IOMMU, for a buffer of more than 2 MiB");
    }
    Set<MapFlag> flags = huge ? Set.of(MapFlag.PRIVATE, MapFlag.HUGETLB) : Set.of(MapFlag.PRIVATE);
    try {
      Memory memory =
          host instanceof PuppetHost other
              ? other.map(0, bytes, Protection.READ_WRITE, flags)
              : NativeMemory.map(0, bytes, Protection.READ_WRITE, flags);
      memories.add(memory);
      return memory;
    } catch (ErrnoException e) {
      String hugePages = "more free huge pages (sysctl vm.nr_hugepages)";
      throw new UnmetNeed(huge ? hugePages : "more memory: " + e.getMessage());
    }
  }

  /** Memory goes last, and only if the bridge can no longer be writing to it. */
  @Override
  public void close() {
    device.close();
    memories.forEach(Memory::close);
  }
}
