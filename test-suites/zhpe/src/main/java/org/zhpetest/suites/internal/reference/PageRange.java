package org.zhpetest.suites.internal.reference;

/** The whole ZMMU pages that a range of addresses takes up. */
public record PageRange(long first, long last) {
  static PageRange around(long address, long length, int log2PageSize) {
    long within = (1L << log2PageSize) - 1;
    return new PageRange(address & ~within, (address + length - 1) | within);
  }

  public boolean overlap(PageRange other) {
    return Long.compareUnsigned(first, other.last) <= 0
        && Long.compareUnsigned(other.first, last) <= 0;
  }

  boolean hold(long address, long length) {
    return Long.compareUnsigned(first, address) <= 0
        && Long.compareUnsigned(address, last) <= 0
        && Long.compareUnsigned(length - 1, last - address) <= 0;
  }
}
