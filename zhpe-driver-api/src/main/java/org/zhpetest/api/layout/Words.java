package org.zhpetest.api.layout;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.zhpetest.api.os.BitNames;
import org.zhpetest.api.os.Block;
import org.zhpetest.api.os.Memory;

/** The bytes of a 64-byte ring entry that is held as eight little-endian words. */
public final class Words {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final long[] ZEROS = new long[(int) Memory.PAGE_BYTES / Long.BYTES];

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
    clear(words, 1);
  }

  /** Clears up to a page of entries. */
  public static void clear(long[] entries, int count) {
    System.arraycopy(ZEROS, 0, entries, 0, count * Hw.ENTRY_WORDS);
  }

  /** A copy of an entry, with another first word. */
  public static long[] withFirst(long first, long[] entry) {
    long[] copy = entry.clone();
    copy[0] = first;
    return copy;
  }

  /** A copy of one of several entries. */
  public static long[] entry(long[] entries, int index) {
    return Arrays.copyOfRange(entries, index * Hw.ENTRY_WORDS, (index + 1) * Hw.ENTRY_WORDS);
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
    if (!(memory instanceof Block) && memory instanceof Distant distant) {
      distant.load(offset, words);
    } else {
      for (int i = 0; i < words.length; i++) {
        words[i] = memory.getLongVolatile(offset + (long) i * Long.BYTES);
      }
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
