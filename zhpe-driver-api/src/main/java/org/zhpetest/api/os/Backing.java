package org.zhpetest.api.os;

import org.apiguardian.api.API;

/**
 * What stands behind a {@link Block}. A simulator overrides this to see unmaps and cache
 * operations.
 */
@API(status = API.Status.INTERNAL)
public interface Backing {
  Backing ORDINARY = new Backing() {};

  /** A simulator's own memory. {@link LiveMemory} leaves it out, so no stray DMA can reach it. */
  Backing HIDDEN = new Backing() {};

  /** Whether the kernel could pin these pages for DMA, which it cannot do to device memory. */
  default boolean canBePinned() {
    return true;
  }

  default void flush(Block block, long offset, long length) {
    CacheLibrary.CALLS.flush(block.address() + offset, length, true);
  }

  default void commit(Block block, long offset, long length) {
    CacheLibrary.CALLS.commit(block.address() + offset, length, true);
  }

  default void invalidate(Block block, long offset, long length) {
    CacheLibrary.CALLS.invalidate(block.address() + offset, length, true);
  }

  /** Called once, after the block is closed. */
  default void unmapped() {}
}
