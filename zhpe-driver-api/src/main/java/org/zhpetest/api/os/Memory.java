package org.zhpetest.api.os;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Native memory, from {@link NativeMemory} or {@link DeviceFile#mmap}. Not to be implemented by
 * users.
 *
 * <p>Values are little-endian unless the method says otherwise. An access out of bounds throws
 * {@link IndexOutOfBoundsException}. One after {@link #close}, or one that the protection forbids,
 * throws {@link IllegalStateException}. Ordered and atomic accesses must be aligned. Stop other
 * threads' accesses before closing.
 */
public interface Memory extends AutoCloseable {
  long PAGE_BYTES = 4096;
  long HUGE_PAGE_BYTES = 2 << 20;

  long address();

  long length();

  byte getByte(long offset);

  void putByte(long offset, byte value);

  int getInt(long offset);

  void putInt(long offset, int value);

  long getLong(long offset);

  void putLong(long offset, long value);

  default int getIntBigEndian(long offset) {
    return Integer.reverseBytes(getInt(offset));
  }

  default void putIntBigEndian(long offset, int value) {
    putInt(offset, Integer.reverseBytes(value));
  }

  default long getLongBigEndian(long offset) {
    return Long.reverseBytes(getLong(offset));
  }

  default void putLongBigEndian(long offset, long value) {
    putLong(offset, Long.reverseBytes(value));
  }

  /** One 32-bit load, with acquire semantics. */
  int getIntVolatile(long offset);

  /** One 32-bit store, ordered against earlier and later accesses. */
  void putIntVolatile(long offset, int value);

  /** One 64-bit load, with acquire semantics. */
  long getLongVolatile(long offset);

  /** One 64-bit store, ordered against earlier and later accesses. */
  void putLongVolatile(long offset, long value);

  /** One 64-bit store that publishes all earlier ones. */
  void putLongRelease(long offset, long value);

  boolean compareAndSetInt(long offset, int expected, int value);

  boolean compareAndSetLong(long offset, long expected, long value);

  /** Fills the rest of {@code into} with the bytes at {@code offset}. */
  void read(long offset, ByteBuffer into);

  default byte[] read(long offset, int length) {
    Objects.checkFromIndexSize(offset, length, length());
    byte[] bytes = new byte[length];
    read(offset, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** Stores the rest of {@code from} at {@code offset}. */
  void write(long offset, ByteBuffer from);

  default void write(long offset, byte[] bytes) {
    write(offset, ByteBuffer.wrap(bytes));
  }

  /** Calls madvise on a range that starts at a page boundary. */
  void advise(long offset, long length, Advice advice);

  /** Starts writing the range's cache lines back. */
  void flush(long offset, long length);

  /** Writes the range's cache lines back, and waits until the stores have arrived. */
  void commit(long offset, long length);

  /** Evicts the range's cache lines, so that the next loads are fresh. */
  void invalidate(long offset, long length);

  /** Unmaps or frees the memory. A second call does nothing. */
  @Override
  void close();
}
