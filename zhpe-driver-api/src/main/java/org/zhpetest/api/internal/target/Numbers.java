package org.zhpetest.api.internal.target;

import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the numbers that users type. */
public final class Numbers {
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?:0x([0-9a-f]{1,64})|([0-9]{1,64}))(?:\\h*([kmgt])(?:ib|b)?)?",
          Pattern.CASE_INSENSITIVE);

  private Numbers() {}

  /**
   * Reads decimal or 0x hex, with an optional K, M, G or T that is a power of 1024. The bounds are
   * unsigned.
   */
  public static long parse(String what, String text, long least, long most) {
    Matcher number = NUMBER.matcher(text.strip());
    if (!number.matches()) {
      throw new BadInputException(what + " must be a number, not '" + text + "'");
    }
    BigInteger value =
        number.group(1) != null
            ? new BigInteger(number.group(1), 16)
            : new BigInteger(number.group(2));
    if (number.group(3) != null) {
      value = value.shiftLeft(10 * (1 + "kmgt".indexOf(number.group(3).toLowerCase(Locale.ROOT))));
    }
    if (value.bitLength() > Long.SIZE
        || Long.compareUnsigned(value.longValue(), least) < 0
        || Long.compareUnsigned(value.longValue(), most) > 0) {
      throw new BadInputException(
          what
              + " must be from "
              + Long.toUnsignedString(least)
              + " to "
              + Long.toUnsignedString(most)
              + ", not "
              + text);
    }
    return value.longValue();
  }
}
