package org.zhpetest.api.value;

import java.util.List;
import java.util.Optional;
import org.zhpetest.api.internal.target.BadInputException;

/** Reads what is on or off. */
public final class Switches {
  private static final List<String> ON = List.of("true", "yes", "y", "on", "1");
  private static final List<String> OFF = List.of("false", "no", "n", "off", "0");

  private Switches() {}

  public static boolean parse(String what, String text) {
    return find(text)
        .orElseThrow(
            () ->
                new BadInputException(
                    what
                        + " must be true or false (or yes or no, on or off, 1 or 0), not '"
                        + text
                        + "'"));
  }

  /** Empty if the text is no switch. */
  public static Optional<Boolean> find(String text) {
    return Choices.find(text, ON)
        .map(word -> true)
        .or(() -> Choices.find(text, OFF).map(word -> false));
  }
}
