package org.zhpetest.api.os;

import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import org.apiguardian.api.API;

/**
 * The process whose memory and device a test takes for its own. That is this JVM, unless the driver
 * runs in a guest: then it is a process there, and {@link NativeMemory} and {@link Host#linux}
 * follow.
 */
@API(status = API.Status.INTERNAL)
public interface UserSpace {
  Host host(Path device);

  /** The flags include {@link MapFlag#ANONYMOUS}. */
  Memory map(long address, long length, Set<Protection> protection, Set<MapFlag> flags);

  Memory mapFile(
      Path file, long offset, long length, Set<Protection> protection, Set<MapFlag> flags);

  Memory allocate(long length, long alignment);

  /** The 8 bytes at {@code address}, or empty if reading them faults. */
  OptionalLong tryLoad(long address);

  /** Stores 8 bytes, which must not be the JVM's own; false if that faults. */
  boolean tryStore(long address, long value);
}
