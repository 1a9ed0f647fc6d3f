package org.zhpetest.bench;

import java.util.function.Consumer;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;

/**
 * Memory that commands can address, and that can be filled and read outside the timed loop.
 *
 * @param address for a command
 */
record Area(long address, Bytes contents, Consumer<Bytes> filler) {
  static Area of(long address, Memory memory) {
    return new Area(address, Bytes.of(memory), bytes -> bytes.copyTo(memory, 0));
  }

  /** Stores bytes at its start. */
  Area fill(Bytes bytes) {
    filler.accept(bytes);
    return this;
  }

  /** The bytes that a command writes, and some after them that it must leave alone. */
  record Guarded(Area area, long bytes, long seed) {
    static final int GUARD_BYTES = 64;

    /** No byte of it equals one of a payload, whose parity is even. */
    private Bytes background() {
      return new ByteSources.Noise(~seed, bytes + GUARD_BYTES, true);
    }

    void reset() {
      area.fill(background());
    }

    void verify(Bytes expected) {
      Bytes now = area.contents();
      Verifier.same("The destination has the wrong data", now.range(0, bytes), expected, 0);
      Bytes guard = background().range(bytes, GUARD_BYTES);
      Bytes after = now.range(bytes, GUARD_BYTES);
      Verifier.same("Bytes after the destination have changed", after, guard, bytes);
    }
  }
}
