package org.zhpetest.runner.internal.replay;

import java.util.List;
import java.util.Map;
import org.zhpetest.api.internal.target.BadInputException;

/** Every error name of x86-64 Linux, since a recording may hold one that no known driver gives. */
final class ErrnoNames {
  private static final List<String> BY_NUMBER =
      List.of(
          """
          0 EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM
          EACCES EFAULT ENOTBLK EBUSY EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE
          EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE
          EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP 41 ENOMSG EIDRM ECHRNG
          EL2NSYNC EL3HLT EL3RST ELNRNG EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO
          EBADRQC EBADSLT 58 EBFONT ENOSTR ENODATA ETIME ENOSR ENONET ENOPKG EREMOTE
          ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ
          EBADFD EREMCHG ELIBACC ELIBBAD ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART
          ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT
          EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT
          EADDRINUSE EADDRNOTAVAIL ENETDOWN ENETUNREACH ENETRESET ECONNABORTED
          ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT
          ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN
          ENOTNAM ENAVAIL EISNAM EREMOTEIO EDQUOT ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY
          EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD ENOTRECOVERABLE ERFKILL
          EHWPOISON
          """
              .split("\\s+"));
  private static final Map<String, String> SYNONYMS =
      Map.of("EWOULDBLOCK", "EAGAIN", "ENOTSUP", "EOPNOTSUPP", "EDEADLOCK", "EDEADLK");

  private ErrnoNames() {}

  /** The number of a name such as ENOENT. Digits stand for themselves. */
  static int parse(String name) {
    if (name.matches("[0-9]{1,10}")) {
      return (int) Long.parseLong(name);
    }
    int number = BY_NUMBER.indexOf(SYNONYMS.getOrDefault(name, name));
    if (number < 0) {
      throw new BadInputException("'" + name + "' is not the name of a Linux error");
    }
    return number;
  }

  static String name(int number) {
    return number >= 0 && number < BY_NUMBER.size()
        ? BY_NUMBER.get(number)
        : Integer.toUnsignedString(number);
  }

  /** A response's status as a recording has it: 0, or -ENAME. */
  static String status(int status) {
    return status < 0 ? "-" + name(-status) : Integer.toString(status);
  }
}
