package org.zhpetest.api.os;

/** A system call or a driver request failed. */
public class ErrnoException extends RuntimeException {
  private final Errno errno;

  /** Describes a failure of {@code operation}, which should name its arguments too. */
  public ErrnoException(String operation, Errno errno) {
    super(operation + " failed with " + errno);
    this.errno = errno;
  }

  public Errno errno() {
    return errno;
  }
}
