package org.zhpetest.api.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.internal.target.BadInputException;

class ValuesTest {
  private static Duration time(String text) {
    return Times.parse("it", text, ChronoUnit.SECONDS, Duration.ZERO, Duration.ofDays(365));
  }

  @Property(seed = "1", tries = 300)
  void aSizeIsTheSameInEveryUnit(
      @ForAll @LongRange(max = Long.MAX_VALUE) long bytes,
      @ForAll @IntRange(min = 1, max = 4) int power,
      @ForAll @IntRange(max = 2) int ending,
      @ForAll boolean spaced,
      @ForAll boolean lowerCase) {
    String text =
        BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(1024).pow(power)).toPlainString()
            + (spaced ? " " : "")
            + " KMGT".charAt(power)
            + List.of("", "B", "iB").get(ending);

    assertThat(Numbers.parse("it", lowerCase ? text.toLowerCase(Locale.ROOT) : text, 0, -1))
        .isEqualTo(bytes);
    assertThat(Numbers.parse("it", "0x" + Long.toHexString(bytes), 0, -1)).isEqualTo(bytes);
  }

  @Property(seed = "1", tries = 300)
  void aTimeIsTheSameInEveryUnit(@ForAll @LongRange(max = 1L << 34) long millis) {
    Duration time = Duration.ofMillis(millis);
    String seconds = BigDecimal.valueOf(millis, 3).toPlainString();

    assertThat(
            List.of(
                seconds,
                seconds + " S",
                millis + "ms",
                millis * 1000 + " usec",
                time.toHours() + "h " + time.toMinutesPart() + "m" + millis % 60_000 + "ms"))
        .allSatisfy(text -> assertThat(time(text)).isEqualTo(time));
  }

  @Property(seed = "1", tries = 1000)
  void anythingElseIsRefusedInItsOwnWords(
      @ForAll
          @Chars({'0', '1', '9', 'x', '.', '-', '+', ' ', 'K', 'i', 'b', 'd', 'm', 's'})
          @StringLength(max = 7)
          String text) {
    for (Runnable parser : List.<Runnable>of(() -> time(text), () -> Numbers.bits("it", text))) {
      try {
        parser.run();
      } catch (BadInputException e) {
        assertThat(e).hasMessageStartingWith("it ").hasMessageContaining(text);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0x1d, 29", "0x10s, 16", "1K, 1024", "1M, 60", "010, 10"})
  void whatCouldBeReadInTwoWays(String text, long seconds) {
    assertThat(time(text)).hasSeconds(seconds);
  }

  @Test
  void aPartOfAByteIsRefused() {
    assertThatThrownBy(() -> Numbers.parse("it", "1.1K", 0, -1))
        .hasMessage("it must be a whole number, not 1.1K, which is 1126.4");
  }
}
