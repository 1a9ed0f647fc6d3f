package org.zhpetest.api.os;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apiguardian.api.API;

/** This process. */
@API(status = API.Status.INTERNAL)
public enum JvmUserSpace implements UserSpace {
  INSTANCE;

  @Override
  public Host host(Path device) {
    return new LinuxHost(device, LinuxHost.MODULE);
  }

  @Override
  public Memory map(long address, long length, Set<Protection> protection, Set<MapFlag> flags) {
    return Block.map(address, length, protection, flags, -1, 0, Backing.ORDINARY);
  }

  @Override
  public Memory mapFile(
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

  @Override
  public Memory allocate(long length, long alignment) {
    return Block.allocate(length, alignment);
  }

  /** The kernel makes the access, through a pipe, so a bad address gives EFAULT and no crash. */
  @Override
  public OptionalLong tryLoad(long address) {
    int[] pipe = Libc.pipe();
    try {
      if (Libc.C.write(pipe[1], address, Long.BYTES) != Long.BYTES) {
        return OptionalLong.empty();
      }
      byte[] bytes = new byte[Long.BYTES];
      Libc.check(Libc.C.read(pipe[0], bytes, Long.BYTES), "read from a pipe");
      return OptionalLong.of(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong());
    } finally {
      close(pipe);
    }
  }

  @Override
  public boolean tryStore(long address, long value) {
    int[] pipe = Libc.pipe();
    try {
      byte[] bytes = ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(value).array();
      Libc.check(Libc.C.write(pipe[1], bytes, Long.BYTES), "write to a pipe");
      return Libc.C.read(pipe[0], address, Long.BYTES) == Long.BYTES;
    } finally {
      close(pipe);
    }
  }

  private static void close(int[] pipe) {
    Libc.close(pipe[0]);
    Libc.close(pipe[1]);
  }
}
