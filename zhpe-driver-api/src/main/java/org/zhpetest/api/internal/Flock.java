package org.zhpetest.api.internal;

import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;

/** flock(2), which unlike Java's locks can be taken on a folder and so leaves nothing on disk. */
public final class Flock {
  private static final int SHARED = 1;
  private static final int EXCLUSIVE = 2;
  private static final int WITHOUT_WAITING = 4;
  private static final Calls C = Libc.bind(Calls.class);

  /** Public, as the binding needs. */
  public interface Calls {
    int flock(int fd, int operation);
  }

  private Flock() {}

  /** False if someone else has the lock. Closing the descriptor lets go of it. */
  public static boolean tryLock(int descriptor, boolean shared) {
    if (C.flock(descriptor, (shared ? SHARED : EXCLUSIVE) | WITHOUT_WAITING) == 0) {
      return true;
    }
    Errno errno = Libc.errno();
    if (!errno.equals(Errno.EAGAIN)) {
      throw new ErrnoException("flock", errno);
    }
    return false;
  }
}
