package org.zhpetest.api.os;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.zhpetest.api.internal.Backing;
import org.zhpetest.api.internal.Block;
import org.zhpetest.api.internal.Libc;

/** Allocates {@link Memory}. Failures throw {@link ErrnoException}. */
public final class NativeMemory {
  private NativeMemory() {}

  /** Zeroed, private, writable pages. */
  public static Memory map(long length, MapFlag... extraFlags) {
    Set<MapFlag> flags = EnumSet.of(MapFlag.PRIVATE, extraFlags);
    return map(0, length, Protection.READ_WRITE, flags);
  }

  /** Zeroed pages. {@code address} is a hint, or 0, unless the flags have {@link MapFlag#FIXED}. */
  public static Memory map(
      long address, long length, Set<Protection> protection, Set<MapFlag> flags) {
    Set<MapFlag> anonymous = EnumSet.of(MapFlag.ANONYMOUS);
    anonymous.addAll(flags);
    return Block.map(address, length, protection, anonymous, -1, 0, Backing.ORDINARY);
  }

  /** A range of a regular file, which must lie within the file. */
  public static Memory mapFile(
      Path file, long offset, long length, Set<Protection> protection, Set<MapFlag> flags) {
    boolean writesFile = protection.contains(Protection.WRITE) && flags.contains(MapFlag.SHARED);
    int descriptor = Libc.open(file.toString(), writesFile ? Libc.O_RDWR : Libc.O_RDONLY);
    try {
      // Pages past the end of a file raise SIGBUS.
      Objects.checkFromIndexSize(offset, length, file.toFile().length());
      return Block.map(0, length, protection, flags, descriptor, offset, Backing.ORDINARY);
    } finally {
      Libc.close(descriptor);
    }
  }

  /**
   * Zeroed memory from the C heap, at a multiple of {@code alignment}: a power of two, at least 8.
   */
  public static Memory allocate(long length, long alignment) {
    return Block.allocate(length, alignment);
  }
}
