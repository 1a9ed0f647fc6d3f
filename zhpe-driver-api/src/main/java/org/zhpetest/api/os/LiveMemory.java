package org.zhpetest.api.os;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Every open {@link Block} of this JVM: the only memory that an embedded simulator may touch. */
@API(status = API.Status.INTERNAL)
public final class LiveMemory {
  private static final NavigableMap<Long, Block> BLOCKS = new ConcurrentSkipListMap<>();
  private static final List<UnmapListener> LISTENERS = new CopyOnWriteArrayList<>();

  /** Told before pages go away, as the kernel's MMU notifiers are. */
  public interface UnmapListener {
    void beforeUnmap(long start, long end);
  }

  private LiveMemory() {}

  /** The block that holds {@code address}, kept mapped until {@link Block#release}; or null. */
  public static @Nullable Block retain(long address) {
    Map.Entry<Long, Block> below = BLOCKS.floorEntry(address);
    if (below == null) {
      return null;
    }
    Block block = below.getValue();
    return address - block.address() < block.extent() && block.retain() ? block : null;
  }

  public static void addListener(UnmapListener listener) {
    LISTENERS.add(listener);
  }

  public static void removeListener(UnmapListener listener) {
    LISTENERS.remove(listener);
  }

  static Block add(Block block) {
    if (!isHidden(block)) {
      BLOCKS.put(block.address(), block);
    }
    return block;
  }

  static void remove(Block block) {
    BLOCKS.remove(block.address());
  }

  static void announceUnmap(Block block, long offset, long length) {
    long start = block.address() + offset;
    if (!isHidden(block)) {
      LISTENERS.forEach(listener -> listener.beforeUnmap(start, start + length));
    }
  }

  private static boolean isHidden(Block block) {
    return block.backing().equals(Backing.HIDDEN);
  }
}
