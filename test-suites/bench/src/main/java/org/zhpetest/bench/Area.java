package org.zhpetest.bench;

import java.util.function.Consumer;
import org.zhpetest.api.os.Memory;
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
}
