package org.zhpetest.runner.internal.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Probe;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.api.os.Protection;

/** A case's buffers and mappings: the only memory that its loads and stores may reach. */
final class CaseMemory implements AutoCloseable {
  static final long MAX_BYTES = 1L << 40;

  private static final int PLACEMENT_TRIES = 64;

  private final Layout layout;
  private final List<Area> areas = new ArrayList<>();
  private final List<Memory> spacers = new ArrayList<>();
  private long nextAddress;
  private int buffersMade;

  /** {@code deviceOffset} is empty for a buffer. */
  private record Area(Memory memory, OptionalLong deviceOffset) {
    boolean isMapping() {
      return deviceOffset.isPresent();
    }

    boolean holdsWordAt(long address) {
      return Long.compareUnsigned(address - memory.address(), memory.length() - Long.BYTES) <= 0;
    }
  }

  CaseMemory(Layout layout) {
    this.layout = layout;
    nextAddress = layout.firstAddress;
  }

  Memory buffer(long size, boolean readOnly) {
    // A size taken from a refused request is 0.
    long length =
        wholePages(Math.max(1, StepParser.inRange("a buffer's size", size, 0, MAX_BYTES)));
    long offset = layout.offset(buffersMade++, length);
    for (int tries = 1; ; tries++) {
      long address = nextAddress + offset;
      nextAddress += (length & -Layout.GIB) + layout.gap;
      try {
        Memory memory =
            NativeMemory.map(
                address,
                length,
                readOnly ? Protection.READ_ONLY : Protection.READ_WRITE,
                Set.of(MapFlag.PRIVATE, MapFlag.FIXED, MapFlag.NORESERVE));
        areas.add(new Area(memory, OptionalLong.empty()));
        return memory;
      } catch (ErrnoException e) {
        if (!e.errno().equals(Errno.EEXIST) || tries == PLACEMENT_TRIES) {
          throw e;
        }
      }
    }
  }

  Memory map(DeviceFile file, long offset, long size, Set<Protection> protection, MapFlag flag) {
    boolean plausible = size > 0 && size <= MAX_BYTES;
    long length = plausible ? wholePages(size) : size;
    if (layout == Layout.ALIGNED && plausible && length <= Layout.GIB) {
      // The kernel places mappings, so take the place that it gave this one in the other layout.
      spacers.add(NativeMemory.map(0, length, Set.of(), Set.of(MapFlag.PRIVATE)));
    }
    Memory memory = file.mmap(offset, length, protection, Set.of(flag));
    areas.add(new Area(memory, OptionalLong.of(offset)));
    return memory;
  }

  private static long wholePages(long bytes) {
    return (bytes + Memory.PAGE_BYTES - 1) & -Memory.PAGE_BYTES;
  }

  void unmap(Memory memory) {
    areas.removeIf(area -> area.memory.equals(memory));
    memory.close();
  }

  Outcome load(long address) {
    Area area = areaAt(address);
    // Probed first, because a cache operation on an unreadable page would end the JVM.
    OptionalLong word = area == null ? OptionalLong.empty() : Probe.load(address);
    if (area == null || word.isEmpty()) {
      return Outcome.FAULT;
    }
    if (!area.isMapping()) {
      return new Outcome.Loaded(word.getAsLong(), OptionalLong.empty());
    }
    long offset = address - area.memory.address();
    area.memory.invalidate(offset, Long.BYTES);
    return new Outcome.Loaded(
        Probe.load(address).orElseThrow(), OptionalLong.of(area.deviceOffset.getAsLong() + offset));
  }

  Outcome store(long address, long value) {
    Area area = areaAt(address);
    if (area == null) {
      return Outcome.FAULT;
    }
    long offset = address - area.memory.address();
    // A stale cache line would carry its other, old bytes to the far side along with this store.
    if (area.isMapping() && Probe.load(address).isPresent()) {
      area.memory.invalidate(offset, Long.BYTES);
    }
    if (!Probe.store(address, value)) {
      return Outcome.FAULT;
    }
    if (area.isMapping()) {
      area.memory.commit(offset, Long.BYTES);
    }
    return Outcome.OK;
  }

  private @Nullable Area areaAt(long address) {
    return areas.stream().filter(area -> area.holdsWordAt(address)).findFirst().orElse(null);
  }

  /** Mappings go first: the last one releases the file, and with it the registrations. */
  @Override
  public void close() {
    areas.stream().filter(Area::isMapping).forEach(area -> area.memory.close());
    areas.forEach(area -> area.memory.close());
    spacers.forEach(Memory::close);
  }
}
