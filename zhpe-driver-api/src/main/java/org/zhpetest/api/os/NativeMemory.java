package org.zhpetest.api.os;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;

/**
 * Allocates {@link Memory}: in this process or, for a test on the {@code vm} target, in that test's
 * process in the guest. Failures throw {@link ErrnoException}.
 */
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
    return CurrentUserSpace.get().map(address, length, protection, anonymous);
  }

  /** A range of a regular file, which must lie within the file. */
  public static Memory mapFile(
      Path file, long offset, long length, Set<Protection> protection, Set<MapFlag> flags) {
    return CurrentUserSpace.get().mapFile(file, offset, length, protection, flags);
  }

  /** Zeroed C heap memory, at a multiple of {@code alignment}: a power of two, at least 8. */
  public static Memory allocate(long length, long alignment) {
    return CurrentUserSpace.get().allocate(length, alignment);
  }
}
