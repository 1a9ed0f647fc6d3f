package org.zhpetest.api.ring;

import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.util.function.Function;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Memory;

/** A ring that the bridge reads. */
final class OutboundRing {
  private final Memory memory;
  private final LongBuffer words;
  private final int mask;
  private int tail;

  OutboundRing(Memory memory, int entries) {
    this.memory = memory;
    this.words = QueueMemory.wordsOf(memory);
    this.mask = entries - 1;
  }

  int tail() {
    return tail;
  }

  /** Appends an entry with {@code first} as its first word, which is written last. */
  void add(long first, long[] entry) {
    LongBuffer ring = words;
    int slot = tail;
    int at = QueueMemory.firstWord(slot);
    if (at + 7 < ring.limit()) {
      // Written out, since a loop this short costs more than its stores.
      ring.put(at + 7, entry[7]);
      ring.put(at + 6, entry[6]);
      ring.put(at + 5, entry[5]);
      ring.put(at + 4, entry[4]);
      ring.put(at + 3, entry[3]);
      ring.put(at + 2, entry[2]);
      ring.put(at + 1, entry[1]);
      VarHandle.releaseFence();
      ring.put(at, first);
    } else {
      Words.publish(Words.withFirst(first, entry), memory, (long) slot * Hw.ENTRY_BYTES);
    }
    tail = (slot + 1) & mask;
  }

  /** The writer's place, and the entries around the last one written. */
  String describe(Function<long[], Object> decode) {
    return "next free entry "
        + tail
        + "\n"
        + InboundRing.describe(memory, mask + 1, tail - 1, decode);
  }
}
