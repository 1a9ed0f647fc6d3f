package org.zhpetest.api.os;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * An error number of x86-64 Linux. Any number is valid: a faulty driver may answer with one that
 * has no name.
 */
public record Errno(int number) {
  private static final Map<Integer, String> NAMES = new HashMap<>();

  /** No error. */
  public static final Errno OK = named(0, "OK");

  public static final Errno EPERM = named(1, "EPERM");
  public static final Errno ENOENT = named(2, "ENOENT");
  public static final Errno ESRCH = named(3, "ESRCH");
  public static final Errno EINTR = named(4, "EINTR");
  public static final Errno EIO = named(5, "EIO");
  public static final Errno ENXIO = named(6, "ENXIO");
  public static final Errno E2BIG = named(7, "E2BIG");
  public static final Errno EBADF = named(9, "EBADF");
  public static final Errno EAGAIN = named(11, "EAGAIN");
  public static final Errno ENOMEM = named(12, "ENOMEM");
  public static final Errno EACCES = named(13, "EACCES");
  public static final Errno EFAULT = named(14, "EFAULT");
  public static final Errno EBUSY = named(16, "EBUSY");
  public static final Errno EEXIST = named(17, "EEXIST");
  public static final Errno ENODEV = named(19, "ENODEV");
  public static final Errno ENOTDIR = named(20, "ENOTDIR");
  public static final Errno EISDIR = named(21, "EISDIR");
  public static final Errno EINVAL = named(22, "EINVAL");
  public static final Errno ENFILE = named(23, "ENFILE");
  public static final Errno EMFILE = named(24, "EMFILE");
  public static final Errno ENOTTY = named(25, "ENOTTY");
  public static final Errno ENOSPC = named(28, "ENOSPC");
  public static final Errno EROFS = named(30, "EROFS");
  public static final Errno EPIPE = named(32, "EPIPE");
  public static final Errno ERANGE = named(34, "ERANGE");
  public static final Errno ENOSYS = named(38, "ENOSYS");
  public static final Errno EBADRQC = named(56, "EBADRQC");
  public static final Errno ETIME = named(62, "ETIME");
  public static final Errno EPROTO = named(71, "EPROTO");
  public static final Errno EOVERFLOW = named(75, "EOVERFLOW");
  public static final Errno EOPNOTSUPP = named(95, "EOPNOTSUPP");
  public static final Errno EADDRINUSE = named(98, "EADDRINUSE");
  public static final Errno ETIMEDOUT = named(110, "ETIMEDOUT");
  public static final Errno ECONNREFUSED = named(111, "ECONNREFUSED");

  private static Errno named(int number, String name) {
    NAMES.put(number, name);
    return new Errno(number);
  }

  /** The error with this name, such as {@code ENOENT}. */
  public static Optional<Errno> byName(String name) {
    return NAMES.entrySet().stream()
        .filter(entry -> entry.getValue().equals(name))
        .findFirst()
        .map(entry -> new Errno(entry.getKey()));
  }

  public boolean isOk() {
    return number == 0;
  }

  @Override
  public String toString() {
    return NAMES.getOrDefault(number, "errno " + number);
  }
}
