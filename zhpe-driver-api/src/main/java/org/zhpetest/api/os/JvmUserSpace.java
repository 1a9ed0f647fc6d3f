package org.zhpetest.api.os;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.kenai.jffi.MemoryIO;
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

  private static final long SYS_IO_SETUP = 206;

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

  /**
   * The kernel makes the first access, so a bad address gives EFAULT and no crash. A register must
   * be read as one 64-bit word: io_setup does so before it refuses a count of 0, where a copy into
   * a pipe may go byte by byte.
   */
  @Override
  public OptionalLong tryLoad(long address) {
    if (Libc.C.syscall(SYS_IO_SETUP, 0, address) == -1 && Libc.errno().equals(Errno.EINVAL)) {
      ByteBuffer word = MemoryIO.getInstance().newDirectByteBuffer(address, Long.BYTES);
      return OptionalLong.of(word.order(LITTLE_ENDIAN).getLong(0));
    }
    // The address is bad, or the kernel has no asynchronous I/O.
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
