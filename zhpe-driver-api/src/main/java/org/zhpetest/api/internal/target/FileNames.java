package org.zhpetest.api.internal.target;

import java.nio.charset.Charset;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/**
 * Refuses the names that this JVM cannot represent in its locale. It replaces each byte that it
 * cannot decode, and would go on to use a file of another name.
 */
public final class FileNames {
  /** How the JVM turns a name into bytes. */
  public static final Charset CHARSET = Charset.forName(System.getProperty("sun.jnu.encoding"));

  private static final char UNDECODED = '\ufffd';

  private FileNames() {}

  /** Checks the folders that every command may write to. */
  public static void checkFolders() {
    check("the working folder", System.getProperty("user.dir"));
    check("java.io.tmpdir", System.getProperty("java.io.tmpdir"));
  }

  public static void check(String what, String text) {
    if (text.indexOf(UNDECODED) >= 0 || !CHARSET.newEncoder().canEncode(text)) {
      throw new BadInputException(
          what
              + " "
              + text.replace(UNDECODED, '?')
              + " has characters that Java cannot represent in this locale, whose encoding is "
              + CHARSET
              + "; rename it, or use a locale that has them, such as LC_ALL=C.UTF-8");
    }
  }

  public static Path path(String what, String text) {
    check(what, text);
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new BadInputException(what + " " + text + " is not a path: " + e.getReason());
    }
  }
}
