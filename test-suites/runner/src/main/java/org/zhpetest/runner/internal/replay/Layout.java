package org.zhpetest.runner.internal.replay;

import org.zhpetest.api.os.Memory;

/** Where a play puts its buffers. The two share no address, distance or alignment above a page. */
enum Layout {
  /** Each buffer starts an odd number of pages into its GiB. */
  SCATTERED(0x2000_0000_0000L, 2, 1),
  /** Each buffer starts its GiB. */
  ALIGNED(0x35d5_4000_0000L, 3, 2);

  static final long GIB = 1L << 30;

  /** Far from where Linux puts a program, its heap, its libraries and its stacks. */
  final long firstAddress;

  final long gap;

  /** For a simulator, so that its chance differs between the plays too. */
  final long seed;

  Layout(long firstAddress, int gapInGib, long seed) {
    this.firstAddress = firstAddress;
    this.gap = gapInGib * GIB;
    this.seed = seed;
  }

  /** How far into its GiB the buffer with this serial number starts. */
  long offset(int serial, long length) {
    long sparePages = (GIB - length) / Memory.PAGE_BYTES;
    if (this == ALIGNED || sparePages < 1) {
      return 0;
    }
    return (((0x15555 + 0x2356L * serial) % sparePages) | 1) * Memory.PAGE_BYTES;
  }
}
