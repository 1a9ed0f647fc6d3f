package org.zhpetest.api.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.target.BadInputException;

/** Reads numbers and sizes, such as 12, 0x1f, 4K, 1.5G and 8 KiB. A unit is a power of 1024. */
public final class Numbers {
  /** A number without a unit. It takes every hex digit that it can, so 0x1b is not one byte. */
  static final String DIGITS = "0x[0-9a-f]{1,64}+|[0-9]{0,64}\\.[0-9]{1,64}+|[0-9]{1,64}+";

  private static final String PREFIXES = "kmgtp";
  private static final String UNIT = "([" + PREFIXES + "])(?:i?b|i)?|b|bytes?";
  private static final Pattern NUMBER =
      Pattern.compile("(?i)\\+?(" + DIGITS + ")(?:\\h*(" + UNIT + "))?");
  private static final Pattern ONLY_UNIT = Pattern.compile("(?i)" + UNIT);
  private static final Pattern ENDS_IN_DIGITS =
      Pattern.compile("(?i)(?:^|[-+=&])(?:" + DIGITS + ")$");

  private Numbers() {}

  /** A whole number within bounds that are unsigned. */
  public static long parse(String what, String text, long least, long most) {
    BigInteger value = whole(what, text, text);
    if (value.bitLength() > Long.SIZE
        || Long.compareUnsigned(value.longValue(), least) < 0
        || Long.compareUnsigned(value.longValue(), most) > 0) {
      throw outside(what, text, Long.toUnsignedString(least), Long.toUnsignedString(most));
    }
    return value.longValue();
  }

  /** Any 64 bits, as a seed or a register has them. A negative number is its two's complement. */
  public static long bits(String what, String text) {
    boolean negative = text.strip().startsWith("-");
    BigInteger magnitude = whole(what, text, negative ? text.strip().substring(1) : text);
    if (magnitude.bitLength() > Long.SIZE) {
      throw new BadInputException(what + " does not fit in 64 bits: " + text);
    }
    return negative ? -magnitude.longValue() : magnitude.longValue();
  }

  /** A percentage, with or without its sign. It may have a fraction. */
  public static double percent(String what, String text, int least, int most) {
    double value = required(what, text, text.strip().replaceFirst("%$", "")).doubleValue();
    if (value < least || value > most) {
      throw outside(what, text, least, most);
    }
    return value;
  }

  /** Whether the text has the form of a number, with or without a unit. */
  public static boolean isNumber(String text) {
    return find(text).isPresent();
  }

  /** Whether the text is a number with a unit. */
  public static boolean isSize(String text) {
    Matcher number = NUMBER.matcher(text.strip());
    return number.matches() && number.group(2) != null;
  }

  /**
   * For a line that was split at its spaces, makes one word again of each number and its unit, as
   * in {@code len=8 KiB}.
   *
   * @param isName whether a word that looks like a unit is a name of the file's own
   */
  public static List<String> rejoin(List<String> words, Predicate<String> isName) {
    List<String> joined = new ArrayList<>();
    for (String word : words) {
      int last = joined.size() - 1;
      if (last >= 0
          && ONLY_UNIT.matcher(word).matches()
          && ENDS_IN_DIGITS.matcher(joined.get(last)).find()
          && !isName.test(word)) {
        joined.set(last, joined.get(last) + " " + word);
      } else {
        joined.add(word);
      }
    }
    return joined;
  }

  static Optional<BigDecimal> find(String text) {
    Matcher number = NUMBER.matcher(text.strip());
    if (!number.matches()) {
      return Optional.empty();
    }
    String digits = number.group(1).toLowerCase(Locale.ROOT);
    BigDecimal value =
        digits.startsWith("0x")
            ? new BigDecimal(new BigInteger(digits.substring(2), 16))
            : new BigDecimal(digits);
    String prefix = number.group(3);
    int power = prefix == null ? 0 : 1 + PREFIXES.indexOf(prefix.toLowerCase(Locale.ROOT));
    return Optional.of(value.multiply(BigDecimal.valueOf(1L << (10 * power))));
  }

  private static BigDecimal required(String what, String typed, String number) {
    return find(number)
        .orElseThrow(
            () ->
                new BadInputException(
                    what + " must be a number, such as 12, 0x1f or 1.5K, not '" + typed + "'"));
  }

  private static BigInteger whole(String what, String typed, String number) {
    BigDecimal value = required(what, typed, number).stripTrailingZeros();
    if (value.scale() > 0) {
      throw new BadInputException(
          what
              + " must be a whole number, not "
              + typed
              + (isSize(number) ? ", which is " + value.toPlainString() : ""));
    }
    return value.toBigInteger();
  }

  private static BadInputException outside(String what, String text, Object least, Object most) {
    return new BadInputException(what + " must be from " + least + " to " + most + ", not " + text);
  }
}
