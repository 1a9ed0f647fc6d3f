package org.zhpetest.suites.internal.reference;

import java.util.Arrays;
import java.util.BitSet;

/** What one process's memory must hold. */
public final class ReferenceMemory {
  private final byte[] bytes;
  private final BitSet unknown = new BitSet();

  /** Some of its bytes. */
  public record Range(ReferenceMemory memory, int offset, int length) {
    public byte[] read() {
      return Arrays.copyOfRange(memory.bytes, offset, offset + length);
    }

    public void write(byte[] data) {
      System.arraycopy(data, 0, memory.bytes, offset, length);
    }

    /** Whatever is next found here is right. */
    public void forget() {
      memory.unknown.set(offset, offset + length);
    }

    public boolean overlaps(Range other) {
      return memory.equals(other.memory)
          && offset < other.offset + other.length
          && other.offset < offset + length;
    }
  }

  public ReferenceMemory(byte[] initial) {
    bytes = initial.clone();
  }

  /** Learns the forgotten bytes from {@code actual}, and compares the others. */
  public boolean matches(byte[] actual) {
    unknown.stream().forEach(offset -> bytes[offset] = actual[offset]);
    unknown.clear();
    return Arrays.equals(bytes, actual);
  }
}
