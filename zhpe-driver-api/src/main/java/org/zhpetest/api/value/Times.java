package org.zhpetest.api.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.target.BadInputException;

/** Reads times, such as 500ms, 1.5 s, 1m and 1h30m. */
public final class Times {
  private record Unit(ChronoUnit length, String symbol, String otherSpellings) {
    boolean isSpelt(String word) {
      return word.equals(symbol) || word.matches(otherSpellings);
    }
  }

  private static final List<Unit> UNITS =
      List.of(
          new Unit(ChronoUnit.DAYS, "d", "days?"),
          new Unit(ChronoUnit.HOURS, "h", "(hr|hour)s?"),
          new Unit(ChronoUnit.MINUTES, "m", "(min|minute)s?"),
          new Unit(ChronoUnit.SECONDS, "s", "(sec|second)s?"),
          new Unit(ChronoUnit.MILLIS, "ms", "(msec|millisecond)s?"),
          new Unit(ChronoUnit.MICROS, "us", "[\u00b5\u03bc]s|(usec|microsecond)s?"),
          new Unit(ChronoUnit.NANOS, "ns", "(nsec|nanosecond)s?"));
  private static final Pattern PART =
      Pattern.compile("\\G(" + Numbers.DIGITS + ")\\h*(\\p{L}+)\\h*");

  private Times() {}

  /** A time that must have its unit. */
  public static Duration parse(String what, String text, Duration least, Duration most) {
    return within(what, text, withUnits(text), least, most, " with its unit");
  }

  /** A time in which a number alone counts in the unit {@code bare}. */
  public static Duration parse(
      String what, String text, ChronoUnit bare, Duration least, Duration most) {
    Optional<BigDecimal> nanos =
        withUnits(text).or(() -> Numbers.find(text).map(nanos(bare.getDuration())::multiply));
    return within(what, text, nanos, least, most, "");
  }

  private static Optional<BigDecimal> withUnits(String text) {
    String plain = text.strip().toLowerCase(Locale.ROOT);
    BigDecimal total = BigDecimal.ZERO;
    int end = 0;
    for (Matcher part = PART.matcher(plain); part.find(); end = part.end()) {
      String word = part.group(2);
      Optional<Unit> unit = UNITS.stream().filter(each -> each.isSpelt(word)).findFirst();
      if (unit.isEmpty()) {
        return Optional.empty();
      }
      BigDecimal count = Numbers.find(part.group(1)).orElseThrow();
      total = total.add(count.multiply(nanos(unit.get().length.getDuration())));
    }
    return end > 0 && end == plain.length() ? Optional.of(total) : Optional.empty();
  }

  private static Duration within(
      String what,
      String text,
      Optional<BigDecimal> nanos,
      Duration least,
      Duration most,
      String demand) {
    return nanos
        .filter(time -> time.compareTo(nanos(least)) >= 0 && time.compareTo(nanos(most)) <= 0)
        .map(time -> Duration.ofNanos(time.setScale(0, RoundingMode.HALF_UP).longValueExact()))
        .orElseThrow(
            () ->
                new BadInputException(
                    String.format(
                        "%s must be a time from %s to %s%s, such as 500ms, 30s or 1m, not '%s'",
                        what, brief(least), brief(most), demand, text)));
  }

  private static BigDecimal nanos(Duration time) {
    return BigDecimal.valueOf(time.toNanos());
  }

  private static String brief(Duration time) {
    Unit unit =
        UNITS.stream()
            .filter(each -> time.toNanos() % each.length.getDuration().toNanos() == 0)
            .findFirst()
            .orElseThrow();
    return time.isZero() ? "0" : time.dividedBy(unit.length.getDuration()) + unit.symbol;
  }
}
