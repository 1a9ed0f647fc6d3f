package org.zhpetest.api.os;

import java.util.Set;

/** The flags of mmap. */
public enum MapFlag {
  SHARED(0x1),
  PRIVATE(0x2),
  /** Maps at exactly the given address, but fails with EEXIST rather than replace a mapping. */
  FIXED(0x100000),
  ANONYMOUS(0x20),
  GROWSDOWN(0x100),
  LOCKED(0x2000),
  NORESERVE(0x4000),
  POPULATE(0x8000),
  STACK(0x20000),
  /** Huge pages of 2 MiB. */
  HUGETLB(0x40000 | 21 << 26);

  private final int bits;

  MapFlag(int bits) {
    this.bits = bits;
  }

  /** The {@code flags} argument of mmap. */
  public static int bits(Set<MapFlag> flags) {
    return flags.stream().mapToInt(each -> each.bits).sum();
  }
}
