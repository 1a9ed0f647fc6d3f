package org.zhpetest.api.os;

import java.time.Duration;
import java.util.Set;

/**
 * An open device file, on any target. Each method is one system call and fails, as that would, with
 * {@link ErrnoException}. To munmap, close the {@link Memory}.
 */
public interface DeviceFile extends AutoCloseable {
  int POLLIN = 0x1;
  int POLLOUT = 0x4;

  /** Writes all of {@code bytes} in one call, and returns how many were taken. */
  int write(byte[] bytes);

  /** Reads once, and returns how many bytes arrived. */
  int read(byte[] into);

  Memory mmap(long offset, long length, Set<Protection> protection, Set<MapFlag> flags);

  /** Maps a range shared and writable, as rings and registers are mapped. */
  default Memory mmap(long offset, long length) {
    return mmap(offset, length, Protection.READ_WRITE, Set.of(MapFlag.SHARED));
  }

  /** Waits for any of {@code events}, and returns those that are ready: 0 after the timeout. */
  int poll(int events, Duration timeout);

  /** Closes the descriptor; mappings stay, and keep the file open. A second call does nothing. */
  @Override
  void close();
}
