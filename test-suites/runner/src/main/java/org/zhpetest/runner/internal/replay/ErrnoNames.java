package org.zhpetest.runner.internal.replay;

import java.util.Map;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.os.Errno;

/** Errors as a recording spells them. */
final class ErrnoNames {
  private static final Map<String, String> SYNONYMS =
      Map.of("EWOULDBLOCK", "EAGAIN", "ENOTSUP", "EOPNOTSUPP", "EDEADLOCK", "EDEADLK");

  private ErrnoNames() {}

  /** The number of a name such as ENOENT. Digits stand for themselves. */
  static int parse(String name) {
    if (name.matches("[0-9]{1,10}")) {
      return (int) Long.parseLong(name);
    }
    return Errno.byName(SYNONYMS.getOrDefault(name, name))
        .orElseThrow(() -> new BadInputException("'" + name + "' is not the name of a Linux error"))
        .number();
  }

  static String name(int number) {
    return new Errno(number).name().orElse(Integer.toUnsignedString(number));
  }

  /** A response's status as a recording has it: 0, or -ENAME. */
  static String status(int status) {
    return status < 0 ? "-" + name(-status) : Integer.toString(status);
  }
}
