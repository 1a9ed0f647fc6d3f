package org.zhpetest.api.layout;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.zhpetest.api.os.BitNames;
import org.zhpetest.api.os.Block;
import org.zhpetest.api.os.Memory;

/**
 * The bytes of a 64-byte ring entry that is held as eight little-endian words. Whole entries move
 * to and from a {@link Block} with one check of the bounds.
 */
public final class Words {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final long[] ZEROS = new long[Hw.ENTRY_WORDS];

  /** The one value of a command queue's status that zhpe_uapi.h names. */
  private static final long XDM_COMMAND_ERROR = 1;

  private Words() {}

  /**
   * Memory for which each access is a round trip, so it moves a whole entry in one, in the same
   * order. Callers rule out a {@link Block} first, since a failed instanceof of an interface is
   * slow.
   */
  public interface Distant {
    void load(long offset, long[] words);

    void publish(long[] words, long offset);
  }

  /** A copy of a fixed length compiles to a few moves, and Arrays.fill to a loop. */
  public static void clear(long[] words) {
    System.arraycopy(ZEROS, 0, words, 0, Hw.ENTRY_WORDS);
  }

  public static byte[] bytes(long[] words, int offset, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      int at = offset + i;
      bytes[i] = (byte) (words[at / Long.BYTES] >>> (at % Long.BYTES * Byte.SIZE));
    }
    return bytes;
  }

  /** Stores bytes where the words hold zeros. */
  public static void fill(long[] words, int offset, byte[] bytes) {
    for (int i = 0; i < bytes.length; ) {
      int at = offset + i;
      if (at % Long.BYTES == 0 && bytes.length - i >= Long.BYTES) {
        words[at / Long.BYTES] |= (long) WORD.get(bytes, i);
        i += Long.BYTES;
      } else {
        words[at / Long.BYTES] |= (bytes[i++] & 0xffL) << (at % Long.BYTES * Byte.SIZE);
      }
    }
  }

  /** Reads an entry, the first word first: it says whether the others are ready. */
  public static void load(Memory memory, long offset, long[] words) {
    if (memory instanceof Block block) {
      loadEntry(block, offset, words);
    } else if (memory instanceof Distant distant) {
      distant.load(offset, words);
    } else {
      for (int i = 0; i < words.length; i++) {
        words[i] = memory.getLongVolatile(offset + (long) i * Long.BYTES);
      }
    }
  }

  /** As {@link #publish}, but for a ring, where the width of a store does not matter. */
  public static void publishInRing(long[] words, Memory ring, long offset) {
    if (ring instanceof Block block) {
      publishEntry(block, offset, words);
    } else {
      publish(words, ring, offset);
    }
  }

  /** Writes an entry in 64-bit stores, the first word last: that one publishes the others. */
  public static void publish(long[] words, Memory memory, long offset) {
    if (!(memory instanceof Block) && memory instanceof Distant distant) {
      distant.publish(words, offset);
      return;
    }
    for (int i = words.length - 1; i >= 0; i--) {
      memory.putLongRelease(offset + (long) i * Long.BYTES, words[i]);
    }
  }

  /** Reads a 64-byte entry of a ring, the first word first: it says whether the rest is ready. */
  private static void loadEntry(Block block, long offset, long[] words) {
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
  private static void publishEntry(Block block, long offset, long[] words) {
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

  public static String hex(long[] words) {
    return Arrays.stream(words)
        .mapToObj(word -> word == 0 ? "0" : HexFormat.of().toHexDigits(word))
        .collect(joining(" "));
  }

  /** Every register of a page as {@code name=value}. */
  public static String describe(Memory registers, List<Field> fields) {
    return fields.stream()
        .map(field -> field.name() + "=" + describe(field, field.read(registers)))
        .collect(joining(" "));
  }

  private static String describe(Field field, long value) {
    boolean badCommand = field.equals(Hw.Xdm.STATUS) && value == XDM_COMMAND_ERROR;
    return number(value) + (badCommand ? "(CMD_ERROR)" : "");
  }

  /** Small numbers in decimal, others in hex. */
  public static String number(long value) {
    return BitNames.NONE.describe(value);
  }
}
