package org.zhpetest.api.ring;

/** The size of an atomic's operands. */
public enum Width {
  BITS_32(4, 0x04),
  BITS_64(8, 0x06);

  private final int bytes;
  private final int code;

  Width(int bytes, int code) {
    this.bytes = bytes;
    this.code = code;
  }

  public int bytes() {
    return bytes;
  }

  /** The value of a command's size byte, without its return bit. */
  public int code() {
    return code;
  }

  /** The low bits of {@code value} that fit this width. */
  public long cut(long value) {
    return this == BITS_32 ? value & 0xffff_ffffL : value;
  }

  @Override
  public String toString() {
    return Integer.toString(bytes * Byte.SIZE);
  }
}
