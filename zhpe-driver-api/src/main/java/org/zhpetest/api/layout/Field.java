package org.zhpetest.api.layout;

import org.zhpetest.api.os.Memory;

/**
 * A hardware structure's field: {@code width} bits from {@code firstBit}, within one 64-bit word.
 */
public record Field(String struct, String name, int firstBit, int width) {
  /** The byte offset of the word that holds this field. */
  public int offset() {
    return word() * Long.BYTES;
  }

  public int word() {
    return firstBit / Long.SIZE;
  }

  public long max() {
    return -1L >>> (Long.SIZE - width);
  }

  /** This field's value in the word that holds it. */
  public long of(long word) {
    return (word >>> firstBit) & max();
  }

  /** A word with {@code value}, cut to fit, in this field and zeros elsewhere. */
  public long with(long value) {
    return (value & max()) << firstBit;
  }

  public long get(long[] words) {
    return of(words[word()]);
  }

  /** This field of the structure that starts at {@code words[start]}. */
  public long get(long[] words, int start) {
    return of(words[start + word()]);
  }

  public void set(long[] words, long value) {
    set(words, 0, value);
  }

  public void set(long[] words, int start, long value) {
    words[start + word()] = replace(words[start + word()], value);
  }

  /** The word that holds this field, with another value in it. */
  public long replace(long word, long value) {
    return (word & ~with(-1)) | with(value);
  }

  /** Reads this field from a page of registers. */
  public long read(Memory registers) {
    return of(registers.getLongVolatile(offset()));
  }
}
