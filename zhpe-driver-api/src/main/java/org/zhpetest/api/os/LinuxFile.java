package org.zhpetest.api.os;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apiguardian.api.API;

/** A file descriptor of this process. */
@API(status = API.Status.INTERNAL)
public final class LinuxFile implements DeviceFile {
  private final String path;
  private final AtomicInteger descriptor;

  public LinuxFile(Path path, int flags) {
    this.path = path.toString();
    this.descriptor = new AtomicInteger(Libc.open(this.path, flags));
  }

  @Override
  public int write(byte[] bytes) {
    long taken = Libc.C.write(descriptor.get(), bytes, bytes.length);
    return (int) Libc.check(taken, "write of " + bytes.length + " bytes to " + path);
  }

  @Override
  public int read(byte[] into) {
    long arrived = Libc.C.read(descriptor.get(), into, into.length);
    return (int) Libc.check(arrived, "read of " + into.length + " bytes from " + path);
  }

  @Override
  public Memory mmap(long offset, long length, Set<Protection> protection, Set<MapFlag> flags) {
    return Block.map(0, length, protection, flags, descriptor.get(), offset, Backing.ORDINARY);
  }

  @Override
  public int poll(int events, Duration timeout) {
    // poll ignores a negative descriptor, which would look like a timeout.
    if (descriptor.get() < 0) {
      throw new ErrnoException("poll of " + path, Errno.EBADF);
    }
    Deadline deadline = Deadline.after(timeout);
    while (true) {
      // struct pollfd: the descriptor, then events and revents in 16 bits each.
      int[] request = {descriptor.get(), events & 0xffff};
      if (Libc.C.poll(request, 1, deadline.remainingMillis()) >= 0) {
        return request[1] >>> 16;
      }
      Errno errno = Libc.errno();
      if (!errno.equals(Errno.EINTR)) {
        throw new ErrnoException("poll of " + path, errno);
      }
    }
  }

  public void seekToEnd() {
    Libc.check(Libc.C.lseek(descriptor.get(), 0, /* SEEK_END */ 2), "lseek");
  }

  @Override
  public void close() {
    int open = descriptor.getAndSet(-1);
    if (open >= 0) {
      Libc.close(open);
    }
  }
}
