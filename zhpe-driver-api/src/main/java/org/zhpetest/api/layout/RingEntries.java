package org.zhpetest.api.layout;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.zhpetest.api.os.Block;

/** Moves whole ring entries to and from a {@link Block}, with one check of the bounds. */
public final class RingEntries {
  private RingEntries() {}

  /** Reads a 64-byte entry of a ring, the first word first: it says whether the rest is ready. */
  static void loadEntry(Block block, long offset, long[] words) {
    ByteBuffer view = block.forLoad(offset, Hw.ENTRY_BYTES);
    int index = Block.within(offset);
    words[0] = view.getLong(index);
    VarHandle.acquireFence();
    // Written out, since a loop this short costs more than its loads.
    words[1] = view.getLong(index + 8);
    words[2] = view.getLong(index + 16);
    words[3] = view.getLong(index + 24);
    words[4] = view.getLong(index + 32);
    words[5] = view.getLong(index + 40);
    words[6] = view.getLong(index + 48);
    words[7] = view.getLong(index + 56);
  }

  /** Writes a 64-byte entry of a ring, the first word last. Not for registers. */
  static void publishEntry(Block block, long offset, long[] words) {
    ByteBuffer view = block.forStore(offset, Hw.ENTRY_BYTES);
    int index = Block.within(offset);
    VarHandle.releaseFence();
    view.putLong(index + 56, words[7]);
    view.putLong(index + 48, words[6]);
    view.putLong(index + 40, words[5]);
    view.putLong(index + 32, words[4]);
    view.putLong(index + 24, words[3]);
    view.putLong(index + 16, words[2]);
    view.putLong(index + 8, words[1]);
    VarHandle.releaseFence();
    view.putLong(index, words[0]);
  }

  /** Copies up to a page of a ring's entries at once. They must not be changing. */
  public static void loadEntries(Block block, long offset, long[] words, int count) {
    asWords(block.forLoad(offset, count * Hw.ENTRY_BYTES), offset, count)
        .get(0, words, 0, count * Hw.ENTRY_WORDS);
  }

  /**
   * Writes up to a page of a ring's entries at once, all with the wrong valid bit, and then gives
   * each in turn {@code valid}. It spoils that bit in {@code words}.
   */
  public static void publishEntries(Block block, long offset, long[] words, int count, long valid) {
    int end = count * Hw.ENTRY_WORDS;
    LongBuffer ring = asWords(block.forStore(offset, count * Hw.ENTRY_BYTES), offset, count);
    for (int first = 0; first < end; first += Hw.ENTRY_WORDS) {
      words[first] = (words[first] | 1) ^ valid;
    }
    VarHandle.releaseFence();
    ring.put(0, words, 0, end);
    for (int first = 0; first < end; first += Hw.ENTRY_WORDS) {
      VarHandle.releaseFence();
      ring.put(first, words[first] ^ 1);
    }
  }

  private static LongBuffer asWords(ByteBuffer view, long offset, int count) {
    return view.slice(Block.within(offset), count * Hw.ENTRY_BYTES)
        .order(LITTLE_ENDIAN)
        .asLongBuffer();
  }
}
