package org.zhpetest.api.ring;

import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Memory;

/**
 * A ring that the bridge fills. An entry is new when its bit 0 is 1 on the first lap, 0 on the
 * next, and so on.
 */
final class InboundRing implements BooleanSupplier {
  private final Memory memory;
  private final LongBuffer words;
  private final int entries;
  private long taken;

  InboundRing(Memory memory, int entries) {
    this.memory = memory;
    this.words = QueueMemory.wordsOf(memory);
    this.entries = entries;
  }

  int head() {
    return (int) taken & (entries - 1);
  }

  /** Whether there is a new entry. The ring is its own condition, so a wait allocates nothing. */
  @Override
  public boolean getAsBoolean() {
    return (memory.getLongVolatile((long) head() * Hw.ENTRY_BYTES) & 1) == expectedValidBit();
  }

  /** Takes the next entry, if it is new. Words 1 to 3 may be left out unless it is wanted whole. */
  boolean take(long[] into, boolean whole) {
    LongBuffer ring = words;
    long count = taken;
    int at = QueueMemory.firstWord(head());
    if (at + 7 >= ring.limit()) {
      return takeThroughMemory(into);
    }
    long first = ring.get(at);
    boolean isNew = (first & 1) == expectedValidBit();
    VarHandle.acquireFence();
    if (!isNew) {
      return false;
    }
    // Written out, since a loop this short costs more than its loads.
    into[7] = ring.get(at + 7);
    into[6] = ring.get(at + 6);
    into[5] = ring.get(at + 5);
    into[4] = ring.get(at + 4);
    if (whole) {
      into[3] = ring.get(at + 3);
      into[2] = ring.get(at + 2);
      into[1] = ring.get(at + 1);
    }
    into[0] = first;
    taken = count + 1;
    return true;
  }

  private boolean takeThroughMemory(long[] into) {
    if (!getAsBoolean()) {
      return false;
    }
    Words.load(memory, (long) head() * Hw.ENTRY_BYTES, into);
    taken++;
    return true;
  }

  private int expectedValidBit() {
    return (taken & entries) == 0 ? 1 : 0;
  }

  /** The reader's place, and the entries around it. */
  String describe(Function<long[], Object> decode) {
    return "%s read, now waiting for valid=%s in entry %s\n%s"
        .formatted(taken, expectedValidBit(), head(), describe(memory, entries, head(), decode));
  }

  /** Each entry as its words and, unless they are all zeros, decoded. */
  static String describe(Memory ring, int entries, int around, Function<long[], Object> decode) {
    StringJoiner lines = new StringJoiner("\n");
    long[] words = new long[Hw.ENTRY_WORDS];
    for (int distance = -1; distance <= 1; distance++) {
      int slot = (around + distance) & (entries - 1);
      Words.load(ring, (long) slot * Hw.ENTRY_BYTES, words);
      boolean blank = Arrays.stream(words).allMatch(word -> word == 0);
      String meaning = blank ? "" : ": " + decode.apply(words);
      lines.add(String.format("    [%d] %s%s", slot, Words.hex(words), meaning));
    }
    return lines.toString();
  }
}
