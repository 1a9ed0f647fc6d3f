package org.zhpetest.api.os;

import java.util.Set;

/** What a mapping allows. The empty set is PROT_NONE. */
public enum Protection {
  READ(1),
  WRITE(2),
  EXEC(4);

  public static final Set<Protection> READ_ONLY = Set.of(READ);
  public static final Set<Protection> READ_WRITE = Set.of(READ, WRITE);

  private final int bit;

  Protection(int bit) {
    this.bit = bit;
  }

  /** The {@code prot} argument of mmap. */
  public static int bits(Set<Protection> protection) {
    return protection.stream().mapToInt(each -> each.bit).sum();
  }
}
