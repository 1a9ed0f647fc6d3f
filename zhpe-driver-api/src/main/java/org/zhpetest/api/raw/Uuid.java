package org.zhpetest.api.raw;

import java.util.UUID;

/** Names a process or fabric-attached memory. Its first 28 bits are its component's GCID. */
public record Uuid(long high, long low) implements Comparable<Uuid> {
  public static final int MAX_GCID = (1 << 28) - 1;
  private static final int GCID_SHIFT = 36;

  /** A made-up UUID on {@code gcid} that ends in {@code id}, as FAM and loopback aliases have. */
  public static Uuid of(int gcid, long id) {
    if (gcid < 0 || gcid > MAX_GCID) {
      throw new IllegalArgumentException(String.format("GCID %#x has more than 28 bits", gcid));
    }
    return new Uuid((long) gcid << GCID_SHIFT, id);
  }

  public int gcid() {
    return (int) (high >>> GCID_SHIFT);
  }

  @Override
  public int compareTo(Uuid other) {
    return high != other.high
        ? Long.compareUnsigned(high, other.high)
        : Long.compareUnsigned(low, other.low);
  }

  @Override
  public String toString() {
    return new UUID(high, low).toString();
  }
}
